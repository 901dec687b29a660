package gp

import (
	"encoding/json"
	"os"
	"testing"

	"patina/engine/frame"
	"patina/engine/realdata"
)

func TestAgainstScikitLearn(t *testing.T) {
	var oracle struct {
		Cases []struct {
			Kernel     Kernel
			Lengths    []float64 `json:"length_scales"`
			Theta      float64
			Variance   float64 `json:"signal_variance"`
			Noise      float64 `json:"noise_variance"`
			Mean       [][]float64
			Std        []float64
			Likelihood []float64 `json:"log_marginal_likelihood"`
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(realdata.Path(t, "oracles/gp.json"))
	must(err)
	must(json.Unmarshal(text, &oracle))
	train, err := frame.Read(t.Context(), realdata.Path(t, "oracles/gp-train.csv"), frame.ReadOptions{})
	must(err)
	test, err := frame.Read(t.Context(), realdata.Path(t, "oracles/gp-test.csv"), frame.ReadOptions{})
	must(err)
	if len(oracle.Cases) == 0 {
		t.Fatal("the oracle has no cases")
	}
	for _, c := range oracle.Cases {
		if c.Kernel == Cubic {
			c.Lengths = []float64{1 / c.Theta}
		}
		m, err := Train(t.Context(), train, nil, []string{"y0", "y1"}, Config{Kernel: c.Kernel, Lengths: c.Lengths, Variance: c.Variance, Noise: c.Noise})
		must(err)
		predicted, err := m.Predict(t.Context(), test, true)
		must(err)
		for o, name := range m.Outputs() {
			near(t, "log likelihood", m.LogLikelihood()[o], c.Likelihood[o], 1e-8)
			mean, _ := predicted.Lookup(name)
			std, _ := predicted.Lookup(name + "_std")
			for i := range c.Mean {
				near(t, "mean", mean.Float(i), c.Mean[i][o], 1e-8)
				near(t, "std", std.Float(i), c.Std[i], 1e-8)
			}
		}
	}
}
