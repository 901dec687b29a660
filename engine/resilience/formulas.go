// Package resilience is the mathematics of failures: the resilience index of Simon and Dorband, Daly's model of
// checkpoints, the choice of replicas, and failure laws with their fit to a log.
//
// Times are in seconds. The formulas expect a positive mean time to failure (MTTF) and no negative argument.
package resilience

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Index returns the resilience index of a task: how many times its run time fits in its MTTF.
func Index(mttf, runtime float64) float64 { return mttf / runtime }

// HalfLifeSurvival returns the paper's chance that a task of some index survives. It reads the MTTF as a half-life,
// which is optimistic: decisions should use a Law's Survival.
func HalfLifeSurvival(index float64) float64 { return math.Exp2(-1 / index) }

// ExpectedFailures returns how many of n tasks fail, again reading the MTTF as a half-life.
func ExpectedFailures(n, mttf, runtime float64) float64 {
	return n * -math.Expm1(-math.Ln2*runtime/mttf)
}

// Poisson returns the chance of exactly x failures where mu are expected.
func Poisson(mu float64, x int) float64 {
	const large = 1000
	switch n := float64(x); {
	case x == 0:
		return math.Exp(-mu)
	case mu == 0:
		return 0
	case x < large:
		return distuv.Poisson{Lambda: mu}.Prob(n)
	default:
		// With Stirling's series the three huge terms of the logarithm cancel on paper, not in floating point.
		excess := (mu - n) / n
		return math.Exp(n*(math.Log1p(excess)-excess)-1/(12*n)+1/(360*n*n*n)) / math.Sqrt(2*math.Pi*n)
	}
}

// ParallelMTTF returns the mean time until the last of n copies fails.
func ParallelMTTF(mttf float64, n int) float64 {
	const large, eulerGamma = 1000, 0.57721566490153286
	if x := float64(n); n >= large {
		return mttf * (math.Log(x) + eulerGamma + 1/(2*x) - 1/(12*x*x))
	}
	harmonic := 0.0
	for k := n; k > 0; k-- {
		harmonic += 1 / float64(k)
	}
	return mttf * harmonic
}

// SeriesMTTF returns the MTTF of a job that needs all of its n nodes to stay up.
func SeriesMTTF(mttf float64, n int) float64 { return mttf / float64(n) }

// Replicas returns the fewest copies, at least 1, of which one survives with the target chance, when each does with
// the chance survival. It is an error if no count below 2^53 is enough.
func Replicas(survival, target float64) (int, error) {
	const rounding = 1e-9 // so that two copies of 0.99 reach 0.9999
	switch {
	case !(survival >= 0 && survival <= 1 && target >= 0 && target <= 1):
		return 0, fmt.Errorf("survival and target are chances, from 0 to 1, not %g and %g", survival, target)
	case survival >= target:
		return 1, nil
	case target == 1:
		return 0, errors.New("no number of copies makes survival certain: choose a target below 1")
	}
	copies := math.Ceil(math.Log1p(-target)/math.Log1p(-survival) - rounding)
	if !(copies >= 0 && copies < 1<<53) {
		return 0, fmt.Errorf("no number of copies reaches the target %g when each has a survival of %g", target, survival)
	}
	return max(int(copies), 1), nil
}
