package power

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"patina/engine/stats"
)

// An Interval holds the true saving of a chosen cap with 95% confidence. Without repeats both ends are NaN.
type Interval struct{ Low, High float64 }

// MayBeNoise reports whether a choice promises a saving that the scatter of the runs could explain.
func (i Interval) MayBeNoise(c Choice) bool { return c.Saving > 0 && i.Low <= 0 }

// SavingInterval says how far to trust the saving that Optimize found for a goal.
//
// The best of many noisy caps looks better than it is. So each round of the bootstrap takes the profile for the truth,
// measures it again with the scatter of the real repeats, chooses a cap afresh, and notes by how much the promise
// exceeds the truth. The interval is the saving less those excesses.
func (p *Profile) SavingInterval(ctx context.Context, goal Goal, chosen Choice, seed uint64) (Interval, error) {
	const rounds, tail = 400, 0.025
	if !p.HasRepeats() {
		return Interval{math.NaN(), math.NaN()}, nil
	}
	if chosen.Cap == p.Top() {
		return Interval{}, nil
	}
	deviations, g, top := p.sweep.deviations(), p.coarseGrid(), p.Top()
	stream := stats.NewStream(seed, "saving "+p.app, 0)
	again := p.sweep
	again.rows = slices.Clone(again.rows)
	excesses := make([]float64, rounds)
	for round := range excesses {
		if err := ctx.Err(); err != nil {
			return Interval{}, err
		}
		for i := range again.rows {
			p.measureAgain(&again.rows[i], deviations[stream.IntN(len(deviations))])
		}
		refit := again.fit()
		best, found, err := refit.search(g, goal)
		if err != nil {
			return Interval{}, err
		}
		if !found || best.cap == top { // which promises nothing, and so says nothing of a cap that does
			best = refit.pointAt(chosen.Cap)
		}
		excesses[round] = 1 - best.energy()/refit.pointAt(top).energy() - p.At(best.cap).Saving
	}
	slices.Sort(excesses)
	return Interval{
		Low:  chosen.Saving - max(stat.Quantile(1-tail, stat.Empirical, excesses, nil), 0),
		High: chosen.Saving - min(stat.Quantile(tail, stat.Empirical, excesses, nil), 0),
	}, nil
}

func (p *Profile) measureAgain(m *measurement, d deviation) {
	factor := math.Exp(d.power)
	m.CPUPower, m.GPUPower = p.cpu.at(m.Cap.CPU)*factor, p.gpu.at(m.Cap.GPU)*factor
	m.Time = p.Time(m.Cap) * math.Exp(d.time)
}
