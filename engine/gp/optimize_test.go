package gp

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestSlopesMatchFiniteDifferences(t *testing.T) {
	x, y := sample(5, 70, 3, 2, 0.2)
	for _, kernel := range Kernels() {
		for _, parameters := range [][]float64{{1.1, 1.5, 2, 0.5}, {1.2, -0.3}} {
			m := mustFit(t, x, y, Config{Kernel: Kernel(kernel), Variance: 1, Noise: 1, Scale: true})
			s := m.newSearch(x, y, len(parameters) == 2)
			cost := func(p []float64) float64 { s.try(t.Context(), p, false); return s.cost }
			want := fd.Gradient(nil, cost, parameters, &fd.Settings{Formula: fd.Central})
			s.try(t.Context(), parameters, true)
			if !floats.EqualApprox(s.slopes, want, 1e-6) || floats.Norm(want, 2) == 0 {
				t.Errorf("%s: got %g, want %g", kernel, s.slopes, want)
			}
		}
	}
}

func TestOptimizeFindsAPeakAndTheTruth(t *testing.T) {
	const noise = 0.1
	x, y := sample(6, 150, 3, 1, noise)
	for _, kernel := range []Kernel{Matern52, Matern32, RBF} {
		best := mustFit(t, x, y, Config{Kernel: kernel, Variance: 50, Noise: 9, Optimize: true})
		near(t, "noise", math.Sqrt(best.noise), noise, 0.02)
		if best.lengths[2] < 10*best.lengths[0] {
			t.Errorf("%s: the third input means nothing, but the lengths are %g", kernel, best.lengths)
		}
		found := append(best.Lengths(), best.variance, best.noise)
		for i := range 2 * len(found) {
			p := slices.Clone(found)
			p[i/2] *= []float64{0.8, 1.25}[i%2]
			other := mustFit(t, x, y, Config{Kernel: kernel, Lengths: p[:3], Variance: p[3], Noise: p[4]})
			if other.logLikelihood[0] > best.logLikelihood[0]+0.02 {
				t.Errorf("%s: %g gives %g, and %g only %g", kernel, p, other.logLikelihood, found, best.logLikelihood)
			}
		}
	}
}

func TestOptimizeDoesNotTakeAFastWaveForNoise(t *testing.T) {
	x, y := mat.NewDense(120, 1, nil), mat.NewDense(120, 1, nil)
	for i := range 120 {
		x.Set(i, 0, float64(i))
		y.Set(i, 0, math.Sin(0.7*float64(i)))
	}
	m := mustFit(t, x, y, Config{Kernel: RBF, Variance: 1, Noise: 1, Scale: true, Optimize: true})
	mean, _ := mustPredict(t, m, mat.NewDense(1, 1, []float64{50.5}))
	near(t, "mean", mean.At(0, 0), math.Sin(0.7*50.5), 1e-3)
}
