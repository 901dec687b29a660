// Package stats is the Lua module stats: intervals, comparisons, Pareto fronts and random streams.
package stats

import (
	"errors"
	"math"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/frame"
	"patina/engine/stats"
	"patina/lua/bind"
)

// Module declares the module.
var Module = &bind.Module{
	Name:      "stats",
	Doc:       "Confidence intervals, paired comparisons, Pareto fronts and seeded random streams.",
	Example:   runs + `print(stats.compare(runs, { by = "rule", baseline = "fcfs", pair = "batch", metric = "wait" }))`,
	Functions: []bind.Function{compare, interval, pareto, random},
	Classes:   []bind.AnyClass{randomClass},
}

// runs starts the examples.
const runs = `local runs = frame.new{
  rule = { "fcfs", "fcfs", "fcfs", "easy", "easy", "easy" },
  batch = { 1, 2, 3, 1, 2, 3 },
  wait = { 5400, 7100, 6300, 1200, 2300, 1900 },
}
`

var (
	aFrame    = bind.Of[*frame.Frame]()
	someNames = bind.Either(bind.String, bind.ListOf(bind.String))
	level     = bind.Param{
		Name: "level", Kind: bind.Numeric("a share between 0 and 1, such as 0.95", func(x float64) bool { return x > 0 && x < 1 }),
		Default: stats.DefaultLevel, Doc: "The confidence: the share of such intervals that hold the true value.",
	}
)

var compare = bind.Function{
	Name: "compare",
	Doc: "Sets each value of a column against a baseline, with confidence intervals. The result has a row for each " +
		"value of within, compared value of by, and metric, with metric, estimate, low, high and n. " +
		"A row without a partner brings a warning, as do partners that differ in `completed`.",
	Example: runs + `print(stats.compare(runs, { by = "rule", baseline = "fcfs", pair = "batch", metric = "wait", relative = true }))`,
	Params:  []bind.Param{{Name: "results", Kind: aFrame, Doc: "A row for each run, as from sweep.run."}},
	Options: []bind.Param{
		{Name: "by", Kind: bind.String, Required: true, Doc: "The column whose values are compared."},
		{Name: "baseline", Kind: bind.Either(bind.Number, bind.String, bind.Bool, named), Required: true, Doc: "The value to compare with."},
		{Name: "metric", Kind: someNames, Required: true, Doc: "The columns to compare."},
		{
			Name: "pair", Kind: someNames,
			Doc: "Columns, such as batch or seed, in which a run agrees with its partner. Without them runs count as independent.",
		},
		{Name: "within", Kind: someNames, Doc: "Columns whose values are each compared apart."},
		{Name: "relative", Kind: bind.Bool, Default: false, Doc: "Whether to give the ratio of the means less 1, not their difference."},
		level,
	},
	Returns: aFrame,
	Run: func(c *bind.Call) (any, error) {
		return stats.Compare(c.Context(), bind.Get[*frame.Frame](c, "results"), stats.Comparison{
			By: c.String("by"), Baseline: c.Value("baseline"), Pair: c.Strings("pair"), Within: c.Strings("within"),
			Metrics: c.Strings("metric"), Relative: c.Bool("relative"), Level: c.Float("level"),
		})
	},
}

// named takes a table, such as a named policy, for the name that a sweep shows it by.
var named = &bind.Kind{Type: "table", Wants: "a table with a name", Convert: func(_ *lua.LState, v lua.LValue) (any, error) {
	if table, ok := v.(*lua.LTable); ok {
		if name, ok := table.RawGetString("name").(lua.LString); ok {
			return string(name), nil
		}
	}
	return nil, bind.ErrMismatch
}}

var interval = bind.Function{
	Name: "interval",
	Doc: "Gives a confidence interval for a mean or a median. For numbers it is a table with estimate, low, high and " +
		"n; for a frame, a frame with a row of those for each group and metric. With too few values low and high are nil.",
	Example: runs + "print(stats.interval{ 12, 15, 11, 14 }.low)\n" + `print(stats.interval(runs, { by = "rule", metric = "wait" }))`,
	Params: []bind.Param{{
		Name: "values", Kind: bind.Either(bind.ListOf(bind.Number), bind.Of[*frame.Column](), aFrame),
		Doc: "A list, a column or a frame.",
	}},
	Options: []bind.Param{
		{Name: "metric", Kind: someNames, Doc: "The columns of a frame to estimate."},
		{Name: "by", Kind: someNames, Doc: "The columns that part a frame into groups."},
		{
			Name: "of", Kind: bind.OneOf("mean", "median"), Default: "mean",
			Doc: "What to estimate: the mean by Student's t, or the median by ranks, which assumes no distribution.",
		},
		level,
	},
	Returns: bind.Either(bind.Record(
		bind.Param{Name: "estimate", Kind: bind.Number, Doc: "The mean or median."},
		bind.Param{Name: "low", Kind: bind.Number, Doc: "The lower bound."},
		bind.Param{Name: "high", Kind: bind.Number, Doc: "The upper bound."},
		bind.Param{Name: "n", Kind: bind.Natural, Doc: "How many values there are."},
	), aFrame),
	Run: func(c *bind.Call) (any, error) { return c.Await(func() (any, error) { return runInterval(c) }) },
}

func runInterval(c *bind.Call) (any, error) {
	estimator := stats.Mean
	if c.String("of") == "median" {
		estimator = stats.Median
	}
	f, isFrame := c.Value("values").(*frame.Frame)
	switch {
	case isFrame && !c.Has("metric"):
		return nil, errors.New(`say which column of the frame to estimate, as in { metric = "wait" }`)
	case isFrame:
		return stats.Intervals(c.Context(), f, c.Strings("by"), c.Strings("metric"), estimator, c.Float("level"))
	case c.Has("metric") || c.Has("by"):
		return nil, errors.New("metric and by name columns, so they need a frame")
	}
	values, err := numbers(c)
	i := estimator(values, c.Float("level"))
	return bind.Ordered{
		{Name: "estimate", Value: orNil(i.Estimate)},
		{Name: "low", Value: orNil(i.Low)},
		{Name: "high", Value: orNil(i.High)},
		{Name: "n", Value: i.N},
	}, err
}

func numbers(c *bind.Call) ([]float64, error) {
	if column, ok := c.Value("values").(*frame.Column); ok {
		numeric, err := column.Numeric()
		return numeric.Floats(), err
	}
	return c.Floats("values"), nil
}

func orNil(x float64) any {
	if math.IsNaN(x) {
		return nil
	}
	return x
}

var pareto = bind.Function{
	Name: "pareto",
	Doc: "Keeps the rows on the Pareto front. Those are the rows that no other matches in every objective and beats in " +
		"one. A row with a missing objective is not on it.",
	Example: `local caps = frame.new{ cap = { 100, 150, 200 }, time = { 54, 34, 35 }, energy = { 4100, 4600, 6100 } }
print(stats.pareto(caps, { minimize = { "time", "energy" } }))`,
	Params: []bind.Param{{Name: "results", Kind: aFrame, Doc: "A row for each alternative."}},
	Options: []bind.Param{
		{Name: "minimize", Kind: someNames, Doc: "The columns in which less is better."},
		{Name: "maximize", Kind: someNames, Doc: "The columns in which more is better."},
		{Name: "mark", Kind: bind.String, Doc: "Keeps all rows instead, and adds a column of this name that is true on the front."},
	},
	Returns: aFrame,
	Run: func(c *bind.Call) (any, error) {
		f := bind.Get[*frame.Frame](c, "results")
		onFront, err := stats.Pareto(c.Context(), f, c.Strings("minimize"), c.Strings("maximize"))
		switch {
		case err != nil:
			return nil, err
		case c.Has("mark"):
			return f.With(frame.Bools(c.String("mark"), onFront))
		}
		return f.Filter(func(row int) bool { return onFront[row] }), nil
	},
}
