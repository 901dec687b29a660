package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"patina/engine/frame"
)

var errUnnamed = errors.New("the model's inputs have no names")

// Train fits a process to columns of a frame. Without inputs it takes all columns of numbers but the outputs.
func Train(ctx context.Context, f *frame.Frame, inputs, outputs []string, config Config) (*Model, error) {
	if inputs == nil {
		for _, c := range f.Columns() {
			if c.Kind != frame.Text && !slices.Contains(outputs, c.Name) {
				inputs = append(inputs, c.Name)
			}
		}
	}
	names := slices.Concat(inputs, outputs)
	switch {
	case f.Len() == 0:
		return nil, errors.New("there are no rows to train on")
	case len(inputs) == 0 || len(outputs) == 0:
		return nil, errors.New("inputs and outputs must each name at least one column")
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("column %q is named twice among the inputs and outputs", name)
		}
	}
	x, err := matrixOf(f, inputs)
	if err != nil {
		return nil, err
	}
	y, err := matrixOf(f, outputs)
	if err != nil {
		return nil, err
	}
	m, err := Fit(ctx, x, y, config)
	if err != nil {
		return nil, err
	}
	m.inputs, m.outputs = slices.Clone(inputs), slices.Clone(outputs)
	return m, nil
}

// matrixOf copies columns of a frame that has rows.
func matrixOf(f *frame.Frame, names []string) (*mat.Dense, error) {
	columns := make([][]float64, len(names))
	for j, name := range names {
		column, err := f.Numeric(name)
		if err != nil {
			return nil, err
		}
		columns[j] = column.Floats()
	}
	x := mat.NewDense(f.Len(), len(names), nil)
	for i := range f.Len() {
		row := x.RawRowView(i)
		for j, column := range columns {
			if row[j] = column[i]; !(math.Abs(row[j]) <= Largest) {
				return nil, fmt.Errorf("row %d: %w", i+1, CheckValue(names[j], row[j]))
			}
		}
	}
	return x, nil
}

// CheckValue refuses a value that is missing or larger than Largest.
func CheckValue(name string, v float64) error {
	switch {
	case math.IsNaN(v):
		return fmt.Errorf("%q has no value: fill it in, or leave the row out", name)
	case math.Abs(v) > Largest:
		return fmt.Errorf("%q is %g, and must lie between -1e100 and 1e100", name, v)
	default:
		return nil
	}
}

// PredictRow gives each output's mean and, if wanted and there is one, its standard deviation. x has a value for each
// input.
func (m *Model) PredictRow(x []float64, withStd bool) (mean, std []float64, err error) {
	if m.inputs == nil {
		return nil, nil, errUnnamed
	}
	for j, name := range m.inputs {
		if err := CheckValue(name, x[j]); err != nil {
			return nil, nil, err
		}
	}
	mean = make([]float64, len(m.weights))
	if withStd && m.HasStd() {
		std = make([]float64, len(m.weights))
	}
	m.NewPredictor().Predict(mean, std, x)
	return mean, std, nil
}

// Predict gives a frame of the inputs, then each output's mean under its name and, if wanted and there is one, its
// standard deviation as NAME_std.
func (m *Model) Predict(ctx context.Context, f *frame.Frame, withStd bool) (*frame.Frame, error) {
	if m.inputs == nil {
		return nil, errUnnamed
	}
	given, err := f.Select(m.inputs...)
	if err != nil {
		return nil, err
	}
	withStd = withStd && m.HasStd()
	var mean, std *mat.Dense
	if f.Len() > 0 {
		x, err := matrixOf(f, m.inputs)
		if err != nil {
			return nil, err
		}
		if mean, std, err = m.predictAll(ctx, x, withStd); err != nil {
			return nil, err
		}
	}
	columns := given.Columns()
	for o, name := range m.outputs {
		columns = append(columns, columnOf(name, mean, o))
		if withStd {
			columns = append(columns, columnOf(name+"_std", std, o))
		}
	}
	return frame.New(columns...)
}

func columnOf(name string, x *mat.Dense, j int) frame.Column {
	if x == nil {
		return frame.Numbers(name, nil)
	}
	return frame.Numbers(name, mat.Col(nil, j, x))
}
