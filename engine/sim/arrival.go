package sim

import (
	"math"
)

// nextArrival returns when the next job is submitted, or +Inf.
func (m *Simulation) nextArrival() float64 {
	switch t := &m.jobs; {
	case int(t.next) == len(t.Submit) || m.exhausted:
	case m.cfg.Backlog == 0:
		return t.Submit[t.next]
	case m.whole.queue.count < m.cfg.Backlog:
		return m.now
	}
	return math.Inf(1)
}

// admit submits the jobs that are due.
func (m *Simulation) admit() {
	t := &m.jobs
	for m.nextArrival() <= m.now && m.err == nil {
		job := t.next
		t.next++
		if m.cfg.Backlog > 0 {
			t.Submit[job] = m.now
		}
		if m.submit(job) {
			m.refusals = 0
		} else if m.refusals++; t.Endless && m.refusals >= t.cycle {
			m.exhausted = true // a whole cycle was rejected, and so would the next be
		}
		if t.Endless && int(t.next) == len(t.Submit) {
			m.Abort(t.extend(m.cfg.Jobs.Submit))
		}
	}
}

func (s *State) submit(job JobID) (accepted bool) {
	if s.pools != nil && s.jobs.Partition[job] < 0 {
		s.reject(job, "it names no partition of this machine")
		return false
	}
	p := s.poolOf(job)
	if s.jobs.Size[job] > p.aliveCount {
		s.reject(job, tooWide)
		return false
	}
	if s.cfg.Estimate != nil {
		s.jobs.estimate[job] = s.cfg.Estimate(s, job)
	}
	if s.cfg.Copies != nil {
		s.jobs.copies[job] = s.cfg.Copies(s, job)
		s.trimCopies(job, p)
	}
	if s.cfg.Unfit != nil {
		if why := s.cfg.Unfit(s, job); why != "" {
			s.reject(job, why)
			return false
		}
	}
	s.enqueue(job)
	p.arrived = append(p.arrived, job)
	s.note(Arrivals)
	return true
}

const tooWide = "it needs more nodes than there are"

// trimCopies lowers a job's copies to as many as its pool can hold at once.
func (s *State) trimCopies(job JobID, p *pool) {
	if most := p.aliveCount / s.jobs.Size[job]; s.Copies(job) > most {
		s.jobs.copies[job] = most
		s.record.Totals.Trimmed++
	}
}

func (s *State) enqueue(job JobID) {
	s.jobs.state[job] = Queued
	if s.cfg.QueueOrder != nil {
		s.cfg.QueueOrder.Enter(s, job)
	}
	if s.cfg.BackfillOrder != nil {
		s.cfg.BackfillOrder.Enter(s, job)
	}
	w := waiting{s.jobs.estimate[job], job, s.Need(job)}
	s.whole.enqueue(w)
	if s.pools != nil {
		s.poolOf(job).enqueue(w)
	}
}

func (s *State) dequeue(job JobID) {
	s.whole.dequeue(job)
	if s.pools != nil {
		s.poolOf(job).dequeue(job)
	}
}

// reject turns away a job that is being submitted or is waiting.
func (s *State) reject(job JobID, why string) {
	if s.jobs.state[job] == Queued {
		s.dequeue(job)
		s.note(Upset)
	}
	s.record.Dismissals = append(s.record.Dismissals, Dismissal{job, s.now, why})
	s.dismiss(job, Rejected)
}

// dismiss gives a job that is not running its final state.
func (s *State) dismiss(job JobID, state JobState) {
	firstStart := math.NaN()
	if past := s.jobs.past(job); past.attempts > 0 {
		firstStart = past.firstStart
	}
	s.settle(job, state, firstStart)
}

// shed adapts the waiting jobs to a machine that has lost nodes for good.
func (s *State) shed() {
	var misfits []JobID
	for job := range s.whole.queue.All() {
		if s.Need(job) > s.poolOf(job).aliveCount {
			misfits = append(misfits, job)
		}
	}
	for _, job := range misfits {
		p := s.poolOf(job)
		if s.jobs.Size[job] > p.aliveCount {
			s.reject(job, tooWide+" left alive")
			continue
		}
		s.dequeue(job)
		s.trimCopies(job, p)
		s.enqueue(job)
	}
}
