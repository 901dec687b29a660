package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// On a processor without AVX2 these tests hold the plain loops to themselves; package gp then has the outside oracles.

func normals(random *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return values
}

// sameAsPlain runs both forms on copies of input, between guards that neither may touch.
func sameAsPlain(t *testing.T, name string, input []float64, tolerance func(want float64) float64, fast, plain func([]float64)) {
	t.Helper()
	guard := slices.Repeat([]float64{-7}, Lanes)
	got, want := slices.Concat(guard, input, guard), slices.Concat(guard, input, guard)
	fast(got[Lanes : Lanes+len(input)])
	plain(want[Lanes : Lanes+len(input)])
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance(math.Abs(want[i]))) {
			t.Fatalf("%s, value %d of %d: got %g, want %g", name, i-Lanes, len(input), got[i], want[i])
		}
	}
}

func relative(want float64) float64 { return 2e-15 * want }
func absolute(float64) float64      { return 2e-15 }

func TestDistancesMatchPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, dims := range []int{1, 2, 7, 46} {
		for _, count := range []int{1, 16, 17, 100} {
			points := NewPoints(count, dims)
			for i := range count {
				points.Set(i, normals(random, dims))
			}
			x, input := points.Get(make([]float64, dims), count-1), normals(random, Padded(count))
			x[0] += 0.3
			sameAsPlain(t, "squared distance", input, relative,
				func(v []float64) { points.SquaredDistances(v, x) },
				func(v []float64) { plainSquaredDistances(v, x, points.panels) })
			sameAsPlain(t, "cubic", input, absolute,
				func(v []float64) { points.Cubic(v, x) },
				func(v []float64) { plainCubic(v, x, points.panels) })
		}
	}
}

func TestExponentialsMatchPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	input := normals(random, 4096)
	for i := range input {
		input[i] = math.Exp(5 * input[i])
	}
	copy(input, []float64{0, 5e-324, 99.999, cutoff, cutoff * cutoff, 710, 745 * 745, 1e300, math.Inf(1)})
	sameAsPlain(t, "Gaussian", input, relative, Gaussian, plainGaussian)
	for _, square := range []float64{0, 1.0 / 3} {
		sameAsPlain(t, "Matern", input, relative,
			func(v []float64) { Matern(v, square) },
			func(v []float64) { plainMatern(v, square) })
	}
}

func TestProductsOfEveryShape(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	matrix := func(rows, cols int) (m [][]float64) {
		for range rows {
			m = append(m, normals(random, cols))
		}
		return m
	}
	for shape := range 7 * 9 * 4 {
		rows, cols, k := 1+shape%7, 1+shape/7%9, 4*(shape/63)
		a, b, want := matrix(rows, k+1), matrix(cols, k+1), matrix(rows, cols)
		got := make([][]float64, rows)
		for i := range got {
			got[i] = slices.Clone(want[i])
		}
		AddProducts(got, a, b, k)
		for i := range a {
			for j := range b {
				var plain Tile
				plainDots(&plain, a[i:], b[j:], k)
				sum := 0.0
				for at := range k {
					sum += a[i][at] * b[j][at]
				}
				if math.Abs(got[i][j]-want[i][j]-sum) > 1e-13 || math.Abs(plain[0][0]-sum) > 1e-13 {
					t.Fatalf("%d×%d×%d at %d,%d: added %g, plain %g, want %g", rows, cols, k, i, j, got[i][j]-want[i][j], plain[0][0], sum)
				}
			}
		}
	}
}
