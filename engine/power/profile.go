// Package power turns measured sweeps of power caps into profiles, finds the best cap for a job, shares a budget
// between jobs, and describes budgets that follow the calendar. It follows Ahmed, Tasnim and Yoshii, "Energy-Efficient
// Heterogeneous Computing of Parallel Applications via Power Capping", but searches globally where they descend.
//
// Caps and powers are in watts for one device or node, as measured; times are in seconds.
package power

import (
	"fmt"
	"sync"

	"patina/engine/units"
)

// A Cap is a limit on power. Where one cap serves the whole node or device, CPU holds it and GPU is 0.
type Cap struct{ CPU, GPU float64 }

// Watts returns a single cap.
func Watts(w float64) Cap { return Cap{CPU: w} }

// Total returns the single cap, or the sum of the two.
func (c Cap) Total() float64 { return c.CPU + c.GPU }

func (c Cap) String() string {
	if c.GPU == 0 {
		return fmt.Sprintf("%g W", c.CPU)
	}
	return fmt.Sprintf("CPU %g W, GPU %g W", c.CPU, c.GPU)
}

// A measurement is one run of an app. With a single cap, all its power counts as the CPU's.
type measurement struct {
	Row                int // in the user's table, from 1
	Cap                Cap
	CPUPower, GPUPower float64
	Time               float64
}

func (m measurement) power() float64 { return m.CPUPower + m.GPUPower }

// A Profile gives one app's power and run time under any cap within its measured range. It never changes.
type Profile struct {
	app   string
	sweep sweep
	model
	topTime float64

	front func() []point // worked out when first needed
	menus *sync.Map      // by menuKey
}

func newProfile(app string, rows []measurement) (*Profile, error) {
	s, err := newSweep(rows)
	if err != nil {
		return nil, fmt.Errorf("app %q: %w", app, err)
	}
	p := &Profile{app: app, sweep: s, model: s.fit(), menus: new(sync.Map)}
	p.topTime, p.front = p.Time(p.Top()), sync.OnceValue(p.findFront)
	if err := p.checkPlausible(); err != nil {
		return nil, fmt.Errorf("app %q: %w", app, err)
	}
	return p, nil
}

// App returns the name of the app.
func (p *Profile) App() string { return p.app }

// Dual reports whether the CPU and the GPU have a cap each.
func (p *Profile) Dual() bool { return p.gpu.caps[0] > 0 }

// Top returns the highest measured cap, against which savings and slowdowns count.
func (p *Profile) Top() Cap { return Cap{p.cpu.high(), p.gpu.high()} }

// Bottom returns the lowest measured cap.
func (p *Profile) Bottom() Cap { return Cap{p.cpu.caps[0], p.gpu.caps[0]} }

// Check returns an error unless c is of the profile's kind and within its measured range, as the other methods assume.
func (p *Profile) Check(c Cap) error {
	switch low, high := p.Bottom(), p.Top(); {
	case p.Dual() && c.GPU == 0:
		return fmt.Errorf("app %q was measured with a CPU cap and a GPU cap: give both", p.app)
	case !p.Dual() && c.GPU != 0:
		return fmt.Errorf("app %q was measured with a single cap: give one, not two", p.app)
	case !(low.CPU <= c.CPU && c.CPU <= high.CPU && low.GPU <= c.GPU && c.GPU <= high.GPU):
		return fmt.Errorf("the cap (%s) is outside the measured range of app %q (%s)", c, p.app, p.capRange())
	}
	return nil
}

// Power returns the mean power under a cap.
func (p *Profile) Power(c Cap) float64 { return p.powerAt(c) }

// Time returns the run time under a cap.
func (p *Profile) Time(c Cap) float64 { return p.timeAt(c) }

// Energy returns the joules of one run under a cap.
func (p *Profile) Energy(c Cap) float64 { return p.Power(c) * p.Time(c) }

// Speed returns the time at the top cap over that at c. Measured times are noisy, so it may be a little above 1.
func (p *Profile) Speed(c Cap) float64 { return p.topTime / p.Time(c) }

func (p *Profile) capRange() string {
	low, high := p.Bottom(), p.Top()
	if p.Dual() {
		return fmt.Sprintf("CPU %g to %g W, GPU %g to %g W", low.CPU, high.CPU, low.GPU, high.GPU)
	}
	return fmt.Sprintf("%g to %g W", low.CPU, high.CPU)
}

func (p *Profile) String() string {
	fit := p.Quality()
	text := fmt.Sprintf("power profile of %q: %s at %s, %s\n  at the top cap: %s for %s\n  power fits within %s (rms), %s at worst",
		p.app, units.Plural(fit.Runs, "run"), units.Plural(fit.Caps, "cap"), p.capRange(),
		units.Format(p.Power(p.Top()), "W"), units.Format(p.topTime, "s"),
		units.Format(fit.PowerError, "share"), units.Format(fit.WorstPowerError, "share"))
	if p.HasRepeats() {
		text += "; repeated times scatter by " + units.Format(fit.TimeScatter, "share")
	}
	return text
}
