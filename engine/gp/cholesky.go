package gp

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"patina/engine/gp/internal/vec"
)

// A triangle holds the lower half of a square matrix: row i is at least i+1 long, and the rest of it is scratch.
//
// Gonum has Cholesky factors too. These are built on vec.Tile, which makes them several times faster, take half
// the memory, and can be interrupted.
type triangle [][]float64

var errNotPositive = errors.New("the matrix is not positive definite")

// blockRows is how many rows are worked on together, so that each row of a factor is fetched once for them all.
const blockRows = 48

func newTriangle(n int) triangle {
	t := make(triangle, n)
	for i := range t {
		t[i] = make([]float64, vec.Padded(i+1))
	}
	return t
}

func newRows(count, width int) [][]float64 {
	cells, rows := make([]float64, count*width), make([][]float64, count)
	for i := range rows {
		rows[i] = cells[i*width : (i+1)*width : (i+1)*width]
	}
	return rows
}

// factorize replaces a symmetric matrix A by the L for which A = L L'.
func (t triangle) factorize(ctx context.Context) error {
	const band = 4 * blockRows
	for from := 0; from < len(t); from += band {
		to := min(from+band, len(t))
		rows := t[from:to]
		if err := inParallel(ctx, len(rows), blockRows/2, func(lo, hi int) { t.substitute(rows[lo:hi], 0, from) }); err != nil {
			return err
		}
		for j := from; j < to; j += vec.TileCols {
			next := min(j+vec.TileCols, to)
			if !t.factorizeDiagonal(j, next) {
				return errNotPositive
			}
			t.substitute(t[next:to], j, next)
		}
	}
	return nil
}

// factorizeDiagonal finishes the rows from one index up to another, whose earlier columns are done.
func (t triangle) factorizeDiagonal(from, to int) bool {
	const lostInRounding = 1e-13
	for i := from; i < to; i++ {
		row := t[i]
		for j := from; j < i; j++ {
			row[j] = (row[j] - floats.Dot(row[:j], t[j][:j])) / t[j][j]
		}
		pivot := row[i] - floats.Dot(row[:i], row[:i])
		if !(pivot > lostInRounding*row[i]) {
			return false
		}
		row[i] = math.Sqrt(pivot)
	}
	return true
}

// solve replaces each row b by the z for which L z = b.
func (t triangle) solve(rows [][]float64) { t.substitute(rows, 0, len(t)) }

// substitute does the part of solve that finds the columns from a multiple of 4 up to another index.
func (t triangle) substitute(rows [][]float64, from, to int) {
	var known vec.Tile
	j := from
	for ; j+vec.TileCols <= to; j += vec.TileCols {
		block := t[j : j+vec.TileCols]
		l1, l2, l3 := block[1][j:j+2], block[2][j:j+3], block[3][j:j+4]
		over0, over1, over2, over3 := 1/block[0][j], 1/l1[1], 1/l2[2], 1/l3[3]
		for i := 0; i < len(rows); i += vec.TileRows {
			known.Dots(rows[i:], block, j)
			for r := range min(vec.TileRows, len(rows)-i) {
				z, sums := rows[i+r][j:j+4], &known[r]
				z0 := (z[0] - sums[0]) * over0
				z1 := (z[1] - sums[1] - z0*l1[0]) * over1
				z2 := (z[2] - sums[2] - z0*l2[0] - z1*l2[1]) * over2
				z[0], z[1], z[2], z[3] = z0, z1, z2, (z[3]-sums[3]-z0*l3[0]-z1*l3[1]-z2*l3[2])*over3
			}
		}
	}
	for ; j < to; j++ {
		for _, z := range rows {
			z[j] = (z[j] - floats.Dot(z[:j], t[j][:j])) / t[j][j]
		}
	}
}

// solveTransposed replaces each row b by the z for which L' z = b.
func (t triangle) solveTransposed(rows [][]float64) {
	for i := len(t) - 1; i >= 0; i-- {
		for _, z := range rows {
			z[i] /= t[i][i]
			floats.AddScaled(z[:i], -z[i], t[i][:i])
		}
	}
}

// logDeterminant is that of L L'.
func (t triangle) logDeterminant() float64 {
	sum := 0.0
	for i, row := range t {
		sum += 2 * math.Log(row[i])
	}
	return sum
}

// inverse returns the lower half of the inverse of L L'.
func (t triangle) inverse(ctx context.Context) (triangle, error) {
	n := len(t)
	width := vec.Padded(n)
	// Column i of the inverse of L is 0 above the diagonal, so both steps start there.
	columns := newRows(n, width)
	err := inParallel(ctx, n, blockRows, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			columns[i][i] = 1
		}
		triangle(tails(t[lo:], lo)).solve(tails(columns[lo:hi], lo))
	})
	if err != nil {
		return nil, err
	}
	inverse := newRows(n, width)
	return inverse, inParallel(ctx, n, blockRows, func(lo, hi int) {
		vec.AddProducts(inverse[lo:hi], tails(columns[lo:hi], lo), tails(columns[:hi], lo), width-lo)
	})
}

// tails returns the rows without their first columns.
func tails(rows [][]float64, skip int) [][]float64 {
	cut := make([][]float64, len(rows))
	for i, row := range rows {
		cut[i] = row[skip:]
	}
	return cut
}
