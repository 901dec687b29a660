package sim

import (
	"cmp"
	"slices"

	"patina/engine/nodeset"
)

// A Record is what happened in a run. It is kept small, and tables for people are derived from it when asked for.
type Record struct {
	Layout    *Layout
	Totals    Totals
	End       float64
	Stopped   bool // by Config.Stop, and not for want of work
	Submitted int  // jobs whose time came
	Stranded  int  // jobs still in the queue at the end
	IdlePower float64

	// By job.
	States []JobState
	Submit []float64
	Size   []int32

	Spans      []SpanRow // of jobs, in the order they opened
	Outages    []Outage
	Requeues   []Requeue
	Dismissals []Dismissal
	Holds      []Hold

	frequency float64
	named     bool
	details   []spanDetail // by span; nil in a plain run
	parts     []Part
	runs      nodeset.Set // the nodes of every span, end to end
	runsEnd   []int
}

// A SpanRow is the least that is known of a span. [Record.Span] gives the rest.
type SpanRow struct {
	From, To     float64
	Job          JobID
	openedBefore int32 // spans that had opened when this one closed
}

type spanDetail struct {
	frequency, watts, work  float64
	attempt, copy, partsEnd int32
	outcome                 Outcome
}

// An Outage is a time for which a node was off. To is +Inf if it never came back.
type Outage struct {
	From, To, Watts float64
	Node            int32
	Dead            bool
}

// A Requeue is a job's return to the queue.
type Requeue struct {
	Job  JobID
	Time float64
}

// A Dismissal says why a job was rejected or given up.
type Dismissal struct {
	Job    JobID
	Time   float64
	Reason string
}

// A Hold says that from a time on, a job headed a partition's queue without starting.
type Hold struct {
	Time      float64
	Job       JobID
	Partition int32
	Lack      Lack
}

// A Lack is what keeps a job from starting.
type Lack uint8

// What a job can lack.
const (
	LackNodes Lack = iota
	LackPlacement
	LackPower
	LackTurn // the scheduler has it down for later
)

func (l Lack) String() string { return [...]string{"nodes", "placement", "power", "plan"}[l] }

func newRecord(s *State) Record {
	n := s.jobs.cycle
	if len(s.cfg.Sources) > 0 {
		n += n / 4 // room for further attempts, lest the first of them copies everything
	}
	r := Record{
		Layout: s.cfg.Layout, IdlePower: s.idleDraw, frequency: s.cfg.Frequency, named: !s.cfg.Anonymous,
		Spans: make([]SpanRow, 0, n),
	}
	if s.detailed {
		r.details, r.parts = make([]spanDetail, 0, n), make([]Part, 0, n)
	}
	if r.named {
		r.runs, r.runsEnd = make(nodeset.Set, 0, 4*n), make([]int, 0, n)
	}
	return r
}

func (r *Record) describe(span *Span) {
	r.parts = append(grown(r.parts, len(span.Parts)), span.Parts...)
	r.details = append(grown(r.details, 1), spanDetail{
		frequency: span.Frequency, watts: span.Watts, attempt: span.Attempt, copy: span.Copy, partsEnd: int32(len(r.parts)),
	})
	if r.named {
		r.runs = append(grown(r.runs, len(span.Nodes)), span.Nodes...)
		r.runsEnd = append(grown(r.runsEnd, 1), len(r.runs))
	}
}

// grown makes room by doubling. Append grows a long slice by a quarter, which copies it five times over.
func grown[S ~[]T, T any](s S, more int) S {
	if len(s)+more <= cap(s) {
		return s
	}
	return slices.Grow(s, len(s)+more)
}

// Span returns the i-th span, but for its nodes.
func (r *Record) Span(i int) Span {
	row := r.Spans[i]
	span := Span{Job: row.Job, Attempt: 1, Copy: 1, From: row.From, To: row.To, Frequency: r.frequency}
	if r.details == nil {
		span.Work = (row.To - row.From) * r.frequency
		switch r.States[row.Job] {
		case Killed:
			span.Outcome = SpanKilled
		case Unfinished:
			span.Outcome = SpanStopped
		default:
		}
		return span
	}
	d, from := &r.details[i], int32(0)
	if i > 0 {
		from = r.details[i-1].partsEnd
	}
	span.Attempt, span.Copy, span.Frequency, span.Watts = d.attempt, d.copy, d.frequency, d.watts
	span.Work, span.Outcome, span.Parts = d.work, d.outcome, r.parts[from:d.partsEnd]
	return span
}

// NameNodes returns a function that gives the nodes of the i-th span. For an anonymous run it replays the spans in
// their exact order and gives each the first free nodes, which is what a run that named them would have done.
func (r *Record) NameNodes() func(i int) nodeset.Set {
	runs, ends := r.runs, r.runsEnd
	nodesOf := func(i int) nodeset.Set {
		if i == 0 {
			return runs[:ends[0]]
		}
		return runs[ends[i-1]:ends[i]]
	}
	if r.named {
		return nodesOf
	}
	closing := make([]int32, len(r.Spans))
	for i := range closing {
		closing[i] = int32(i)
	}
	slices.SortFunc(closing, func(a, b int32) int { return cmp.Compare(r.Spans[a].openedBefore, r.Spans[b].openedBefore) })
	var free nodeset.Pool
	var taken nodeset.Set
	free.Reset(nodeset.Range(0, r.Layout.nodes))
	retuned := map[JobID]int{}
	for i, row := range r.Spans {
		for ; int(r.Spans[closing[0]].openedBefore) <= i; closing = closing[1:] {
			if closed := int(closing[0]); r.details != nil && r.details[closed].outcome == SpanRetuned {
				retuned[r.Spans[closed].Job] = closed
			} else {
				free.Add(nodesOf(closed))
			}
		}
		if before, ok := retuned[row.Job]; ok {
			taken = append(taken[:0], nodesOf(before)...)
			delete(retuned, row.Job)
		} else {
			taken = nodeset.Slice(taken, free.Set(), 0, r.Size[row.Job])
			free.Remove(taken)
		}
		runs = append(grown(runs, len(taken)), taken...)
		ends = append(ends, len(runs))
	}
	return nodesOf
}
