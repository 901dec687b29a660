package stats

import (
	"context"
	"errors"
	"math"
	"slices"

	"patina/engine/frame"
)

// Pareto reports for each row whether it is on the front: whether no other row is as good in every objective and
// better in one. A row with a missing objective is not.
func Pareto(ctx context.Context, f *frame.Frame, minimize, maximize []string) ([]bool, error) {
	objectives, err := numericColumns(f, slices.Concat(minimize, maximize))
	if err != nil {
		return nil, err
	}
	if len(objectives) == 0 {
		return nil, errors.New("name the objectives in minimize, maximize or both")
	}
	var rows []int
	costs := make([][]float64, f.Len())
	for row := range costs {
		costs[row] = make([]float64, len(objectives))
		for i, objective := range objectives {
			if costs[row][i] = objective.Float(row); i >= len(minimize) {
				costs[row][i] *= -1
			}
		}
		if !slices.ContainsFunc(costs[row], math.IsNaN) {
			rows = append(rows, row)
		}
	}
	// In this order a row can be beaten only by an earlier one, and then also by one on the front.
	slices.SortFunc(rows, func(a, b int) int { return slices.Compare(costs[a], costs[b]) })
	onFront := make([]bool, f.Len())
	var front [][]float64
	for _, row := range rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(objectives) <= 2 && len(front) > 1 {
			front = front[len(front)-1:] // the latest is the best in the second objective
		}
		if !slices.ContainsFunc(front, func(other []float64) bool { return dominates(other, costs[row]) }) {
			front, onFront[row] = append(front, costs[row]), true
		}
	}
	return onFront, nil
}

func dominates(a, b []float64) bool {
	better := false
	for i := range a {
		if a[i] > b[i] {
			return false
		}
		better = better || a[i] < b[i]
	}
	return better
}
