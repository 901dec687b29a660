package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"patina/engine/effect"
	"patina/engine/machine"
	"patina/engine/sched"
	"patina/engine/sim"
)

// wireNodeOrder makes the layout. An order that never changes becomes the numbering of the nodes, and costs nothing more.
func (s *Simulation) wireNodeOrder(ctx context.Context) (err error) {
	m, order := s.machine, s.options.NodeOrder
	var ids []int32
	var moving sched.Keys
	switch order.builtin(NodeOrders()) {
	case "":
		if moving = order.Func; order.Cached {
			moving = nil
			ids, err = s.sortNodes(ctx, order.Func)
		}
	case "random":
		moving = func(_ *sim.State, _ int32, dst []float64) []float64 { return append(dst, s.Random()) }
	case "health":
		moving = func(_ *sim.State, node int32, dst []float64) []float64 { return append(dst, -s.Health(node)) }
	case "cooling":
		ids, err = sortByGroup(m, `node_order "cooling" needs an exponential or polynomial aging model`,
			func(g int32) float64 { return -m.Groups()[g].Cooling() })
	case "temperature": // a node that is free has cooled to its idle temperature
		ids, err = sortByGroup(m, `node_order "temperature" needs a thermal model`, s.idleTemperature)
	}
	if err != nil {
		return err
	}
	if moving != nil {
		s.config.NodeOrder = sched.MovingNodeOrder(m.Len(), moving)
	}
	s.config.Layout, err = forEachNode(ctx, s, func() (*sim.Layout, error) {
		return sim.NewLayout(m.Len(), len(m.Groups()), m.GroupOf, ids), nil
	})
	return err
}

func (s *Simulation) idleTemperature(group int32) float64 {
	if s.heat == nil {
		return math.NaN()
	}
	return s.heat.Idle(group)
}

// sortByGroup returns the ids in the order of a key that each group must have, or nil if there is just one group.
func sortByGroup(m *machine.Machine, needs string, keyOf func(group int32) float64) ([]int32, error) {
	keys := make([]float64, len(m.Groups()))
	for g := range keys {
		if keys[g] = keyOf(int32(g)); math.IsNaN(keys[g]) {
			return nil, fmt.Errorf("%s in every group, and group %s has none", needs, m.Groups()[g].Name)
		}
	}
	if len(keys) == 1 {
		return nil, nil
	}
	levels := slices.Compact(slices.Sorted(slices.Values(keys)))
	buckets := make([][]int32, len(levels))
	for id := range m.Len() {
		level, _ := slices.BinarySearch(levels, keys[m.GroupOf(id)])
		buckets[level] = append(buckets[level], int32(id))
	}
	return slices.Concat(buckets...), nil
}

func (s *Simulation) wirePlacement(context.Context) error {
	switch s.options.Place.builtin(Placements()) {
	case "":
		s.config.Place = s.options.Place.Func
	case "strict":
		s.config.Place = sched.NewStrict(s.machine.Groups()).Place
	case "thermal":
		if anyGroup(s.machine, func(g *machine.Group) bool { return g.Thermal == nil }) {
			return errors.New(`place "thermal" needs a thermal model in every group of the machine`)
		}
		s.config.Place = (&sched.Thermal{Temperature: s.heat.Uncapped, Hottest: s.heat.Hottest}).Place
	}
	return nil
}

func (s *Simulation) wireFrequency(context.Context) error {
	o, m := &s.options, s.machine
	s.leastFrequency, s.config.Bounds.Speed = m.Frequency(), 1
	if !o.Frequency.given() && !o.Scheduler.Custom && !o.OverBudget.Custom {
		return nil
	}
	rule, least, most, err := frequencyRule(o.Frequency, m)
	if err != nil {
		return err
	}
	s.config.Tuners = append(s.config.Tuners, &sched.Frequency{Rule: rule, Nominal: m.Frequency(), Highest: m.MaxFrequency()})
	s.leastFrequency, s.config.Bounds.Speed = least, most/m.Frequency()
	return nil
}

// frequencyRule returns a rule with bounds on what it gives.
func frequencyRule(p Policy[sched.FrequencyRule], m *machine.Machine) (rule sched.FrequencyRule, least, most float64, err error) {
	switch name := p.builtin(FrequencyRules()); {
	case p.Cached:
		return sched.ByMix(p.Func), 0, m.MaxFrequency(), nil
	case p.Custom:
		return p.Func, 0, m.MaxFrequency(), nil
	case name != "nominal":
		return agingRule(p, m)
	}
	f := p.value(0, m.Frequency())
	if f > m.MaxFrequency() {
		err = fmt.Errorf("a frequency of %g GHz is above the machine's max_frequency of %g GHz", f, m.MaxFrequency())
	}
	return sched.Constant(f), f, f, err
}

func agingRule(p Policy[sched.FrequencyRule], m *machine.Machine) (rule sched.FrequencyRule, least, most float64, err error) {
	const papersHighest = 2.6 // GHz
	groups, least := m.Groups(), math.Inf(1)
	for i := range groups {
		fstar := groups[i].FStar()
		if math.IsNaN(fstar) {
			return nil, 0, 0, fmt.Errorf("frequency %q needs an aging model with an optimal frequency in every group, "+
				"and group %s has none", p.Name, groups[i].Name)
		}
		least, most = min(least, fstar), max(most, fstar)
	}
	switch p.Name {
	case "min":
		rule = sched.Lowest(groups)
	case "max":
		rule = sched.Highest(groups)
	case "arith":
		rule = sched.Mean(groups)
	case "parallel":
		rule = sched.Priced(groups, 0, math.Inf(1))
	default:
		most = cmp.Or(p.value(1, 0), min(max(papersHighest, most), m.MaxFrequency()))
		rule, least = sched.Priced(groups, p.value(0, 0), most), min(least, most)
	}
	return rule, least, most, nil
}

func (s *Simulation) wireWear(ctx context.Context) (err error) {
	c := &s.config
	if !ages(s.machine) && !s.options.watched() {
		return nil
	}
	s.usage = effect.NewUsage(c.Layout.Len())
	c.Meters = append(c.Meters, s.usage)
	if ages(s.machine) {
		s.wear, err = forEachNode(ctx, s, func() (*effect.Wear, error) {
			return effect.NewWear(s.machine, c.Layout, s.usage, s.heat, !s.options.NoIdleWear)
		})
		c.Meters, c.Sources = append(c.Meters, s.wear), append(c.Sources, s.wear)
	}
	return err
}
