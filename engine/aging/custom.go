package aging

import (
	"errors"
	"fmt"
	"math"
)

const (
	tableSteps = 4000
	stencil    = 4 // points of the cubic that interpolates
)

// A table holds log MTTF at equal steps of frequency from 0.
type table struct {
	Step float64
	Logs []float64 // all finite, except that the first is infinite if an idle node does not wear
}

// Tabulate returns a model that follows mttf from 0 to maxFrequency, without calling it again. The model ends
// earlier if the lifetime falls to 0.
func Tabulate(mttf func(f float64) (float64, error), maxFrequency float64) (*Model, error) {
	if err := positive("max_frequency", maxFrequency); err != nil {
		return nil, err
	}
	t := table{Step: maxFrequency / tableSteps}
	for i := range tableSteps + 1 {
		f := float64(i) * t.Step
		life, err := mttf(f)
		if err != nil {
			return nil, err
		}
		if life <= 0 && i > stencil {
			break
		}
		if !(life > 0) || math.IsInf(life, 1) && i > 0 {
			return nil, fmt.Errorf("the custom aging model gives %g at %g GHz: it must give a lifetime in seconds, positive and finite", life, f)
		}
		t.Logs = append(t.Logs, math.Log(life))
	}
	return customModel(t)
}

func customModel(t table) (*Model, error) {
	if !isPositive(t.Step) || len(t.Logs) <= stencil || !isPositive(t.end()) {
		return nil, errors.New("the table of a custom aging model is too short or has no width")
	}
	for i, value := range t.Logs {
		if math.IsNaN(value) || math.IsInf(value, -1) || math.IsInf(value, 1) && i > 0 {
			return nil, fmt.Errorf("entry %d of a custom aging model is not a lifetime", i+1)
		}
	}
	m := &Model{kind: Custom, table: t, alpha: math.NaN(), nu: math.NaN()}
	m.fstar = m.bestAlone(0)
	if m.fstar == t.end() || m.fstar <= t.Step {
		m.fstar = math.NaN()
	}
	return m, nil
}

func (t table) end() float64 { return float64(len(t.Logs)-1) * t.Step }

// at returns the value and slope at f of the cubic through the four nearest entries. Past the end, the last one holds.
func (t table) at(f float64) (value, slope float64) {
	if !(f > 0) {
		return t.Logs[0], 0
	}
	lowest := 0
	if math.IsInf(t.Logs[0], 1) {
		lowest = 1
	}
	position := min(f/t.Step, float64(len(t.Logs)-1))
	first := min(max(int(position)-1, lowest), len(t.Logs)-stencil)
	y, x := t.Logs[first:first+stencil], position-float64(first)

	// Newton's forward differences.
	d1, d2, d3 := y[1]-y[0], y[2]-2*y[1]+y[0], y[3]-3*y[2]+3*y[1]-y[0]
	value = y[0] + x*(d1+(x-1)*(d2/2+(x-2)*d3/6))
	slope = d1 + (2*x-1)*d2/2 + (3*x*x-6*x+2)*d3/6
	return value, slope / t.Step
}
