package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"patina/engine/nodeset"
	"patina/engine/report"
)

const (
	pollEvery    = 128     // instants between two looks at the context
	largeMachine = 1 << 16 // nodes; with more, one instant may take milliseconds, so each gets a look

	// Patience with a run that gets nowhere, counted in instants at which no job arrives or ends.
	patienceAtOneTime = 100_000    // on top of one for each job
	patienceWhenIdle  = 1_000_000  // while nothing runs and nothing will arrive
	patienceWithWakes = 10_000_000 // otherwise
)

// A Simulation moves a state through time.
type Simulation struct {
	State
	begun, moving, over bool
	overlapping         bool // whether two partitions share a node
	refusals            int  // jobs rejected in a row
	exhausted           bool // an endless workload has nothing left that could run
	atOneTime           int  // instants since the clock last moved
	stalled, wakeups    int  // instants, and wakes among them, since a job last arrived or ended
}

// New returns a simulation at time 0, before anything has happened.
func New(cfg Config) *Simulation {
	cfg.Frequency, cfg.PUE = cmp.Or(cfg.Frequency, 1), cmp.Or(cfg.PUE, 1)
	cfg.Bounds.Speed, cfg.Stop.Time = cmp.Or(cfg.Bounds.Speed, math.Inf(1)), cmp.Or(cfg.Stop.Time, math.Inf(1))
	cfg.Measure = cmp.Or(cfg.Measure, &Window{math.Inf(-1), math.Inf(1)})
	m := &Simulation{State: State{cfg: cfg, jobs: newJobTable(&cfg), outages: map[int32]*Span{}}}
	all := nodeset.Range(0, cfg.Layout.nodes)
	m.whole = newPool(&cfg, 0, Partition{Nodes: all, Scheduler: cfg.Scheduler})
	m.view = &m.whole
	for i, partition := range cfg.Partitions {
		p := newPool(&cfg, int32(i), partition)
		for _, earlier := range m.pools {
			m.overlapping = m.overlapping || earlier.alive.Set().Overlaps(partition.Nodes)
		}
		m.pools = append(m.pools, &p)
	}
	if cfg.IdleWatts != nil {
		for _, part := range cfg.Layout.Parts(nil, all) {
			m.idleDraw += float64(part.Nodes) * cfg.IdleWatts[part.Group] * cfg.PUE
		}
	}
	m.detailed = !cfg.Anonymous || len(cfg.Tuners) > 0 || len(cfg.Meters) > 0 || len(cfg.Sources) > 0
	m.record = newRecord(&m.State)
	return m
}

// Over reports whether the run has ended.
func (m *Simulation) Over() bool { return m.over }

// Step runs up to and including the next pass.
func (m *Simulation) Step(ctx context.Context) error { return m.run(ctx, math.Inf(1), true) }

// Advance runs everything that happens up to and including a time, and leaves the clock there.
func (m *Simulation) Advance(ctx context.Context, to float64) error {
	if !(to >= m.now && to <= MaxTime) {
		return fmt.Errorf("cannot advance to time %.10g: it must lie between now, %.10g, and %g", to, m.now, MaxTime)
	}
	err := m.run(ctx, to, false)
	if err == nil {
		m.now = to
	}
	return err
}

// Finish runs to the end.
func (m *Simulation) Finish(ctx context.Context) (*Record, error) {
	if err := m.run(ctx, math.Inf(1), false); err != nil {
		return nil, err
	}
	record := m.record // a copy, which does not keep the policies alive
	return &record, nil
}

// run is the event loop. A cancelled context stops it between two instants, from where it can go on later.
func (m *Simulation) run(ctx context.Context, until float64, onePass bool) error {
	if m.moving {
		return errors.New("a policy may not run its own simulation")
	}
	m.moving = true
	progress, counted := report.Start(ctx, "simulating", m.remainingJobs()), m.jobs.next
	defer func() { m.moving = false; progress.Done() }()
	if !m.begun && m.cfg.NodeOrder != nil {
		m.cfg.NodeOrder.Rerank(&m.State, m.Alive())
	}
	m.begun = true
	slow := m.cfg.Layout.nodes > largeMachine && !m.cfg.Anonymous
	for n := 1; !m.over && m.err == nil; n++ {
		if n%pollEvery == 0 || slow {
			if err := ctx.Err(); err != nil {
				return err
			}
			progress.Add(int(m.jobs.next - counted))
			counted = m.jobs.next
		}
		switch next := m.nextTime(); {
		case next > math.MaxFloat64:
			m.end(false)
		case next > until && m.cfg.Stop.Time > until:
			return m.err
		case next >= m.cfg.Stop.Time:
			m.now = m.cfg.Stop.Time
			m.release()
			m.end(true)
		case m.instant(next) && onePass:
			return m.err
		}
	}
	return m.err
}

func (m *Simulation) remainingJobs() int {
	if m.jobs.Endless {
		return 0
	}
	return m.jobs.cycle - int(m.jobs.next)
}

// nextTime returns when something next happens, or +Inf if no job can make progress any more.
func (m *Simulation) nextTime() float64 {
	next := m.nextArrival()
	if len(m.ends) > 0 && m.ends[0].time < next {
		next = m.ends[0].time
	}
	if next > math.MaxFloat64 && !m.worthWaiting() {
		return next
	}
	if len(m.wakes) > 0 && m.wakes[0] < next {
		next = m.wakes[0]
	}
	for _, source := range m.cfg.Sources {
		if at := source.Next(&m.State); at < next {
			next = max(at, m.now)
		}
	}
	return next
}

// worthWaiting is asked when no job runs and none will arrive.
func (m *Simulation) worthWaiting() bool {
	if m.whole.queue.count == 0 {
		return false
	}
	if len(m.wakes) > 0 {
		if m.stalled > patienceWhenIdle {
			m.Abort(fmt.Errorf("the scheduler goes on asking to wake, but has run nothing in %d passes", patienceWhenIdle))
		}
		return true
	}
	for _, source := range m.cfg.Sources {
		if m.stalled <= patienceWhenIdle && source.MayUnblock(&m.State) {
			return true
		}
	}
	return false
}

// instant applies everything that happens at one time, and reports whether that called for a pass.
func (m *Simulation) instant(time float64) bool {
	m.tick(time)
	arrived, settled := m.jobs.next, m.record.Totals.settled
	m.release()
	if m.cfg.Sources != nil && !m.fireSources() {
		return false
	}
	m.admit()
	if len(m.wakes) > 0 && m.wakes[0] <= time {
		m.wakes = m.wakes[:copy(m.wakes, m.wakes[1:])]
		m.note(Reordered)
		if m.wakeups++; m.wakeups > patienceWithWakes {
			m.Abort(fmt.Errorf("the scheduler has asked to wake %d times while no job came or went", patienceWithWakes))
		}
	}
	if m.stalled++; m.jobs.next != arrived || m.record.Totals.settled != settled {
		m.stalled, m.wakeups = 0, 0
	}
	if m.change == unchanged || m.err != nil {
		return false
	}
	m.pass()
	return true
}

func (m *Simulation) tick(time float64) {
	if time > m.now {
		m.now, m.atOneTime = time, 0
		if time > MaxTime {
			m.Abort(fmt.Errorf("the run has passed the limit of %g s on simulated time", MaxTime))
		}
	} else if m.atOneTime++; m.atOneTime > patienceAtOneTime+2*m.jobs.cycle {
		m.Abort(fmt.Errorf("time does not advance: there have been %d passes at time %.10g", m.atOneTime, time))
	}
}

// fireSources reports whether the run goes on.
func (m *Simulation) fireSources() bool {
	for _, source := range m.cfg.Sources {
		if m.err == nil && source.Next(&m.State) <= m.now {
			m.Abort(source.Fire(Control{Pass{&m.State}}))
		}
	}
	if alive := float64(m.whole.aliveCount); alive < m.cfg.Stop.Alive*float64(m.cfg.Layout.nodes) ||
		alive == 0 && m.jobs.Endless {
		m.end(true)
	}
	return !m.over
}
