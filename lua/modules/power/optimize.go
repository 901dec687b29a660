package power

import (
	"patina/engine/power"
	"patina/engine/report"
	"patina/engine/units"
	"patina/lua/bind"
)

var goalOptions = []bind.Param{
	{
		Name: "objective", Default: "energy",
		Kind: bind.Either(bind.OneOf("energy", "edp"), bind.Func.Typed("fun(power: number, time: number): number")),
		Doc:  "What to minimise: energy, energy times time, or a function of power and time.",
	},
	{
		Name: "max_slowdown", Kind: bind.Numeric("a share, 0 or more", func(x float64) bool { return x >= 0 }),
		Doc: "How much longer than at the top cap a run may take, as a share: 0.05 is 5%.",
	},
	{Name: "max_power", Kind: watts, Unit: "W", Doc: "The most that a run may draw."},
	{Name: "seed", Kind: bind.Integer, Default: 1, Doc: "For the bootstrap."},
}

var choiceKind = bind.Record(
	bind.Param{Name: "cap", Kind: bind.Number, Unit: "W", Doc: "The cap, if there is one."},
	bind.Param{Name: "cpu_cap", Kind: bind.Number, Unit: "W", Doc: "The CPU's cap, if there are two."},
	bind.Param{Name: "gpu_cap", Kind: bind.Number, Unit: "W", Doc: "The GPU's cap, if there are two."},
	bind.Param{Name: "power", Kind: bind.Number, Unit: "W", Required: true, Doc: "The mean power."},
	bind.Param{Name: "time", Kind: bind.Number, Unit: "s", Required: true, Doc: "The run time."},
	bind.Param{Name: "energy", Kind: bind.Number, Unit: "J", Required: true, Doc: "Their product."},
	bind.Param{Name: "saving", Kind: bind.Number, Required: true, Doc: "The share of the energy at the top cap that is saved."},
	bind.Param{Name: "slowdown", Kind: bind.Number, Required: true, Doc: "The share by which the run is longer than at the top cap."},
	bind.Param{Name: "saving_low", Kind: bind.Number, Doc: "The low end of a 95% interval for the saving, if runs were repeated."},
	bind.Param{Name: "saving_high", Kind: bind.Number, Doc: "Its high end."},
	bind.Param{Name: "may_be_noise", Kind: bind.Bool, Doc: "Whether that interval reaches 0 although a saving is promised."},
)

func readGoal(c *bind.Call) power.Goal {
	goal := power.Minimize(power.Energy)
	if fn, inLua := c.Value("objective").(bind.Callback); inLua {
		goal.Objective = func(watts, seconds float64) (float64, error) { return fn.Float(bind.Extended, watts, seconds) }
	} else if c.String("objective") == "edp" {
		goal.Objective = power.EnergyDelay
	}
	if c.Has("max_slowdown") {
		goal.MaxSlowdown = c.Float("max_slowdown")
	}
	if c.Has("max_power") {
		goal.MaxPower = c.Float("max_power")
	}
	return goal
}

func optimize(c *bind.Call, p *power.Profile) (any, error) {
	goal := readGoal(c)
	choice, err := p.Optimize(c.Context(), goal)
	if err != nil || !p.HasRepeats() || !c.Bool("interval") {
		return choiceTable(choice), err
	}
	interval, err := p.SavingInterval(c.Context(), goal, choice, uint64(c.Int("seed")))
	if err != nil {
		return nil, err
	}
	if interval.MayBeNoise(choice) {
		report.Warnf(c.Context(), "the saving of %s for %q may be noise: the repeats allow %s to %s",
			units.Format(choice.Saving, "share"), p.App(), units.Format(interval.Low, "share"), units.Format(interval.High, "share"))
	}
	return append(choiceTable(choice), bind.Ordered{
		{Name: "saving_low", Value: interval.Low},
		{Name: "saving_high", Value: interval.High},
		{Name: "may_be_noise", Value: interval.MayBeNoise(choice)},
	}...), nil
}

func choiceTable(c power.Choice) bind.Ordered {
	caps := bind.Ordered{{Name: "cap", Value: c.Cap.CPU}}
	if c.Cap.GPU > 0 {
		caps = bind.Ordered{{Name: "cpu_cap", Value: c.Cap.CPU}, {Name: "gpu_cap", Value: c.Cap.GPU}}
	}
	return append(caps, bind.Ordered{
		{Name: "power", Value: c.Power},
		{Name: "time", Value: c.Time},
		{Name: "energy", Value: c.Energy},
		{Name: "saving", Value: c.Saving},
		{Name: "slowdown", Value: c.Slowdown},
	}...)
}
