package gp

import (
	"errors"
	"fmt"
	"slices"

	"patina/engine/suggest"
	"patina/engine/units"
)

// maxExactRows is the limit on the rows of an exact process, and on inducing points.
const maxExactRows = 10_000

// Largest bounds the size of data and of hyperparameters, so that no square or quotient overflows.
const Largest = 1e100

// Config says how to train a process.
type Config struct {
	Kernel   Kernel
	Lengths  []float64 // one for all inputs, or one for each; none means 1 each, or the paper's 100 for Cubic
	Variance float64   // of the signal; positive
	Noise    float64   // variance of the noise; 0 or more

	// Scale takes inputs and outputs to mean 0 and standard deviation 1. The hyperparameters are then in those units.
	Scale bool
	// Optimize looks for the hyperparameters of greatest marginal likelihood; the given ones are one of its starts.
	// A single length stays shared by all inputs.
	Optimize bool

	Subset   int  // train on at most this many rows; 0 means all
	Inducing int  // summarise the rows by this many of them; 0 means an exact process
	Farthest bool // choose both sets far apart, and not at random
	Seed     uint64
}

func (c Config) check(rows, inputs int) error {
	switch {
	case !c.Kernel.valid():
		return suggest.Unknown("kernel", string(c.Kernel), Kernels())
	case len(c.Lengths) > 1 && len(c.Lengths) != inputs:
		return fmt.Errorf("there are %d lengths for %s: give one for all, or one for each", len(c.Lengths), units.Plural(inputs, "input"))
	case !allUsable(c.Lengths):
		return fmt.Errorf("each length and theta must lie between 1e-100 and 1e100; the lengths are %g", c.Lengths)
	case !usable(c.Variance):
		return fmt.Errorf("variance must lie between 1e-100 and 1e100, not %g", c.Variance)
	case !(c.Noise >= 0 && c.Noise <= Largest):
		return fmt.Errorf("noise must lie between 0 and 1e100, not %g", c.Noise)
	case c.Subset < 0 || c.Inducing < 0:
		return fmt.Errorf("subset and inducing cannot be negative, as in %d and %d", c.Subset, c.Inducing)
	case c.Inducing > 0 && c.Noise == 0 && !c.Optimize:
		return errors.New("inducing points need a noise above 0")
	}
	if c.Subset > 0 {
		rows = min(rows, c.Subset)
	}
	if c.Inducing == 0 && rows > maxExactRows {
		return fmt.Errorf("an exact Gaussian process is limited to %s rows, and this has %s: set inducing or subset, say to 500",
			units.Count(maxExactRows), units.Count(rows))
	}
	if min(c.Inducing, rows) > maxExactRows {
		return fmt.Errorf("inducing is limited to %s points, not %s", units.Count(maxExactRows), units.Count(c.Inducing))
	}
	return nil
}

func usable(v float64) bool { return v >= 1/Largest && v <= Largest }

func allUsable(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !usable(v) })
}

// lengthsFor gives one length for each input.
func (c Config) lengthsFor(inputs int) []float64 {
	switch {
	case len(c.Lengths) == inputs:
		return slices.Clone(c.Lengths)
	case len(c.Lengths) == 1:
		return slices.Repeat(c.Lengths, inputs)
	case c.Kernel == Cubic:
		return slices.Repeat([]float64{100}, inputs)
	default:
		return slices.Repeat([]float64{1}, inputs)
	}
}
