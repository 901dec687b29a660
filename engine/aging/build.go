package aging

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"patina/engine/suggest"
	"patina/engine/units"
)

// FromOptimum returns the exponential or polynomial model whose work peaks at fstar, where it lasts lifetime.
func FromOptimum(kind Kind, alpha, fstar, lifetime float64) (*Model, error) {
	if err := errors.Join(checkAlpha(kind, alpha), positive("fstar", fstar), positive("lifetime", lifetime)); err != nil {
		return nil, err
	}
	nu := alpha * math.Pow(fstar, alpha)
	if kind == Polynomial {
		nu = 1 / ((alpha - 1) * fstar)
	}
	m := paperModel(kind, alpha, nu, 0)
	m.fstar = fstar // as given, not as it comes back from nu
	m.logScale = math.Log(lifetime) - m.shape(fstar)
	return m.checked()
}

// FromConstants returns the exponential or polynomial model with the paper's constants, whose b gives years.
func FromConstants(kind Kind, alpha, nu, b float64) (*Model, error) {
	if err := errors.Join(checkAlpha(kind, alpha), positive("nu", nu)); err != nil {
		return nil, err
	}
	if kind == Polynomial {
		if err := positive("b", b); err != nil {
			return nil, err
		}
		b = math.Log(b)
	}
	return paperModel(kind, alpha, nu, b+math.Log(units.Year)).checked()
}

// NewArrhenius returns the model of a node that lasts lifetime at a temperature, with an activation energy in eV.
func NewArrhenius(activation, lifetime, at float64) (*Model, error) {
	if err := positive("lifetime", lifetime); err != nil {
		return nil, err
	}
	return arrheniusModel(activation, at, math.Log(lifetime)).checked()
}

func paperModel(kind Kind, alpha, nu, logScale float64) *Model {
	fstar := math.Pow(nu/alpha, 1/alpha)
	if kind == Polynomial {
		fstar = 1 / ((alpha - 1) * nu)
	}
	return &Model{kind: kind, alpha: alpha, nu: nu, logScale: logScale, fstar: fstar}
}

func arrheniusModel(activation, at, logScale float64) *Model {
	nan := math.NaN()
	return &Model{kind: Arrhenius, activation: activation, at: at, logScale: logScale, alpha: nan, nu: nan, fstar: nan}
}

// checked returns a model given by a formula, unless its constants are out of range or overflow together.
func (m *Model) checked() (*Model, error) {
	var err error
	if m.kind == Arrhenius {
		err = errors.Join(positive("activation", m.activation), m.Check(m.at))
		if err == nil {
			err = positive("lifetime", m.MTTF(m.at))
		}
	} else if err = checkAlpha(m.kind, m.alpha); err == nil {
		if life := m.MTTF(m.fstar); !isPositive(m.nu) || !isPositive(m.fstar) || !isPositive(life) {
			err = fmt.Errorf("these constants are too extreme to compute with: they give nu = %g, fstar = %g GHz and a lifetime of %g s",
				m.nu, m.fstar, life)
		}
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func checkAlpha(kind Kind, alpha float64) error {
	switch {
	case kind != Exponential && kind != Polynomial:
		return suggest.Unknown("aging model", string(kind), []string{string(Exponential), string(Polynomial)})
	case kind == Polynomial && !(alpha > 1):
		return fmt.Errorf("alpha must be above 1 in a polynomial model, or its work has no peak; it is %g", alpha)
	}
	return positive("alpha", alpha)
}

func isPositive(x float64) bool { return x > 0 && !math.IsInf(x, 1) }

func positive(name string, x float64) error {
	if isPositive(x) {
		return nil
	}
	return fmt.Errorf("%s must be positive and finite, not %g", name, x)
}

// A Calibration says how the lifetimes of a family's members relate to that of its middle one.
type Calibration string

const (
	// Shared gives all members one b, as the paper's text does.
	Shared Calibration = "shared"
	// Tables gives each exponential member the b that reproduces the paper's tables. Polynomial ones stay Shared.
	Tables Calibration = "tables"
)

// Family returns models that differ in cooling, one for each optimal frequency. A member whose optimum is the median
// of them all lasts lifetime there.
func Family(kind Kind, alpha float64, fstars []float64, lifetime float64, calibration Calibration) ([]*Model, error) {
	if calibration != Shared && calibration != Tables {
		return nil, suggest.Unknown("calibration", string(calibration), []string{string(Shared), string(Tables)})
	}
	if len(fstars) == 0 {
		return nil, errors.New("fstar must list at least one frequency")
	}
	sorted := slices.Sorted(slices.Values(fstars))
	middle, err := FromOptimum(kind, alpha, (sorted[len(sorted)/2]+sorted[(len(sorted)-1)/2])/2, lifetime)
	if err != nil {
		return nil, err
	}
	models := make([]*Model, len(fstars))
	for i, fstar := range fstars {
		m, err := FromOptimum(kind, alpha, fstar, lifetime)
		if err != nil {
			return nil, err
		}
		m.logScale = middle.logScale
		if kind == Exponential && calibration == Tables {
			m.logScale = math.Log(lifetime) - middle.shape(fstar)
		}
		if models[i], err = m.checked(); err != nil {
			return nil, err
		}
	}
	return models, nil
}
