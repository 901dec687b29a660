//go:build !noasm

package vec

import "golang.org/x/sys/cpu"

func hasAVX2() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

func squaredDistances(dst, x, panels []float64) {
	if hasAVX2() {
		avx2SquaredDistances(dst, x, panels)
	} else {
		plainSquaredDistances(dst, x, panels)
	}
}

func cubic(dst, x, panels []float64) {
	if hasAVX2() {
		avx2Cubic(dst, x, panels)
	} else {
		plainCubic(dst, x, panels)
	}
}

func gaussian(values []float64) {
	if hasAVX2() {
		avx2Gaussian(values)
	} else {
		plainGaussian(values)
	}
}

func matern(values []float64, square float64) {
	if hasAVX2() {
		avx2Matern(values, square)
	} else {
		plainMatern(values, square)
	}
}

func dots(t *Tile, a, b [][]float64, k int) {
	if !hasAVX2() {
		plainDots(t, a, b, k)
		return
	}
	row := func(rows [][]float64, i int) *float64 { return &rows[min(i, len(rows)-1)][:k][0] }
	if len(a) == 1 {
		avx2DotsOfOne(t, row(a, 0), row(b, 0), row(b, 1), row(b, 2), row(b, 3), k)
		return
	}
	avx2Dots(t, row(a, 0), row(a, 1), row(a, 2), row(b, 0), row(b, 1), row(b, 2), row(b, 3), k)
}

//go:noescape
func avx2SquaredDistances(dst, x, panels []float64)

//go:noescape
func avx2Cubic(dst, x, panels []float64)

//go:noescape
func avx2Gaussian(values []float64)

//go:noescape
func avx2Matern(values []float64, square float64)

//go:noescape
func avx2Dots(t *Tile, a0, a1, a2, b0, b1, b2, b3 *float64, k int)

//go:noescape
func avx2DotsOfOne(t *Tile, a, b0, b1, b2, b3 *float64, k int)
