package gp

import (
	"patina/engine/frame"
	"patina/engine/gp"
	"patina/lua/bind"
)

var numbers = bind.ListOf(bind.Number)

var modelClass = &bind.Class[*gp.Model]{
	Name:    "gp.Model",
	Noun:    "a Gaussian process",
	Doc:     "A trained Gaussian process.",
	Example: wave + "print(model.length[1], model.noise, model.log_likelihood[1])",
	Fields: []bind.Field[*gp.Model]{
		{Name: "inputs", Kind: bind.ListOf(bind.String), Doc: "The names of the inputs.", Get: func(m *gp.Model) any { return m.Inputs() }},
		{Name: "outputs", Kind: bind.ListOf(bind.String), Doc: "The names of the outputs.", Get: func(m *gp.Model) any { return m.Outputs() }},
		{Name: "kernel", Kind: bind.String, Doc: "The kernel's name.", Get: func(m *gp.Model) any { return string(m.Kernel()) }},
		{Name: "rows", Doc: "The number of rows that it was trained on.", Number: func(m *gp.Model) float64 { return float64(m.Rows()) }},
		{Name: "length", Kind: numbers, Doc: "The length scale of each input. A long one means that the input matters little.", Get: func(m *gp.Model) any {
			return m.Lengths()
		}},
		{Name: "theta", Kind: numbers, Doc: "1 / length for the cubic kernel, and else nil.", Get: func(m *gp.Model) any {
			if m.Kernel() != gp.Cubic {
				return nil
			}
			return reciprocals(m.Lengths())
		}},
		{Name: "variance", Doc: "The variance of the signal.", Number: (*gp.Model).Variance},
		{Name: "noise", Doc: "The variance of the noise.", Number: (*gp.Model).Noise},
		{Name: "log_likelihood", Kind: numbers, Doc: "The log marginal likelihood of each output; nil where the cubic kernel is indefinite.", Get: func(m *gp.Model) any {
			return orNil(m.LogLikelihood())
		}},
	},
	Methods: []bind.Method[*gp.Model]{{
		Name: "predict",
		Doc: "Predicts a row or a frame. A row gives two lists in the order of the outputs: means, and standard deviations without the noise. " +
			"A frame gives a frame of the inputs and, for each output, `NAME` and `NAME_std`.",
		Example: wave + "print(model:predict(frame.new{ { x = 0.5 }, { x = 9 } }))",
		Params:  []bind.Param{{Name: "at", Kind: bind.Either(frameKind, bind.Table), Doc: "A frame, or a table of the inputs by name."}},
		Options: []bind.Param{{Name: "std", Kind: bind.Bool, Default: true, Doc: "False leaves out the standard deviations, which cost far more than the means."}},
		Returns: bind.Tuple(bind.Either(numbers, frameKind), numbers),
		Run:     predict,
	}},
	Columns: (*gp.Model).Inputs,
}

func predict(c *bind.Call, m *gp.Model) (any, error) {
	if f, ok := c.Value("at").(*frame.Frame); ok {
		return m.Predict(c.Context(), f, c.Bool("std"))
	}
	x, err := bind.NumbersByName("the row", c.Table("at"), m.Inputs())
	if err != nil {
		return nil, err
	}
	mean, std, err := m.PredictRow(x, c.Bool("std"))
	return bind.Results{mean, orNil(std)}, err
}

func orNil(values []float64) any {
	if values == nil {
		return nil
	}
	return values
}
