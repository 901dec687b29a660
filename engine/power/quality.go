package power

import (
	"math"

	"patina/engine/frame"
	"patina/engine/units"
)

// Quality says how well a profile fits its measurements. Errors are shares of the fitted value.
type Quality struct {
	Runs, Caps      int
	PowerError      float64 // root mean square
	WorstPowerError float64
	TimeScatter     float64 // standard deviation between the repeats at one cap; NaN without repeats
}

// HasRepeats reports whether some cap was measured more than once.
func (p *Profile) HasRepeats() bool { return len(p.sweep.rows) > len(p.sweep.cells) }

// Quality compares the profile with its measurements.
func (p *Profile) Quality() Quality {
	q := Quality{Runs: len(p.sweep.rows), Caps: len(p.sweep.cells), TimeScatter: math.NaN()}
	for _, m := range p.sweep.rows {
		miss := math.Abs(m.power()/p.Power(m.Cap) - 1)
		q.PowerError, q.WorstPowerError = q.PowerError+miss*miss, max(q.WorstPowerError, miss)
	}
	q.PowerError = math.Sqrt(q.PowerError / float64(q.Runs))
	if deviations := p.sweep.deviations(); len(deviations) > 0 {
		squares := 0.0
		for _, d := range deviations {
			squares += d.time * d.time
		}
		q.TimeScatter = math.Sqrt(squares / float64(len(deviations)))
	}
	return q
}

// A deviation is the logarithm of the ratio of one run to the typical run at its cap.
type deviation struct{ power, time float64 }

// deviations returns those of all repeated runs. A few repeats lie closer to their own mean than to the true one,
// which the factor sqrt(n / (n-1)) undoes.
func (s sweep) deviations() []deviation {
	var all []deviation
	for _, cell := range s.cells {
		if len(cell) < 2 {
			continue
		}
		n, mean := float64(len(cell)), deviation{}
		for _, i := range cell {
			mean.power += math.Log(s.rows[i].power()) / n
			mean.time += math.Log(s.rows[i].Time) / n
		}
		widen := math.Sqrt(n / (n - 1))
		for _, i := range cell {
			m := s.rows[i]
			all = append(all, deviation{widen * (math.Log(m.power()) - mean.power), widen * (math.Log(m.Time) - mean.time)})
		}
	}
	return all
}

// doubt says how a run is so far from the profile that its meter or its clock probably failed, or returns "".
func (p *Profile) doubt(m measurement) string {
	const factor = 5
	for _, q := range []struct {
		measured, fitted float64
		unit             string
	}{{m.CPUPower, p.cpu.at(m.Cap.CPU), "W"}, {m.GPUPower, p.gpu.at(m.Cap.GPU), "W"}, {m.Time, p.Time(m.Cap), "s"}} {
		if q.measured > factor*q.fitted || factor*q.measured < q.fitted {
			return units.Format(q.measured, q.unit) + " where the rest suggest " + units.Format(q.fitted, q.unit)
		}
	}
	return ""
}

// Measurements returns the runs behind the profile, each beside what the profile makes of its cap.
func (p *Profile) Measurements() *frame.Frame {
	rows := p.sweep.rows
	suspects := make([]bool, len(rows))
	for i, m := range rows {
		suspects[i] = p.doubt(m) != ""
	}
	columns := []frame.Column{column("row", "", rows, func(m measurement) float64 { return float64(m.Row) })}
	columns = append(columns, capColumns(p.Dual(), rows, func(m measurement) Cap { return m.Cap })...)
	return frame.Must(append(columns,
		column("power", "W", rows, measurement.power),
		column("time", "s", rows, func(m measurement) float64 { return m.Time }),
		column("energy", "J", rows, func(m measurement) float64 { return m.power() * m.Time }),
		column("fitted_power", "W", rows, func(m measurement) float64 { return p.Power(m.Cap) }),
		column("fitted_time", "s", rows, func(m measurement) float64 { return p.Time(m.Cap) }),
		frame.Bools("suspect", suspects),
	)...)
}

func column[T any](name, unit string, rows []T, read func(T) float64) frame.Column {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = read(row)
	}
	return frame.Numbers(name, values).WithUnit(unit)
}

func capColumns[T any](dual bool, rows []T, read func(T) Cap) []frame.Column {
	first := column("cap", "W", rows, func(row T) float64 { return read(row).CPU })
	if !dual {
		return []frame.Column{first}
	}
	return []frame.Column{first.WithName("cpu_cap"), column("gpu_cap", "W", rows, func(row T) float64 { return read(row).GPU })}
}
