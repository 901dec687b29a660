package gp

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"patina/engine/gp/internal/vec"
	"patina/engine/report"
)

// A Predictor predicts one row at a time, and allocates nothing while it does. It serves one goroutine.
type Predictor struct {
	model        *Model
	point        []float64
	correlations [][]float64 // of each row in hand with the model's points
	means        [][]float64
}

// NewPredictor returns a predictor with its own scratch space.
func (m *Model) NewPredictor() *Predictor { return m.newPredictor(1) }

func (m *Model) newPredictor(rows int) *Predictor {
	return &Predictor{
		model:        m,
		point:        make([]float64, len(m.lengths)),
		correlations: newRows(rows, vec.Padded(m.points.Len())),
		means:        newRows(rows, len(m.weights)),
	}
}

// Predict sets mean, and std unless that is nil, for each output at x. The standard deviation is that of the signal,
// without the noise. Only a model that HasStd gives one.
func (p *Predictor) Predict(mean, std, x []float64) {
	p.load(0, x)
	p.findMeans(1)
	copy(mean, p.means[0])
	if std != nil {
		p.findStds(1, func(int) []float64 { return std })
	}
}

func (p *Predictor) load(row int, x []float64) {
	m := p.model
	m.kernel.correlate(p.correlations[row], m.toPoint.Apply(p.point, x), m.points)
}

func (p *Predictor) findMeans(rows int) {
	m := p.model
	for _, mean := range p.means[:rows] {
		clear(mean)
	}
	vec.AddProducts(p.means[:rows], p.correlations[:rows], m.weights, len(m.weights[0]))
	for _, mean := range p.means[:rows] {
		for o := range mean {
			mean[o] = m.out.Center[o] + m.out.Spread[o]*mean[o]
		}
	}
}

// findStds writes each row's standard deviations where dst says. It uses up the correlations.
func (p *Predictor) findStds(rows int, dst func(row int) []float64) {
	m := p.model
	block, count := p.correlations[:rows], m.points.Len()
	var unexplained [blockRows]float64
	m.factor.solve(block)
	for i, v := range block {
		unexplained[i] = 1 - floats.Dot(v[:count], v[:count])
	}
	if m.posterior != nil {
		m.posterior.solve(block)
		for i, v := range block {
			unexplained[i] += m.ratio() * floats.Dot(v[:count], v[:count])
		}
	}
	for i := range block {
		floats.ScaleTo(dst(i), math.Sqrt(m.variance*max(0, unexplained[i])), m.out.Spread)
	}
}

// predictAll predicts every row of x, on every core. std is nil unless asked for.
func (m *Model) predictAll(ctx context.Context, x *mat.Dense, withStd bool) (mean, std *mat.Dense, err error) {
	rows, _ := x.Dims()
	mean = mat.NewDense(rows, len(m.weights), nil)
	if withStd {
		std = mat.NewDense(rows, len(m.weights), nil)
	}
	progress := report.Start(ctx, "predicting", rows)
	defer progress.Done()
	return mean, std, withWorkers(ctx, rows, blockRows, func() func(lo, hi int) {
		p := m.newPredictor(blockRows)
		return func(lo, hi int) {
			for i := lo; i < hi; i++ {
				p.load(i-lo, x.RawRowView(i))
			}
			p.findMeans(hi - lo)
			for i := lo; i < hi; i++ {
				mean.SetRow(i, p.means[i-lo])
			}
			if withStd {
				p.findStds(hi-lo, func(row int) []float64 { return std.RawRowView(lo + row) })
			}
			progress.Add(hi - lo)
		}
	})
}
