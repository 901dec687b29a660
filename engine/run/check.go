package run

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"patina/engine/machine"
	"patina/engine/suggest"
)

// check refuses unknown names, options that lack what they need, and options that do not combine.
func (o *Options) check(m *machine.Machine) error {
	return cmp.Or(
		known("scheduler", o.Scheduler.builtin(Schedulers()), Schedulers()),
		known("queue_order", o.QueueOrder.builtin(QueueOrders()), QueueOrders()),
		known("backfill_order", o.BackfillOrder.builtin(QueueOrders()), QueueOrders()),
		known("estimate", o.Estimate.builtin(Estimates()), Estimates()),
		known("node_order", o.NodeOrder.builtin(NodeOrders()), NodeOrders()),
		known("place", o.Place.builtin(Placements()), Placements()),
		known("frequency", o.Frequency.builtin(FrequencyRules()), append(FrequencyRules(), "price")),
		known("cap", o.Cap.builtin(CapRules()), CapRules()),
		known("over_budget", o.OverBudget.builtin(BudgetResponses()), BudgetResponses()),
		known("overrun", o.Overrun, Overruns()),
		o.checkScheduler(), o.checkPower(m), o.checkEnding(m),
	)
}

func known(option, name string, names []string) error {
	if name == "" || slices.Contains(names, name) {
		return nil
	}
	return suggest.Unknown(option, name, names)
}

func (o *Options) checkScheduler() error {
	scheduler := o.Scheduler.builtin(Schedulers())
	counts := scheduler == "easy" || scheduler == "conservative" || scheduler == "recorded"
	switch {
	case counts && (o.Place.Custom || o.Place.Name == "strict"):
		return fmt.Errorf(`place %q may refuse nodes, which scheduler %q only counts: use scheduler "easy-nodes" or "fcfs"`,
			o.Place.label(Placements()), scheduler)
	case o.BackfillOrder.given() && scheduler != "" && scheduler != "easy" && scheduler != "easy-nodes":
		return fmt.Errorf(`backfill_order has no part in scheduler %q: use queue_order, or scheduler "easy"`, scheduler)
	case scheduler == "conservative" && o.budgeted():
		return errors.New(`scheduler "conservative" books nodes but not watts, so it cannot keep a budget: use "easy"`)
	case scheduler != "recorded":
	case o.QueueOrder.given():
		return errors.New(`queue_order has no part in scheduler "recorded", which follows the log`)
	case o.Backlog > 0 || o.Workload.Endless():
		return errors.New(`scheduler "recorded" follows the log's times, so it combines with neither a backlog nor an endless workload`)
	}
	return nil
}

func (o *Options) budgeted() bool { return o.Budget != nil || o.Calendar != nil }

func (o *Options) hasProfiles(m *machine.Machine) bool {
	return o.Profiles != nil || anyGroup(m, func(g *machine.Group) bool { return g.Profiles != nil })
}

func (o *Options) powered(m *machine.Machine) bool {
	return o.Profiles != nil || anyGroup(m, (*machine.Group).Powered)
}

func ages(m *machine.Machine) bool {
	return anyGroup(m, func(g *machine.Group) bool { return g.Aging != nil })
}

func heats(m *machine.Machine) bool {
	return anyGroup(m, func(g *machine.Group) bool { return g.Thermal != nil })
}

func (o *Options) checkPower(m *machine.Machine) error {
	const giveWatts = "give the machine an idle_power and a busy_power, or the run profiles"
	switch {
	case o.Cap.given() && o.Cap.Name != "max" && !o.hasProfiles(m):
		return errors.New("a cap needs profiles, in the run or in the machine's groups")
	case o.OverBudget.Name == "recap" && !o.hasProfiles(m):
		return errors.New(`over_budget "recap" needs profiles, in the run or in the machine's groups`)
	case (o.OverBudget.given() || o.Gate != nil) && !o.budgeted():
		return errors.New("over_budget needs a budget")
	case o.budgeted() && !o.powered(m):
		return errors.New("a budget needs power: " + giveWatts)
	case o.Telemetry != nil && !heats(m):
		return errors.New("telemetry needs a machine with a thermal model")
	case o.Carbon == nil:
	case o.Carbon.Intensity == nil && math.IsNaN(o.Carbon.Embodied):
		return errors.New("carbon needs an intensity, an embodied figure, or both")
	case o.Carbon.Intensity != nil && !o.powered(m):
		return errors.New("carbon.intensity needs power: " + giveWatts)
	case !math.IsNaN(o.Carbon.Embodied) && !ages(m):
		return errors.New("carbon.embodied is charged by wear, so it needs a machine with an aging model")
	}
	return nil
}

func (o *Options) checkEnding(m *machine.Machine) error {
	switch {
	case (o.Stop.Alive > 0 || o.WholeLife) && !ages(m):
		return errors.New("stop.alive needs a machine with an aging model, or no node would ever die")
	case o.Workload.Endless() && o.Stop.Time == 0 && o.Stop.Alive == 0 && !o.WholeLife:
		return errors.New(`an endless workload needs a stop, such as stop = { time = "1y" } or stop = { alive = 0.5 }`)
	case o.Measure != nil && o.Measure.To <= o.Measure.From:
		return fmt.Errorf("measure.to, %g s, must be after measure.from, %g s", o.Measure.To, o.Measure.From)
	}
	return nil
}
