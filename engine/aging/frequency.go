package aging

import (
	"errors"
	"fmt"
	"math"
)

// ParallelFrequency returns the frequency at which a job on counts[g] nodes of each model uses up the least of their
// lifetime work for the work it gets. It is the paper's best rule, and depends on neither health nor lifetimes.
func ParallelFrequency(models []*Model, counts []int) (float64, error) {
	return PriceFrequency(models, counts, 0, math.Inf(1))
}

// PriceFrequency is ParallelFrequency when node time has a price too: each second of a node costs as much as mu GHz·s
// of work, so jobs run faster. The result is at most limit.
func PriceFrequency(models []*Model, counts []int, mu, limit float64) (float64, error) {
	if !(mu >= 0) || math.IsInf(mu, 1) {
		return 0, fmt.Errorf("the price must be finite and 0 or more GHz, not %g", mu)
	}
	if len(models) != len(counts) {
		return 0, fmt.Errorf("there must be a count for each model, but there are %d counts for %d models", len(counts), len(models))
	}
	job := mix{mu: mu, parts: make([]part, 0, len(models))}
	for g, m := range models {
		switch {
		case counts[g] < 0:
			return 0, fmt.Errorf("count %d is %d: it must be 0 or more", g+1, counts[g])
		case counts[g] == 0:
			continue
		case m == nil || math.IsNaN(m.fstar):
			return 0, fmt.Errorf("group %d has no optimal frequency: it needs an aging model of frequency whose work has a peak", g+1)
		}
		best := m.fstar
		if mu > 0 {
			best = m.bestAlone(mu)
		}
		job.parts = append(job.parts, part{m, float64(counts[g]), best, m.shape(best)})
	}
	if len(job.parts) == 0 {
		return 0, errors.New("the counts must include at least one node")
	}
	return min(job.cheapest(), limit), nil
}

// bestAlone returns the frequency that maximises (f - mu) MTTF(f): what a node's life is worth when time costs mu.
func (m *Model) bestAlone(mu float64) float64 {
	slope := func(f float64) float64 {
		_, decay := m.shapeAndDecay(f)
		return (1-mu/f)*decay - 1
	}
	if m.kind == Custom {
		loss := func(f float64) float64 { return -math.Log(max(f-mu, 0)) - m.shape(f) }
		end := m.table.end()
		return scanThenSolve(loss, slope, min(max(mu, m.table.Step), end), end, len(m.table.Logs))
	}
	high := m.fstar + mu
	for slope(high) < 0 {
		high *= 2
	}
	return crossing(slope, m.fstar, high)
}

// A mix is the nodes of one job.
type mix struct {
	mu    float64
	parts []part
}

// A part is the nodes of one model.
type part struct {
	model       *Model
	count       float64
	best        float64 // their frequency if they ran alone
	shapeAtBest float64
}

// cost returns what a unit of work at f costs in wear and time, and a number with the sign of its derivative.
// A search for the zero of the latter gives every digit, where a search on the cost gives half of them.
func (x mix) cost(f float64) (cost, slope float64) {
	for _, p := range x.parts {
		shape, decay := p.model.shapeAndDecay(f)
		wear := (p.best - x.mu) * math.Exp(p.shapeAtBest-shape) // worth of a whole life, over the MTTF at f
		cost += p.count * (wear + x.mu) / f
		slope += p.count * (wear*(decay-1) - x.mu)
	}
	return cost, slope
}

func (x mix) cheapest() float64 {
	low, high, known, smooth := math.Inf(1), 0.0, math.Inf(1), true
	for _, p := range x.parts {
		low, high, known = min(low, p.best), max(high, p.best), min(known, p.model.MaxFrequency())
		smooth = smooth && p.model.kind != Custom
	}
	if low == high {
		return low
	}
	slope := func(f float64) float64 { _, s := x.cost(f); return s }
	if smooth {
		return crossing(slope, low, high)
	}
	const scanned = 256 // a custom model may have several peaks
	return scanThenSolve(func(f float64) float64 { c, _ := x.cost(f); return c }, slope, low, min(high, known), scanned)
}

// scanThenSolve minimises loss between low and high: first among equal steps, then by its slope around the best one.
func scanThenSolve(loss, slope func(float64) float64, low, high float64, steps int) float64 {
	step := (high - low) / float64(steps)
	best, least := high, loss(high)
	for i := range steps {
		f := low + float64(i)*step
		if value := loss(f); value < least {
			best, least = f, value
		}
	}
	return crossing(slope, max(best-step, low), min(best+step, high))
}

// crossing returns where rising goes through 0 between low and high, or the end that is nearest to doing so.
// It is false position with the Illinois rule, and halves the interval whenever that is slow or overflows.
func crossing(rising func(float64) float64, low, high float64) float64 {
	const tolerance, falsePositionRounds = 1e-14, 24
	below, above := rising(low), rising(high)
	if below >= 0 {
		return low
	}
	if above <= 0 {
		return high
	}
	for round, side := 0, 0; high-low > tolerance*high; round++ {
		x := low + (high-low)*below/(below-above)
		if math.IsInf(above, 1) || math.IsNaN(x) || round >= falsePositionRounds {
			x = low + (high-low)/2
		}
		margin := tolerance * high / 2 // stepping just past a root that has been found closes the interval
		x = min(max(x, low+margin), high-margin)
		switch y := rising(x); {
		case y == 0 || x == low || x == high:
			return x
		case y < 0:
			if side < 0 {
				above /= 2
			}
			low, below, side = x, y, -1
		default:
			if side > 0 {
				below /= 2
			}
			high, above, side = x, y, 1
		}
	}
	return low + (high-low)/2
}
