package gp

import (
	"errors"
	"slices"

	"patina/engine/codec"
	"patina/engine/gp/internal/vec"
)

const formatVersion = 1

// wire is a Model without its padding and panels.
type wire struct {
	Inputs, Outputs   []string
	Rows              int
	Kernel            Kernel
	Lengths           []float64
	Variance, Noise   float64
	In, Out           Scaling
	Points, Weights   [][]float64
	Factor, Posterior [][]float64
	LogLikelihood     []float64
}

// MarshalBinary encodes the model.
func (m *Model) MarshalBinary() ([]byte, error) {
	w := wire{
		Inputs: m.inputs, Outputs: m.outputs, Rows: m.rows,
		Kernel: m.kernel, Lengths: m.lengths, Variance: m.variance, Noise: m.noise, In: m.in, Out: m.out,
		Points: newRows(m.points.Len(), len(m.lengths)),
		Factor: m.factor.trimmed(), Posterior: m.posterior.trimmed(), LogLikelihood: m.logLikelihood,
	}
	for i, point := range w.Points {
		m.points.Get(point, i)
	}
	for _, weights := range m.weights {
		w.Weights = append(w.Weights, weights[:m.points.Len()])
	}
	return codec.Marshal(formatVersion, w)
}

// UnmarshalBinary decodes and checks what MarshalBinary wrote.
func (m *Model) UnmarshalBinary(data []byte) error {
	var w wire
	if err := codec.Unmarshal(data, formatVersion, &w); err != nil {
		return err
	}
	if !w.valid() {
		return errors.New("damaged Gaussian process: its parts do not fit together")
	}
	*m = Model{
		inputs: w.Inputs, outputs: w.Outputs, rows: w.Rows,
		kernel: w.Kernel, variance: w.Variance, noise: w.Noise, in: w.In, out: w.Out,
		points: vec.NewPoints(len(w.Points), len(w.Lengths)), weights: newRows(len(w.Weights), vec.Padded(len(w.Points))),
		factor: w.Factor, posterior: w.Posterior, logLikelihood: w.LogLikelihood,
	}
	m.setLengths(w.Lengths)
	for i, point := range w.Points {
		m.points.Set(i, point)
	}
	for o, weights := range w.Weights {
		copy(m.weights[o], weights)
	}
	return nil
}

func (w *wire) valid() bool {
	inputs, outputs, points := len(w.Lengths), len(w.Weights), len(w.Points)
	named := len(w.Inputs) == inputs && len(w.Outputs) == outputs
	return inputs > 0 && outputs > 0 && points > 0 && w.Rows >= points &&
		(named || w.Inputs == nil && w.Outputs == nil) &&
		w.Kernel.valid() && allUsable(w.Lengths) && usable(w.Variance) && w.Noise >= 0 && allFinite([]float64{w.Noise}) &&
		w.In.Valid(inputs) && w.Out.Valid(outputs) &&
		rectangular(w.Points, inputs) && rectangular(w.Weights, points) &&
		(w.Factor == nil || triangle(w.Factor).isFactor(points)) &&
		(w.Posterior == nil || triangle(w.Posterior).isFactor(points)) &&
		(w.LogLikelihood == nil || len(w.LogLikelihood) == outputs)
}

func rectangular(rows [][]float64, width int) bool {
	return !slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != width || !allFinite(row) })
}

func (t triangle) trimmed() [][]float64 {
	var rows [][]float64
	for i, row := range t {
		rows = append(rows, row[:i+1])
	}
	return rows
}

func (t triangle) isFactor(size int) bool {
	for i, row := range t {
		if len(row) != i+1 || !allFinite(row) || row[i] <= 0 {
			return false
		}
	}
	return len(t) == size
}
