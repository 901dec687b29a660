// Package resilience is the Lua module of failures, checkpoints and replicas.
package resilience

import (
	"slices"

	"patina/engine/resilience"
	"patina/lua/bind"
)

// Module declares the global resilience.
var Module = &bind.Module{
	Name:      "resilience",
	Doc:       "The mathematics of failures: laws and their fit to a log, the resilience index, checkpoints and replicas.",
	Example:   `print(resilience.checkpoint_interval("5m", resilience.series_mttf("5y", 4096)))`,
	Functions: slices.Concat(formulas, checkpoints, plans, laws),
	Classes:   []bind.AnyClass{lawClass},
}

var (
	mttf    = bind.Param{Name: "mttf", Kind: bind.PositiveDuration, Required: true, Doc: "The mean time to failure."}
	runtime = bind.Param{Name: "runtime", Kind: bind.Duration, Required: true, Doc: "The run time when nothing fails."}
)

func formula(name, doc, arguments string, value func(*bind.Call) float64, params ...bind.Param) bind.Function {
	return bind.Function{
		Name: name, Doc: doc, Example: "print(resilience." + name + "(" + arguments + "))", Params: params, Returns: bind.Number,
		Run: func(c *bind.Call) (any, error) { return value(c), nil },
	}
}

var formulas = []bind.Function{
	formula("index", "Gives the resilience index of a task: its MTTF over its run time.", `"4h", "2h"`,
		func(c *bind.Call) float64 { return resilience.Index(c.Float("mttf"), c.Float("runtime")) }, mttf, runtime),
	formula("half_life_survival",
		"Gives the paper's chance of survival, 2^(-1/index). It reads the MTTF as a half-life, which is optimistic: decide by a law's `survival`.", "2",
		func(c *bind.Call) float64 { return resilience.HalfLifeSurvival(c.Float("index")) },
		bind.Param{Name: "index", Kind: bind.Numeric("a number, 0 or more", func(x float64) bool { return x >= 0 }), Doc: "A resilience index."}),
	formula("expected_failures", "Gives how many of n tasks fail by the paper's half-life: n (1 - 2^(-runtime/mttf)).", `100, "1d", "6h"`,
		func(c *bind.Call) float64 {
			return resilience.ExpectedFailures(c.Float("n"), c.Float("mttf"), c.Float("runtime"))
		},
		bind.Param{Name: "n", Kind: bind.NonNegative, Doc: "The number of tasks."}, mttf, runtime),
	formula("poisson", "Gives the chance of exactly x failures where mu are expected.", "2, 3",
		func(c *bind.Call) float64 { return resilience.Poisson(c.Float("mu"), c.Int("x")) },
		bind.Param{Name: "mu", Kind: bind.NonNegative, Doc: "The expected number."},
		bind.Param{Name: "x", Kind: bind.Natural, Doc: "The number in question."}),
	formula("parallel_mttf", "Gives the mean time until the last of n copies fails.", `"12h", 3`,
		func(c *bind.Call) float64 { return resilience.ParallelMTTF(c.Float("mttf"), c.Int("n")) },
		mttf, bind.Param{Name: "n", Kind: bind.Count, Doc: "The number of copies."}),
	formula("series_mttf", "Gives the MTTF of a job that needs all of its n nodes to stay up.", `"5y", 4096`,
		func(c *bind.Call) float64 { return resilience.SeriesMTTF(c.Float("mttf"), c.Int("n")) },
		mttf, bind.Param{Name: "n", Kind: bind.Count, Doc: "The number of nodes."}),
	{
		Name:    "replicas",
		Doc:     "Gives the fewest copies of a task of which one survives with the target chance.",
		Example: "print(resilience.replicas(0.8, 0.999))",
		Params: []bind.Param{
			{Name: "survival", Kind: bind.Share, Doc: "The chance that one copy survives."},
			{Name: "target", Kind: bind.Share, Doc: "The chance that is wanted."},
		},
		Returns: bind.Count,
		Run:     func(c *bind.Call) (any, error) { return resilience.Replicas(c.Float("survival"), c.Float("target")) },
	},
}
