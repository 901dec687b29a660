package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Scaling takes each column to (value - Center) / Spread.
type Scaling struct {
	Center, Spread []float64
}

// Standard returns the scaling to mean 0 and (population) standard deviation 1. A constant column is only shifted.
func Standard(x *mat.Dense) Scaling {
	rows, cols := x.Dims()
	s := Scaling{Center: make([]float64, cols), Spread: make([]float64, cols)}
	// Summing differences from the first row makes the mean of a constant column exact, and so its deviation 0.
	first := x.RawRowView(0)
	for i := range rows {
		for j, v := range x.RawRowView(i) {
			s.Center[j] += v - first[j]
		}
	}
	for j := range cols {
		s.Center[j] = first[j] + s.Center[j]/float64(rows)
	}
	for i := range rows {
		for j, v := range x.RawRowView(i) {
			s.Spread[j] += (v - s.Center[j]) * (v - s.Center[j])
		}
	}
	for j := range cols {
		if s.Spread[j] = math.Sqrt(s.Spread[j] / float64(rows)); !usable(s.Spread[j]) {
			s.Spread[j] = 1
		}
	}
	return s
}

func unscaled(cols int) Scaling {
	return Scaling{Center: make([]float64, cols), Spread: slices.Repeat([]float64{1}, cols)}
}

// Apply sets dst to the scaled row, and returns it. The two may be the same slice.
func (s Scaling) Apply(dst, row []float64) []float64 {
	for j, v := range row {
		dst[j] = (v - s.Center[j]) / s.Spread[j]
	}
	return dst
}

// Valid reports whether the scaling suits that many columns. It is for checking one that was decoded.
func (s Scaling) Valid(cols int) bool {
	return len(s.Center) == cols && len(s.Spread) == cols && allFinite(s.Center) && allUsable(s.Spread)
}

func allFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}
