package sched

import (
	"cmp"
	"math"
	"slices"

	"patina/engine/sim"
)

// Conservative books a start for every job when it arrives, and moves a booking only forward, when a job ends early.
// If something breaks the plan, such as a failure or an overrun, it books all jobs anew in the order of their bookings.
// It needs steady quotes.
type Conservative struct {
	quote    sim.Quote
	plan     plan
	bookings []booking   // by job
	started  []sim.JobID // those whose bookings are still in the plan
	jobs     []sim.JobID // a buffer
}

type booking struct {
	start, duration float64
	need            int32 // 0 if the job has never been booked
}

// end gives a job of length 0 the least room that still needs nodes.
func (b booking) end() float64 {
	if end := b.start + b.duration; end > b.start {
		return end
	}
	return math.Nextafter(b.start, math.Inf(1))
}

// Schedule makes one pass.
func (c *Conservative) Schedule(p sim.Pass) error {
	if arrived := p.Arrived(); len(arrived) > 0 {
		c.bookings = reach(c.bookings, arrived[len(arrived)-1])
	}
	if c.plan == nil || p.Change() == sim.Upset {
		c.replan(p.State)
	}
	c.plan.forget(p.Now())
	if p.Change() == sim.Ends && c.dropEnded(p.State) {
		c.compress(p.State)
	}
	c.jobs = c.jobs[:0]
	for job := range p.Queue().All() {
		if c.bookings[job].need == 0 {
			c.book(p.State, job)
		}
		if c.bookings[job].start <= p.Now() {
			c.jobs = append(c.jobs, job)
		}
	}
	for _, job := range c.jobs {
		if !p.Quote(job, &c.quote) {
			break
		}
		if err := p.Start(&c.quote); err != nil {
			return err
		}
		c.started = append(c.started, job)
	}
	head, lack := p.Queue().Head(), sim.LackTurn
	if head != sim.NoJob && p.Need(head) > p.FreeCount() {
		lack = sim.LackNodes
	}
	p.Hold(head, lack)
	return p.Err()
}

func (c *Conservative) book(s *sim.State, job sim.JobID) {
	b := booking{start: math.Inf(1), need: s.Need(job)}
	if s.QuoteOn(job, s.Alive(), nil, &c.quote) {
		b.duration = c.quote.Duration
		b.start = c.plan.earliest(b)
		c.plan.add(b, -1)
	}
	c.bookings[job] = b
}

// dropEnded deletes the bookings of the jobs that have ended, and reports whether there were any.
func (c *Conservative) dropEnded(s *sim.State) bool {
	before := len(c.started)
	c.started = slices.DeleteFunc(c.started, func(job sim.JobID) bool {
		if s.JobState(job) == sim.Running {
			return false
		}
		c.plan.add(c.bookings[job], +1)
		return true
	})
	return len(c.started) < before
}

// compress goes once through the queue, and moves each booking as far forward as it will go.
func (c *Conservative) compress(s *sim.State) {
	for job := range s.Queue().All() {
		b := &c.bookings[job]
		if b.need == 0 {
			continue
		}
		if start := c.plan.earliest(*b); start < b.start {
			c.plan.add(*b, +1)
			b.start = start
			c.plan.add(*b, -1)
		}
	}
}

func (c *Conservative) replan(s *sim.State) {
	c.plan, c.started = append(c.plan[:0], step{s.Now(), s.FreeCount()}), c.started[:0]
	for k := range s.RunningCount() {
		h := s.Running(k)
		c.plan.add(booking{s.Now(), math.Inf(1), h.Nodes}, +1)
		c.bookings[h.Job] = booking{start: 0, duration: max(h.End, math.Nextafter(s.Now(), math.Inf(1))), need: h.Nodes}
		c.plan.add(c.bookings[h.Job], -1)
		c.started = append(c.started, h.Job)
	}
	c.jobs = c.jobs[:0]
	for job := range s.Queue().All() {
		if c.bookings[job].need > 0 {
			c.jobs = append(c.jobs, job)
		}
	}
	slices.SortStableFunc(c.jobs, func(a, b sim.JobID) int { return cmp.Compare(c.bookings[a].start, c.bookings[b].start) })
	for _, job := range c.jobs {
		c.book(s, job)
	}
}

// reach lengthens a column, with zeros, until it has a place for a job or node.
func reach[T any, I ~int32](column []T, item I) []T {
	if missing := int(item) + 1 - len(column); missing > 0 {
		if len(column)+missing > cap(column) {
			column = slices.Grow(column, len(column)+missing)
		}
		column = column[:item+1]
	}
	return column
}
