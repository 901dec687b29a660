package power

import (
	"context"
	"fmt"
	"math"

	"patina/engine/units"
)

// rounding is the relative difference below which two scores tie, and a limit counts as kept.
const rounding = 1e-12

// An Objective scores a run by its power and time. Lower is better.
type Objective func(watts, seconds float64) (float64, error)

// Energy is the paper's objective.
func Energy(watts, seconds float64) (float64, error) { return watts * seconds, nil }

// EnergyDelay is energy times time, which gives up less speed.
func EnergyDelay(watts, seconds float64) (float64, error) { return watts * seconds * seconds, nil }

// A Goal is what a cap is chosen for. An infinite limit is none.
type Goal struct {
	Objective   Objective
	MaxSlowdown float64 // a share of the time at the top cap
	MaxPower    float64 // watts
}

// Minimize returns the goal of an objective without limits.
func Minimize(objective Objective) Goal { return Goal{objective, math.Inf(1), math.Inf(1)} }

// A Choice is a cap and what a profile expects of it.
type Choice struct {
	Cap                 Cap
	Power, Time, Energy float64
	Saving, Slowdown    float64 // shares of the energy and the time at the top cap
}

// At returns what the profile expects of a cap.
func (p *Profile) At(c Cap) Choice { return p.choice(p.pointAt(c)) }

func (p *Profile) choice(at point) Choice {
	saving := 1 - at.energy()/(p.Power(p.Top())*p.topTime)
	return Choice{at.cap, at.power, at.time, at.energy(), saving, at.time/p.topTime - 1}
}

// Optimize returns the best cap for a goal. It tries them all, since energy has several dips on real sweeps and a
// descent stops in the first. Ties go to the highest cap, the CPU's first.
func (p *Profile) Optimize(ctx context.Context, goal Goal) (Choice, error) {
	if err := ctx.Err(); err != nil {
		return Choice{}, err
	}
	best, found, err := p.search(p.fineGrid(), goal)
	if err != nil {
		return Choice{}, err
	}
	if !found {
		return Choice{}, p.unreachable(goal)
	}
	return p.choice(best), nil
}

func (m *model) search(g grid, goal Goal) (best point, found bool, err error) {
	longest := m.timeAt(Cap{m.cpu.high(), m.gpu.high()}) * (1 + goal.MaxSlowdown) * (1 + rounding)
	toBeat := 0.0
	for at := range m.points(g) {
		if !(at.time <= longest && at.power <= goal.MaxPower*(1+rounding)) {
			continue
		}
		score, err := goal.Objective(at.power, at.time)
		if err != nil {
			return best, false, err
		}
		if math.IsNaN(score) {
			return best, false, fmt.Errorf("the objective is NaN at %s (power %g W, time %g s)", at.cap, at.power, at.time)
		}
		if !found || score < toBeat {
			best, found, toBeat = at, true, score*(1-math.Copysign(rounding, score))
		}
	}
	return best, found, nil
}

// unreachable explains which limit no cap keeps.
func (p *Profile) unreachable(goal Goal) error {
	allowed := p.frontWithin(goal.MaxPower)
	if len(allowed) == 0 {
		return fmt.Errorf("no cap keeps app %q within max_power = %g W: it draws at least %.1f W", p.app, goal.MaxPower, p.LeastPower())
	}
	return fmt.Errorf("no cap keeps app %q within max_slowdown = %g: the least slowdown that max_power allows is %s",
		p.app, goal.MaxSlowdown, units.Format(p.choice(allowed[len(allowed)-1]).Slowdown, "share"))
}
