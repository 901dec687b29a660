// Package aging says how long a node lasts at a frequency or a temperature, and at which frequency it does the most
// work in its life. It follows Boëzennec, Dufossé, Pallez and Tremodeux (SC Workshops 2025, doi:10.1145/3731599.3767561).
//
// Frequencies are in GHz, temperatures in °C and lifetimes in seconds. A node starts with health 1, and spending a
// time t at x costs it t / MTTF(x).
package aging

import (
	"fmt"
	"math"

	"patina/engine/units"
)

// A Kind is a family of wear models.
type Kind string

// The kinds of model. M is the mean time to failure, f the frequency and T the temperature in kelvin.
const (
	Exponential Kind = "exponential" // M = exp(b - f^alpha / nu)
	Polynomial  Kind = "polynomial"  // M = b / (1/nu + f)^alpha
	Arrhenius   Kind = "arrhenius"   // M is proportional to exp(activation / kT)
	Custom      Kind = "custom"      // M is interpolated in a table
)

const (
	boltzmann    = 8.617333262e-5 // eV/K
	absoluteZero = -273.15        // °C
)

// A Model gives a node's mean time to failure. It never changes.
type Model struct {
	kind     Kind
	logScale float64 // the part of log MTTF that depends on nothing

	alpha, nu      float64 // Exponential and Polynomial
	activation, at float64 // Arrhenius: eV and °C
	table          table   // Custom
	fstar          float64 // NaN if the work has no peak
}

// Kind returns the model's family.
func (m *Model) Kind() Kind { return m.kind }

// ReadsTemperature reports whether MTTF takes a temperature rather than a frequency.
func (m *Model) ReadsTemperature() bool { return m.kind == Arrhenius }

// MTTF returns how long a new node lasts at a constant frequency, or temperature if the model reads one.
// It may be 0 or infinite at extremes. Check says whether x is in the model's domain.
func (m *Model) MTTF(x float64) float64 { return math.Exp(m.logScale + m.shape(x)) }

// Work returns what a node does in its life at a constant frequency, in GHz·s.
func (m *Model) Work(f float64) float64 {
	if f == 0 {
		return 0 // even if an idle node lasts for ever
	}
	return f * m.MTTF(f)
}

// FStar returns the frequency at which Work peaks. It is NaN for an Arrhenius model, and for a custom one whose work
// has no peak inside its table.
func (m *Model) FStar() float64 { return m.fstar }

// Nu returns the paper's cooling parameter, which is larger for a cooler node. It is NaN for other models.
func (m *Model) Nu() float64 { return m.nu }

// Alpha returns the paper's exponent. It is NaN for other models.
func (m *Model) Alpha() float64 { return m.alpha }

// MaxFrequency returns the highest frequency that the model knows: the end of its table, or else infinity.
func (m *Model) MaxFrequency() float64 {
	if m.kind == Custom {
		return m.table.end()
	}
	return math.Inf(1)
}

// Check returns an error if MTTF is not defined at x.
func (m *Model) Check(x float64) error {
	switch {
	case m.ReadsTemperature():
		if !(x > absoluteZero) || math.IsInf(x, 0) {
			return fmt.Errorf("a temperature must be finite and above %g °C, not %g", absoluteZero, x)
		}
	case !(x >= 0) || math.IsInf(x, 0):
		return fmt.Errorf("a frequency must be finite and 0 or more, not %g", x)
	case x > m.MaxFrequency():
		return fmt.Errorf("the custom aging model ends at %g GHz, and says nothing of %g GHz", m.MaxFrequency(), x)
	}
	return nil
}

// shape is the part of log MTTF that depends on x.
func (m *Model) shape(x float64) float64 {
	if m.kind == Arrhenius {
		return m.activation / boltzmann * (1/(x-absoluteZero) - 1/(m.at-absoluteZero))
	}
	shape, _ := m.shapeAndDecay(x)
	return shape
}

// shapeAndDecay also returns -f M'(f) / M(f): the share of life that is lost for a share more speed.
func (m *Model) shapeAndDecay(f float64) (shape, decay float64) {
	switch m.kind {
	case Exponential:
		heat := math.Pow(f, m.alpha) / m.nu
		return -heat, m.alpha * heat
	case Polynomial:
		heat := 1/m.nu + f
		return -m.alpha * math.Log(heat), m.alpha * f / heat
	default:
		value, slope := m.table.at(f)
		return value, -f * slope
	}
}

// Perturbed returns one of the paper's models with 1/nu multiplied by heat, and its lifetimes by life.
// Scaling the lifetimes, and not the exponential model's b, keeps the result independent of the unit of time.
func (m *Model) Perturbed(heat, life float64) *Model {
	return paperModel(m.kind, m.alpha, m.nu/heat, m.logScale+math.Log(life))
}

func (m *Model) String() string {
	if m.kind == Arrhenius {
		return fmt.Sprintf("Arrhenius aging, %g eV: lasts %s at %g °C", m.activation, units.Format(m.MTTF(m.at), "s"), m.at)
	}
	name := fmt.Sprintf("%s aging, alpha %g, nu %s", m.kind, m.alpha, units.Number(m.nu))
	if m.kind == Custom {
		name = "custom aging up to " + units.Format(m.table.end(), "GHz")
	}
	if math.IsNaN(m.fstar) {
		return name + ": its work has no peak"
	}
	return fmt.Sprintf("%s: does most work at %s, where it lasts %s",
		name, units.Format(m.fstar, "GHz"), units.Format(m.MTTF(m.fstar), "s"))
}
