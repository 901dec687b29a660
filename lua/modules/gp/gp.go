// Package gp is the Lua module of Gaussian-process regression.
package gp

import (
	"errors"
	"fmt"

	"patina/engine/frame"
	"patina/engine/gp"
	"patina/lua/bind"
)

// wave starts the examples: it trains on a sampled sine.
const wave = `local rows = {}
for i = 1, 30 do
  rows[i] = { x = i / 5, y = math.sin(i / 5) }
end
local model = gp.train(frame.new(rows), { inputs = { "x" }, outputs = { "y" } })
`

var (
	frameKind = bind.Of[*frame.Frame]()
	names     = bind.Either(bind.String, bind.ListOf(bind.String))
	scales    = bind.Either(bind.Positive, bind.ListOf(bind.Positive))
)

// Module declares the global gp.
var Module = &bind.Module{
	Name:    "gp",
	Doc:     "Gaussian-process regression: smooth predictions with error bars, from a frame.",
	Example: wave + "local mean, std = model:predict{ x = 2.5 }\nprint(mean[1], std[1])",
	Functions: []bind.Function{{
		Name: "train",
		Doc: "Trains a Gaussian process on columns of a frame. All outputs share one kernel. " +
			"With `scale = false, optimize = false` it is the plain zero-mean process with the hyperparameters given.",
		Example: wave + "print(model)",
		Params:  []bind.Param{{Name: "data", Kind: frameKind, Doc: "The training rows, without missing values."}},
		Options: []bind.Param{
			{Name: "inputs", Kind: names, Doc: "The columns to predict from; by default all other columns of numbers."},
			{Name: "outputs", Kind: names, Required: true, Doc: "The columns to predict."},
			{Name: "kernel", Kind: bind.OneOf(gp.Kernels()...), Default: string(gp.Matern52), Doc: "How correlation falls with distance."},
			{Name: "length", Kind: scales, Doc: "The length scale: one that all inputs share, or one for each. By default each has its own, of 1."},
			{Name: "theta", Kind: scales, Doc: "For the cubic kernel, 1 over the distance at which correlation ends; 0.01 by default."},
			{Name: "variance", Kind: bind.Positive, Default: 1, Doc: "The variance of the signal."},
			{Name: "noise", Kind: bind.NonNegative, Default: 0.01, Doc: "The variance of the noise."},
			{
				Name: "scale", Kind: bind.Bool, Default: true,
				Doc: "Takes each column to mean 0 and standard deviation 1 first. The hyperparameters are then in those units.",
			},
			{
				Name: "optimize", Kind: bind.Bool, Default: true,
				Doc: "Chooses length, variance and noise by marginal likelihood. Those given are then only a place to start.",
			},
			{Name: "subset", Kind: bind.Count, Doc: "Trains on at most this many of the rows."},
			{Name: "inducing", Kind: bind.Count, Doc: "Uses all rows through this many inducing points, in time that grows with the rows and no faster."},
			{Name: "select", Kind: bind.OneOf("random", "farthest"), Default: "random", Doc: "How a subset and inducing points are chosen."},
			{Name: "seed", Kind: bind.Integer, Default: 1, Doc: "Decides the random choices."},
		},
		Returns: bind.Of[*gp.Model](),
		Run:     train,
	}},
	Classes: []bind.AnyClass{modelClass},
}

func train(c *bind.Call) (any, error) {
	config := gp.Config{
		Kernel: gp.Kernel(c.String("kernel")), Variance: c.Float("variance"), Noise: c.Float("noise"),
		Scale: c.Bool("scale"), Optimize: c.Bool("optimize"),
		Subset: c.Int("subset"), Inducing: c.Int("inducing"), Farthest: c.String("select") == "farthest", Seed: uint64(c.Int("seed")),
	}
	var err error
	if config.Lengths, err = lengths(c, config.Kernel); err != nil {
		return nil, err
	}
	var inputs []string
	if c.Has("inputs") {
		inputs = append([]string{}, c.Strings("inputs")...)
	}
	return gp.Train(c.Context(), bind.Get[*frame.Frame](c, "data"), inputs, c.Strings("outputs"), config)
}

func lengths(c *bind.Call, kernel gp.Kernel) ([]float64, error) {
	switch {
	case kernel == gp.Cubic && c.Has("length"):
		return nil, errors.New("the cubic kernel takes theta, which is 1 / length")
	case kernel != gp.Cubic && c.Has("theta"):
		return nil, fmt.Errorf("theta is for the cubic kernel; %s takes length", kernel)
	case kernel == gp.Cubic:
		return reciprocals(c.Floats("theta")), nil
	default:
		return c.Floats("length"), nil
	}
}

func reciprocals(values []float64) []float64 {
	var inverted []float64
	for _, v := range values {
		inverted = append(inverted, 1/v)
	}
	return inverted
}
