package gp

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"patina/engine/gp/internal/vec"
	"patina/engine/report"
)

// jitter keeps the inducing points' correlations positive definite when points repeat.
const jitter = 1e-6

// fitInducing trains the projected process (Rasmussen and Williams, section 8.3.4). With L the factor of the inducing
// points' correlations and V = L⁻¹ C(inducing, rows), the weights are L'⁻¹ (V V' + ratio I)⁻¹ V y.
func (m *Model) fitInducing(ctx context.Context, x, y *mat.Dense, config Config) error {
	chosen, err := m.choose(ctx, x, config.Inducing, config, "gp inducing")
	if err != nil {
		return err
	}
	m.points = m.place(takeRows(x, chosen))
	if err := m.factorize(ctx, jitter); errors.Is(err, errNotPositive) {
		return errors.New("the cubic kernel is indefinite on the inducing points: " + cubicRemedy)
	} else if err != nil {
		return err
	}
	sums, err := m.project(ctx, x, y)
	if err != nil {
		return err
	}
	count := len(chosen)
	m.posterior = sums[:count]
	for i, row := range m.posterior {
		row[i] += m.ratio()
	}
	if err := m.posterior.factorize(ctx); errors.Is(err, errNotPositive) {
		return m.singular()
	} else if err != nil {
		return err
	}

	m.weights = newRows(len(sums)-count, vec.Padded(count))
	for o, weights := range m.weights {
		copy(weights, sums[count+o][:count])
	}
	m.posterior.solve(m.weights)
	misfits := make([]float64, len(m.weights))
	for o, explained := range m.weights {
		misfits[o] = (sums[count+o][count+o] - floats.Dot(explained, explained)) / m.ratio()
	}
	m.setLikelihood(misfits, m.posterior.logDeterminant()+float64(m.rows-count)*math.Log(m.ratio()))
	m.posterior.solveTransposed(m.weights)
	m.factor.solveTransposed(m.weights)
	return nil
}

// project returns S S', where S is V with the outputs below it: that holds V V', V y and y'y. It takes the rows a
// chunk at a time, so V is never whole in memory.
func (m *Model) project(ctx context.Context, x, y *mat.Dense) (triangle, error) {
	const chunk = 21 * blockRows
	count := m.points.Len()
	_, outputs := y.Dims()
	stacked, sums := newRows(count+outputs, chunk), newTriangle(count+outputs)
	correlations := newRows(chunk, vec.Padded(count))
	progress := report.Start(ctx, "training", m.rows)
	defer progress.Done()

	for from := 0; from < m.rows; from += chunk {
		size := min(chunk, m.rows-from)
		for _, row := range stacked {
			clear(row[size:])
		}
		err := inParallel(ctx, size, blockRows, func(lo, hi int) {
			block, point := correlations[lo:hi], make([]float64, len(m.lengths))
			for i, row := range block {
				m.kernel.correlate(row, m.toPoint.Apply(point, x.RawRowView(from+lo+i)), m.points)
			}
			m.factor.solve(block)
			for j, row := range stacked[:count] {
				for i := range block {
					row[lo+i] = block[i][j]
				}
			}
			for o, row := range stacked[count:] {
				for i := lo; i < hi; i++ {
					row[i] = (y.At(from+i, o) - m.out.Center[o]) / m.out.Spread[o]
				}
			}
		})
		if err == nil {
			// Pieces of this size stay within the padding of a triangle's rows.
			err = inParallel(ctx, len(stacked), vec.Lanes, func(lo, hi int) {
				vec.AddProducts(sums[lo:hi], stacked[lo:hi], stacked[:hi], vec.Padded(size))
			})
		}
		if err != nil {
			return nil, err
		}
		progress.Add(size)
	}
	return sums, nil
}
