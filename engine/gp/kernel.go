package gp

import (
	"math"
	"slices"

	"patina/engine/gp/internal/vec"
)

// A Kernel is the way in which correlation falls with distance.
type Kernel string

// The kernels. Cubic is the product kernel of the thermal paper; its length is the distance at which it reaches 0.
const (
	Matern52 Kernel = "matern52"
	Matern32 Kernel = "matern32"
	RBF      Kernel = "rbf"
	Cubic    Kernel = "cubic"
)

// Kernels lists the kernels' names, the usual choice first.
func Kernels() []string {
	return []string{string(Matern52), string(Matern32), string(RBF), string(Cubic)}
}

func (k Kernel) valid() bool { return slices.Contains(Kernels(), string(k)) }

// gain is the constant in the kernel's formula. Points are multiplied by it once, so the inner loops need not.
func (k Kernel) gain() float64 {
	switch k {
	case Matern52:
		return math.Sqrt(5)
	case Matern32:
		return math.Sqrt(3)
	case RBF:
		return math.Sqrt(0.5)
	default:
		return 1
	}
}

// correlate sets dst, whose length is a multiple of vec.Lanes, to the correlations of x with the first points.
func (k Kernel) correlate(dst, x []float64, points vec.Points) {
	if k == Cubic {
		points.Cubic(dst, x)
		return
	}
	points.SquaredDistances(dst, x)
	switch k {
	case Matern52:
		vec.Matern(dst, 1.0/3)
	case Matern32:
		vec.Matern(dst, 0)
	default:
		vec.Gaussian(dst)
	}
}

// addSlopes adds, to each slopes[i], weight times the derivative by log length i of the correlation of a and b.
func (k Kernel) addSlopes(slopes, a, b []float64, weight float64) {
	if k == Cubic {
		addCubicSlopes(slopes, a, b, weight)
		return
	}
	squared := 0.0
	for i := range a {
		squared += (a[i] - b[i]) * (a[i] - b[i])
	}
	switch q := math.Sqrt(squared); k {
	case Matern52:
		weight *= (1 + q) / 3 * math.Exp(-q)
	case Matern32:
		weight *= math.Exp(-q)
	default:
		weight *= 2 * math.Exp(-squared)
	}
	for i := range a {
		slopes[i] += weight * (a[i] - b[i]) * (a[i] - b[i])
	}
}

// A factor of the cubic kernel is (1-u)²(1+2u), and its derivative by log length is 6u²(1-u).
func addCubicSlopes(slopes, a, b []float64, weight float64) {
	for i := range a {
		u := math.Abs(a[i] - b[i])
		if u >= 1 {
			return
		}
		weight *= (1 - u) * (1 - u) * (1 + 2*u)
	}
	for i := range a {
		u := math.Abs(a[i] - b[i])
		slopes[i] += weight * 6 * u * u / ((1 - u) * (1 + 2*u))
	}
}
