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

// Failures is the source of failures and repairs. Each node fails by its own renewal process, drawn from the seed
// and its id alone, so that two policies meet the same failures.
type Failures struct {
	model   FailureModel
	layout  *sim.Layout
	streams []stats.Stream // by id
	agenda  agenda
	reasons map[int32]int // why each node is down: outages may overlap
	longest float64       // of the repairs so far

	// Most nodes outlive a run, so a first failure joins the agenda only when the horizon passes it.
	first   []float64 // by id
	horizon float64
}

type happening struct {
	time, repair float64
	id           int32
	kind         happeningKind
}

type happeningKind uint8

// At one instant they come in this order.
const (
	repaired happeningKind = iota
	loggedFailure
	drawnFailure
)

// NewFailures returns the source for a machine's layout.
func NewFailures(model FailureModel, layout *sim.Layout, seed uint64) *Failures {
	f := &Failures{model: model, layout: layout, reasons: map[int32]int{}, horizon: math.Inf(1)}
	for _, entry := range model.Log {
		if end := entry.Time + entry.Repair; end >= 0 {
			start := max(0, entry.Time)
			f.agenda = append(f.agenda, happening{start, end - start, entry.Node, loggedFailure})
		}
	}
	heap.Init(&f.agenda)
	if model.Law == nil {
		return f
	}
	f.streams, f.first, f.horizon = make([]stats.Stream, layout.Len()), make([]float64, layout.Len()), 0
	for id := range f.streams {
		f.streams[id] = stats.NewStream(seed, "failures", uint64(id))
		if math.IsNaN(model.Age) {
			f.first[id] = model.Law.DrawResidual(&f.streams[id])
		} else {
			f.first[id] = model.Law.DrawAged(model.Age, &f.streams[id])
		}
	}
	return f
}

// Next returns the time of the next failure or repair.
func (f *Failures) Next(*sim.State) float64 {
	for len(f.agenda) == 0 || f.agenda[0].time >= f.horizon {
		if math.IsInf(f.horizon, 1) {
			return math.Inf(1)
		}
		f.widen()
	}
	return f.agenda[0].time
}

func (f *Failures) widen() {
	const firstShare = 1.0 / 16 // of the MTTF
	before := f.horizon
	if f.horizon = max(2*before, firstShare*f.model.Law.MTTF()); f.horizon > sim.MaxTime || f.horizon == 0 {
		f.horizon = math.Inf(1)
	}
	for id, time := range f.first {
		if time < f.horizon && time >= before {
			f.agenda = append(f.agenda, happening{time, f.model.Repair, int32(id), drawnFailure})
		}
	}
	heap.Init(&f.agenda)
}

// Fire applies the repairs and failures that are due.
func (f *Failures) Fire(c sim.Control) error {
	for f.Next(c.State) <= c.Now() && c.Err() == nil {
		h := f.agenda[0]
		node := f.layout.Node(h.id)
		if h.kind == drawnFailure && !c.IsDead(node) {
			next := h.time + h.repair + f.model.Law.Draw(&f.streams[h.id])
			f.agenda[0].time = max(next, math.Nextafter(h.time, math.Inf(1)))
			heap.Fix(&f.agenda, 0)
		} else {
			heap.Pop(&f.agenda)
		}
		if h.kind != repaired {
			f.reasons[h.id]++
			f.longest = max(f.longest, h.repair)
			heap.Push(&f.agenda, happening{h.time + h.repair, 0, h.id, repaired})
			c.Fail(node)
		} else if f.reasons[h.id]--; f.reasons[h.id] == 0 {
			delete(f.reasons, h.id)
			c.Repair(node)
		}
	}
	return nil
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

// An agenda is a heap of happenings.
type agenda []happening

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }

func (a agenda) Less(i, j int) bool {
	x, y := &a[i], &a[j]
	if x.time != y.time {
		return x.time < y.time
	}
	return x.kind < y.kind || x.kind == y.kind && x.id < y.id
}

func (a *agenda) Push(h any) { *a = append(*a, h.(happening)) }

// Pop gives nothing back: the top is read beforehand.
func (a *agenda) Pop() any {
	*a = (*a)[:len(*a)-1]
	return nil
}
