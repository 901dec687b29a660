package effect

import (
	"container/heap"
	"math"

	"patina/engine/resilience"
	"patina/engine/sim"
	"patina/engine/stats"
)

// FailureModel says when nodes fail: by a law, by a log, or both.
type FailureModel struct {
	Law    *resilience.Law
	Repair float64 // seconds for which a failure by the law keeps a node down
	Age    float64 // of every node at time 0; NaN for nodes that have failed and been renewed for ever
	Log    []LoggedFailure
}

// A LoggedFailure is a failure to replay, or a maintenance window.
type LoggedFailure struct {
	Node         int32 // the machine's id, from 0
	Time, Repair float64
}

// Failures is the source of failures and repairs. A node's uptimes depend on nothing but the seed and
// which node it is, so that two policies meet the same failures.
type Failures struct {
	model             FailureModel
	layout            *sim.Layout
	streams           []stats.Stream // by id
	failures, repairs agenda
	reasons           map[int32]int // why each node is down: outages may overlap
	longest           float64       // of the repairs so far

	// Most nodes outlive a run, so a drawn failure joins the agenda only when the horizon passes it.
	drawn   []float64 // by id: the next failure by the law
	horizon float64
}

// NewFailures returns the source for a machine's layout.
func NewFailures(model FailureModel, layout *sim.Layout, seed uint64) *Failures {
	f := &Failures{model: model, layout: layout, reasons: map[int32]int{}, horizon: math.Inf(1)}
	for _, entry := range model.Log {
		if end := entry.Time + entry.Repair; end >= 0 {
			start := max(0, entry.Time)
			f.failures = append(f.failures, happening{start, end - start, entry.Node, false})
		}
	}
	heap.Init(&f.failures)
	if model.Law == nil {
		return f
	}
	f.streams, f.drawn, f.horizon = make([]stats.Stream, layout.Len()), make([]float64, layout.Len()), 0
	for id := range f.streams {
		f.streams[id] = stats.NewStream(seed, "failures", uint64(id))
		if math.IsNaN(model.Age) {
			f.drawn[id] = model.Law.DrawResidual(&f.streams[id])
		} else {
			f.drawn[id] = model.Law.DrawAged(model.Age, &f.streams[id])
		}
	}
	return f
}

// Next returns the time of the next failure or repair.
func (f *Failures) Next(*sim.State) float64 {
	for f.failures.next() >= f.horizon && f.horizon < math.Inf(1) {
		f.widen()
	}
	return min(f.failures.next(), f.repairs.next())
}

func (f *Failures) widen() {
	const firstShare = 1.0 / 32 // of the MTTF
	before := f.horizon
	if f.horizon = max(2*before, firstShare*f.model.Law.MTTF()); f.horizon > sim.MaxTime || f.horizon == 0 {
		f.horizon = math.Inf(1)
	}
	for id, time := range f.drawn {
		if time < f.horizon && time >= before {
			f.failures = append(f.failures, happening{time, f.model.Repair, int32(id), true})
		}
	}
	heap.Init(&f.failures)
}

// Fire applies the repairs that are due, and then the failures.
func (f *Failures) Fire(c sim.Control) error {
	for f.Next(c.State) <= c.Now() && c.Err() == nil {
		if f.repairs.next() <= c.Now() {
			f.repair(c, f.repairs.take().id)
		} else {
			f.fail(c, f.failures.take())
		}
	}
	return nil
}

func (f *Failures) fail(c sim.Control, h happening) {
	node := f.layout.Node(h.id)
	if h.drawn && !c.IsDead(node) {
		next := max(h.time+h.repair+f.model.Law.Draw(&f.streams[h.id]), math.Nextafter(h.time, math.Inf(1)))
		if f.drawn[h.id] = next; next < f.horizon {
			heap.Push(&f.failures, happening{next, h.repair, h.id, true})
		}
	}
	f.reasons[h.id]++
	f.longest = max(f.longest, h.repair)
	heap.Push(&f.repairs, happening{time: h.time + h.repair, id: h.id})
	c.Fail(node)
}

func (f *Failures) repair(c sim.Control, id int32) {
	if f.reasons[id]--; f.reasons[id] == 0 {
		delete(f.reasons, id)
		c.Repair(f.layout.Node(id))
	}
}

// MayUnblock reports whether a repair could let a job start: one that needs more nodes than are up, or any job
// until the nodes that were down when the machine fell idle are back.
func (f *Failures) MayUnblock(s *sim.State) bool {
	if s.DownCount() == 0 {
		return false
	}
	if s.Now() <= s.QuietSince()+f.longest {
		return true
	}
	for job := range s.Queue().All() {
		if s.LacksNodes(job) {
			return true
		}
	}
	return false
}
