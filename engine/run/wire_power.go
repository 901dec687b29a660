package run

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"patina/engine/effect"
	"patina/engine/frame"
	"patina/engine/power"
	"patina/engine/report"
	"patina/engine/sim"
	"patina/engine/thermal"
	"patina/engine/units"
)

func (s *Simulation) wirePower(ctx context.Context) error {
	o, m, c := &s.options, s.machine, &s.config
	if !o.powered(m) && !heats(m) {
		return nil
	}
	s.apps = &effect.Apps{Names: []string{""}}
	if column, ok := o.Workload.Column("app"); ok && column.Len() > 0 && (o.hasProfiles(m) || o.Telemetry != nil) {
		s.apps.Codes, s.apps.Names = column.Codes()
	}
	s.power = effect.NewPower(m, s.apps, o.Profiles)
	if err := s.wireCaps(ctx); err != nil {
		return err
	}
	c.Tuners = append(c.Tuners, s.power)
	c.Bounds.Speed *= s.power.FastestPace()
	if !o.powered(m) {
		return nil
	}
	var idle float64
	for _, group := range m.Groups() {
		c.IdleWatts = append(c.IdleWatts, group.IdlePower)
		idle += float64(group.Nodes) * group.IdlePower * m.PUE()
	}
	var intensity effect.Steps
	if o.Carbon != nil && o.Carbon.Intensity != nil {
		intensity = o.Carbon.Intensity
		if err := intensity.Check("carbon.intensity"); err != nil {
			return err
		}
	}
	s.energy = effect.NewEnergy(idle, intensity)
	c.Meters = append(c.Meters, s.energy)
	if s.HasProfiles() {
		s.warnOfApps(ctx, "a profile", "run uncapped, at busy_power", s.power.HasProfile)
	}
	return nil
}

func (s *Simulation) wireCaps(ctx context.Context) error {
	rule, objective := s.options.Cap, power.Objective(power.Energy)
	name := rule.builtin(CapRules())
	switch {
	case rule.live():
		s.power.AskForCaps(rule.Func)
		return nil
	case rule.Custom:
		return s.power.FixCaps(func(p *power.Profile) (power.Cap, error) { return rule.Func(nil, sim.NoJob, p), nil })
	case rule.Values == nil && name == "max":
		return nil
	case s.leastFrequency > s.machine.Frequency():
		return errors.New("a cap does not combine with a frequency above the machine's nominal one")
	case rule.Values != nil:
		return s.power.FixCaps(func(*power.Profile) (power.Cap, error) {
			return power.Cap{CPU: rule.Values[0], GPU: rule.value(1, 0)}, nil
		})
	case name == "edp":
		objective = power.EnergyDelay
	}
	return s.power.FixCaps(func(p *power.Profile) (power.Cap, error) {
		choice, err := p.Optimize(ctx, power.Minimize(objective))
		return choice.Cap, err
	})
}

// warnOfApps counts the jobs whose app lacks something, and says what becomes of them.
func (s *Simulation) warnOfApps(ctx context.Context, lacked, fate string, has func(app int) bool) {
	lacking := make([]bool, len(s.apps.Names))
	for app := range lacking {
		lacking[app] = !has(app)
	}
	count := 0
	for job := range sim.JobID(s.options.Workload.Len()) {
		if lacking[s.apps.Of(job)] {
			count++
		}
	}
	if count == 0 {
		return
	}
	which := "that name no app"
	if app := s.apps.Names[slices.Index(lacking, true)]; app != "" {
		which = fmt.Sprintf(`of app "%.40s"`, frame.Printable(app))
	}
	report.Warnf(ctx, "%s without %s (such as those %s) will %s", units.Plural(count, "job"), lacked, which, fate)
}

func (s *Simulation) wireHeat(ctx context.Context) (err error) {
	if !heats(s.machine) {
		return nil
	}
	var telemetry *thermal.Telemetry
	if s.options.Telemetry != nil {
		if telemetry, err = thermal.NewTelemetry(ctx, s.options.Telemetry); err != nil {
			return err
		}
		s.warnOfApps(ctx, "telemetry", "heat their nodes as the average app does",
			func(app int) bool { return telemetry.HasApp(s.apps.Names[app]) })
	}
	s.heat, err = effect.NewHeat(ctx, s.power, telemetry)
	s.config.Meters = append(s.config.Meters, s.heat)
	return err
}

func (s *Simulation) wireBudget(context.Context) error {
	o, c := &s.options, &s.config
	switch {
	case o.Calendar != nil:
		s.budget = effect.NewCalendarBudget(o.Calendar, o.Workload.Origin())
	case o.Budget != nil:
		if err := o.Budget.Check("the budget"); err != nil {
			return err
		}
		s.budget = effect.NewBudget(o.Budget)
	default:
		return nil
	}
	switch o.OverBudget.builtin(BudgetResponses()) {
	case "":
		s.budget.Respond = o.OverBudget.Func
	case "drain":
		s.budget.Drain = true
	case "recap":
		s.budget.Respond = (&effect.Recap{Power: s.power}).Respond
	}
	if o.Gate != nil {
		s.budget.Drain, s.budget.Gate = true, o.Gate
	}
	c.Budget, c.Sources = s.budget, append(c.Sources, s.budget)
	if s.wear != nil {
		c.Sources = append(c.Sources, s.wear) // once more: an eviction may free nodes that are worn out
	}
	s.wireFloors()
	return nil
}

// wireFloors tells the simulator the least that jobs draw, so that it can pass them over or reject them.
func (s *Simulation) wireFloors() {
	o, c := &s.options, &s.config
	floors := s.power.Floors(s.leastFrequency, o.Cap.live())
	c.Bounds.Watts = math.Inf(1)
	for _, floor := range floors {
		c.Bounds.Watts = min(c.Bounds.Watts, floor.Watts(1, nil))
	}
	if o.Scheduler.Custom {
		return // it may choose any frequency and cap, so it alone knows which jobs can never start
	}
	groupsOf := make([][]bool, len(o.Partitions))
	for i, partition := range o.Partitions {
		for _, group := range s.machine.Groups() {
			groupsOf[i] = append(groupsOf[i], slices.Contains(partition.Groups, group.Name))
		}
	}
	c.Unfit = func(state *sim.State, job sim.JobID) string {
		var open []bool
		if o.Partitions != nil {
			open = groupsOf[c.Jobs.Partition[state.Row(job)]]
		}
		if s.budget.Ever(state.IdlePower() + floors[s.apps.Of(job)].Watts(int(state.Need(job)), open)) {
			return ""
		}
		if !s.budget.Ever(state.IdlePower()) {
			return "the idle nodes alone draw more than any budget allows"
		}
		return "it would draw more than any budget allows"
	}
}
