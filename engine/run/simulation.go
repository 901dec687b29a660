package run

import (
	"context"
	"errors"
	"math"

	"patina/engine/effect"
	"patina/engine/machine"
	"patina/engine/power"
	"patina/engine/sched"
	"patina/engine/sim"
	"patina/engine/stats"
	"patina/engine/workload"
)

// A Simulation is a run in progress. Beyond the simulator's own state, it knows what the effects know of a node.
type Simulation struct {
	*sim.Simulation
	options Options
	config  sim.Config // while it is being wired
	machine *machine.Machine
	random  stats.Stream

	// Each is nil unless the run has a use for it.
	apps     *effect.Apps
	power    *effect.Power
	energy   *effect.Energy
	budget   *effect.Budget
	heat     *effect.Heat
	usage    *effect.Usage
	wear     *effect.Wear
	recorded []*sched.Recorded

	leastFrequency float64 // that any job can get
	result         *Result
}

// Run runs a simulation to its end.
func Run(ctx context.Context, options Options) (*Result, error) {
	s, err := New(ctx, options)
	if err != nil {
		return nil, err
	}
	return s.Result(ctx)
}

// New returns a simulation that is paused at time 0.
func New(ctx context.Context, options Options) (*Simulation, error) {
	m, err := options.ChosenMachine()
	if err != nil {
		return nil, err
	}
	if err := options.check(m); err != nil {
		return nil, err
	}
	s := &Simulation{options: options, machine: m, random: stats.NewStream(options.Seed, "policies", 0)}
	s.config = sim.Config{
		Frequency: m.Frequency(), PUE: m.PUE(), Anonymous: s.anonymous(),
		Backlog: options.Backlog, Stop: options.Stop, Measure: options.Measure,
	}
	// The order matters: tuners, meters and sources are asked in the order they are wired.
	for _, wire := range []func(context.Context) error{
		s.wireJobs, s.wireQueue, s.wireFrequency, s.wirePower, s.wireHeat, s.wireNodeOrder, s.wirePlacement,
		s.wireSchedulers, s.wireFailures, s.wireWear, s.wireBudget,
	} {
		if err := wire(ctx); err != nil {
			return nil, err
		}
	}
	s.config.Bounds.Steady = s.steady()
	s.config.Observers = append(s.config.Observers, options.Observers...)
	s.Simulation = sim.New(s.config)
	return s, nil
}

// ChosenMachine returns the machine that the options describe.
func (o *Options) ChosenMachine() (*machine.Machine, error) {
	switch {
	case o.Workload == nil:
		return nil, errors.New("a run needs a workload")
	case o.Machine != nil && o.Nodes != 0:
		return nil, errors.New("give either machine or nodes, not both")
	case o.Machine != nil:
		return o.Machine, nil
	case o.Nodes != 0:
		return machine.Plain(o.Nodes)
	case o.Workload.Capacity() == 0:
		return nil, errors.New("the workload does not say how large its machine is: give nodes or machine")
	}
	return machine.Plain(o.Workload.Capacity())
}

// watched reports whether some custom function may look at nodes.
func (o *Options) watched() bool {
	return o.Watched || o.Observers != nil || o.Scheduler.Custom || o.OverBudget.Custom || o.Gate != nil || o.Place.Custom ||
		o.QueueOrder.live() || o.BackfillOrder.live() || o.Estimate.live() || o.NodeOrder.live() ||
		o.Frequency.live() || o.Cap.live() || o.Replicas.live() || o.Checkpoint != nil && o.Checkpoint.Interval.Custom
}

// anonymous reports whether nothing in the run can tell one node from another.
func (s *Simulation) anonymous() bool {
	o, groups := &s.options, s.machine.Groups()
	return len(groups) == 1 && groups[0].Aging == nil && !o.watched() && !o.Frequency.Custom && !o.Replicas.given() &&
		o.Failures == nil && o.Partitions == nil && o.Scheduler.Name != "easy-nodes" &&
		o.NodeOrder.builtin(NodeOrders()) == "id" && o.Place.builtin(Placements()) == "first"
}

// steady reports whether a job's quote is the same wherever and whenever it starts.
func (s *Simulation) steady() bool {
	return s.whyUnsteady() == "" && (s.budget == nil || !s.budget.Drain && len(s.machine.Groups()) == 1)
}

// whyUnsteady names the option that makes a job's speed unknown until it starts, or is "".
func (s *Simulation) whyUnsteady() string {
	o, several := &s.options, len(s.machine.Groups()) > 1
	switch {
	case o.Frequency.live() || several && (o.Frequency.Custom || o.Frequency.Name != "" && o.Frequency.Name != "nominal"):
		return "a frequency that depends on the nodes or on the state of the run"
	case o.Cap.live():
		return "a cap that depends on the state of the run"
	case several && o.Cap.given() && anyGroup(s.machine, func(g *machine.Group) bool { return g.Profiles != nil }):
		return "a cap on groups that have profiles of their own"
	}
	return ""
}

func anyGroup(m *machine.Machine, test func(*machine.Group) bool) bool {
	groups := m.Groups()
	for i := range groups {
		if test(&groups[i]) {
			return true
		}
	}
	return false
}

// Result runs whatever is left, and returns the result.
func (s *Simulation) Result(ctx context.Context) (*Result, error) {
	if s.result == nil {
		record, err := s.Finish(ctx)
		if err != nil {
			return nil, err
		}
		s.result = s.conclude(ctx, record)
	}
	return s.result, nil
}

// Workload returns the jobs that were given.
func (s *Simulation) Workload() *workload.Workload { return s.options.Workload }

// Random returns the next number from 0 to 1 in a stream that depends on the seed alone.
func (s *Simulation) Random() float64 { return s.random.Float64() }

// HasPower reports whether the run models power.
func (s *Simulation) HasPower() bool { return s.energy != nil }

// HasProfiles reports whether any job could be capped.
func (s *Simulation) HasProfiles() bool { return s.options.hasProfiles(s.machine) }

// ComingBudgets returns the changes of the budget from now until just before a time.
func (s *Simulation) ComingBudgets(before float64) effect.Steps {
	if s.budget == nil {
		return nil
	}
	return s.budget.Coming(s.Now(), before)
}

// Demand returns the first part of a running job that can be capped, as a sharing of the budget sees it.
func (s *Simulation) Demand(job sim.JobID) (power.Demand, bool) {
	running := s.RunningJob(job)
	for i := 0; i < len(running.Parts) && s.power != nil; i++ {
		if d, ok := s.power.Demand(job, running.Parts[i], running.Frequency); ok {
			return d, true
		}
	}
	return power.Demand{}, false
}

// Health returns the share of a node's life that is left. Without aging it stays as it began.
func (s *Simulation) Health(node int32) float64 {
	if s.wear == nil {
		return s.machine.Groups()[s.Layout().Group(node)].Health
	}
	return s.wear.Health(&s.State, node)
}

// BusyTime returns how long a node has run jobs. The run must be watched.
func (s *Simulation) BusyTime(node int32) float64 { return s.usage.BusyTime(&s.State, node) }

// Temperature returns a node's temperature, or NaN if it has none.
func (s *Simulation) Temperature(node int32) float64 {
	if s.heat == nil {
		return math.NaN()
	}
	return s.heat.Now(&s.State, node)
}

// TemperatureFor returns the temperature that a job would give a node, uncapped and at the nominal frequency, or NaN.
func (s *Simulation) TemperatureFor(job sim.JobID, node int32) float64 {
	if s.heat == nil {
		return math.NaN()
	}
	return s.heat.Uncapped(job, s.Layout().Group(node))
}
