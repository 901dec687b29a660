package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"patina/engine/gp/internal/vec"
	"patina/engine/stats"
)

// choose picks up to count rows of x in the way that the config says.
func (m *Model) choose(ctx context.Context, x *mat.Dense, count int, config Config, purpose string) ([]int, error) {
	rows, cols := x.Dims()
	if config.Farthest {
		return farthestRows(ctx, m.place(x), cols, count)
	}
	return randomRows(rows, count, config.Seed, purpose), nil
}

func randomRows(rows, count int, seed uint64, purpose string) []int {
	stream := stats.NewStream(seed, purpose, 0)
	chosen := stream.Perm(rows)[:min(count, rows)]
	slices.Sort(chosen)
	return chosen
}

// farthestRows starts at the first point, and keeps adding the one that lies farthest from those chosen. It stops
// early if only repeats are left. Near ties go to the first row, so that rounding does not decide them.
func farthestRows(ctx context.Context, points vec.Points, dims, count int) ([]int, error) {
	const repeat, tie = 1e-10, 1e-9
	nearest := slices.Repeat([]float64{math.MaxFloat64}, points.Len()) // squared distance to the chosen
	distances, point := make([]float64, vec.Padded(points.Len())), make([]float64, dims)
	chosen := []int{0}
	for len(chosen) < count && ctx.Err() == nil {
		points.SquaredDistances(distances, points.Get(point, chosen[len(chosen)-1]))
		largest := 0.0
		for i, d := range distances[:len(nearest)] {
			if d < nearest[i] {
				nearest[i] = d
			}
			if nearest[i] > largest {
				largest = nearest[i]
			}
		}
		if largest < repeat {
			break
		}
		chosen = append(chosen, slices.IndexFunc(nearest, func(d float64) bool { return d >= largest*(1-tie) }))
	}
	return chosen, ctx.Err()
}
