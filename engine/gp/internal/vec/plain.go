package vec

import "math"

// These define what the assembly computes, and serve the processors that it does not.

func plainSquaredDistances(dst, x, panels []float64) {
	clear(dst)
	for ; len(dst) > 0; dst = dst[Lanes:] {
		for _, coordinate := range x {
			for lane, p := range panels[:Lanes] {
				dst[lane] += (coordinate - p) * (coordinate - p)
			}
			panels = panels[Lanes:]
		}
	}
}

func plainCubic(dst, x, panels []float64) {
	for i := range dst {
		dst[i] = 1
	}
	for ; len(dst) > 0; dst = dst[Lanes:] {
		for _, coordinate := range x {
			for lane, p := range panels[:Lanes] {
				u := min(1, math.Abs(coordinate-p))
				dst[lane] *= 1 + u*u*(2*u-3)
			}
			panels = panels[Lanes:]
		}
	}
}

func plainGaussian(values []float64) {
	for i, v := range values {
		values[i] = 0
		if v < cutoff {
			values[i] = math.Exp(-v)
		}
	}
}

func plainMatern(values []float64, square float64) {
	for i, v := range values {
		values[i] = 0
		if q := math.Sqrt(v); q < cutoff {
			values[i] = (1 + q*(1+square*q)) * math.Exp(-q)
		}
	}
}

func plainDots(t *Tile, a, b [][]float64, k int) {
	last := len(b) - 1
	b0, b1, b2, b3 := b[0][:k], b[min(1, last)][:k], b[min(2, last)][:k], b[min(3, last)][:k]
	for i := range min(TileRows, len(a)) {
		var s0, s1, s2, s3 float64
		for at, v := range a[i][:k] {
			s0 += v * b0[at]
			s1 += v * b1[at]
			s2 += v * b2[at]
			s3 += v * b3[at]
		}
		t[i] = [TileCols]float64{s0, s1, s2, s3}
	}
}
