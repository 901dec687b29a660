package sim

import "math"

// shortRun is the run time, in seconds, below which slowdown is not held against a scheduler.
const shortRun = 10

// Totals are the sums that a simulation keeps as it goes.
type Totals struct {
	Jobs    [Unfinished + 1]int // by final state
	settled int

	// Of the measured jobs: those that started, and those among them that completed or were killed.
	Started, Ended     int
	Wait, MaxWait      float64
	Response, Slowdown float64

	// Node time spent on jobs, which falls into exactly one of these.
	Useful, Lost, Checkpoint, Replica float64

	Work    float64 // GHz·s in the useful time
	LastEnd float64 // when a span last closed

	Evictions, Failures int
	GivenUp             int // jobs that reached MaxAttempts
	Trimmed             int // times that a job got fewer copies than were asked for
}

// settle gives a job its final state. Its first start is NaN if it had none.
func (s *State) settle(job JobID, state JobState, firstStart float64) {
	t := &s.record.Totals
	s.jobs.state[job] = state
	t.Jobs[state]++
	t.settled++
	submit := s.jobs.Submit[job]
	if math.IsNaN(firstStart) || submit < s.cfg.Measure.From || submit >= s.cfg.Measure.To {
		return
	}
	wait := firstStart - submit
	t.Started++
	t.Wait += wait
	if wait > t.MaxWait {
		t.MaxWait = wait
	}
	if state == Completed || state == Killed {
		response := s.now - submit
		t.Ended++
		t.Response += response
		t.Slowdown += max(1, response/max(s.now-firstStart, shortRun))
	}
}

// end closes the books. Whatever still runs, waits or has yet to come is unfinished.
func (m *Simulation) end(stopped bool) {
	m.over = true
	r, t := &m.record, &m.jobs
	for len(m.whole.running) > 0 {
		a := m.attemptOf(m.whole.running[len(m.whole.running)-1].Job)
		a.course.advance(m.now, a.work)
		m.conclude(a, SpanStopped, a.course.done)
		m.settle(a.job, Unfinished, a.firstStart)
	}
	r.Stranded = m.whole.queue.count
	for m.whole.queue.count > 0 {
		job := m.whole.queue.Head()
		m.dequeue(job)
		m.dismiss(job, Unfinished)
	}
	count := t.cycle
	if t.Endless {
		count = int(t.next)
	}
	for job := t.next; int(job) < count; job++ {
		m.dismiss(job, Unfinished)
	}
	r.End, r.Stopped, r.Submitted = m.now, stopped, int(t.next)
	r.States, r.Submit, r.Size = t.state[:count], t.Submit[:count], t.Size[:count]
}
