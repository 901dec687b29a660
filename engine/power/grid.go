package power

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// A point is a profile at one cap.
type point struct {
	cap         Cap
	power, time float64
}

func (p point) energy() float64 { return p.power * p.time }

func (m *model) pointAt(c Cap) point { return point{c, m.powerAt(c), m.timeAt(c)} }

// A grid is the caps that a search tries.
type grid struct{ cpu, gpu []float64 }

// fineGrid has steps of 0.1 W for a single cap and 1 W for two, which is finer than hardware follows a cap.
func (p *Profile) fineGrid() grid {
	if p.Dual() {
		return grid{axis(p.cpu.caps, 0, 10, 1000), axis(p.gpu.caps, 0, 10, 1000)}
	}
	return grid{axis(p.cpu.caps, -1, 100, 20000), p.gpu.caps}
}

// coarseGrid serves the bootstrap, which searches hundreds of times, and drawing.
func (p *Profile) coarseGrid() grid {
	if p.Dual() {
		return grid{axis(p.cpu.caps, 1, 4, 40), axis(p.gpu.caps, 1, 4, 40)}
	}
	return grid{axis(p.cpu.caps, 0, 40, 400), p.gpu.caps}
}

// axis returns the measured caps and the multiples of 10^exponent between them. For a phone or a whole rack, the
// exponent changes until the number of steps is in the given range.
func axis(measured []float64, exponent int, fewest, most float64) []float64 {
	low, high := measured[0], measured[len(measured)-1]
	if high-low <= 1e-9*high {
		return measured
	}
	for (high-low)/math.Pow10(exponent) < fewest {
		exponent--
	}
	for (high-low)/math.Pow10(exponent) > most {
		exponent++
	}
	// Dividing gives the float nearest to 178.3, where multiplying by 0.1 does not.
	numerator, denominator := math.Pow10(max(exponent, 0)), math.Pow10(max(-exponent, 0))
	caps := make([]float64, 0, int((high-low)/numerator*denominator)+len(measured)+1)
	for k := math.Ceil(low / numerator * denominator); len(measured) > 0; {
		if step := k * numerator / denominator; step >= measured[0] {
			caps, measured = append(caps, measured[0]), measured[1:]
		} else if k++; len(caps) > 0 && step > caps[len(caps)-1] {
			caps = append(caps, step)
		}
	}
	return caps
}

// points walks a grid from the highest caps down, the GPU's fastest.
func (m *model) points(g grid) iter.Seq[point] {
	return func(yield func(point) bool) {
		if m.smooth != nil {
			for _, limit := range slices.Backward(g.cpu) {
				if !yield(m.pointAt(Watts(limit))) {
					return
				}
			}
			return
		}
		places, watts := make([]between, len(g.gpu)), make([]float64, len(g.gpu))
		for j, limit := range g.gpu {
			places[j], watts[j] = m.gpu.locate(limit), m.gpu.at(limit)
		}
		for _, limit := range slices.Backward(g.cpu) {
			place, cpuWatts := m.cpu.locate(limit), m.cpu.at(limit)
			for j := len(g.gpu) - 1; j >= 0; j-- {
				if !yield(point{Cap{limit, g.gpu[j]}, cpuWatts + watts[j], m.bilinearTime(place, places[j])}) {
					return
				}
			}
		}
	}
}

// findFront returns the caps worth having: by rising power, each faster than all before it.
func (p *Profile) findFront() []point {
	g := p.fineGrid()
	all := slices.AppendSeq(make([]point, 0, len(g.cpu)*len(g.gpu)), p.points(g))
	all = dropClearlyBeaten(all)
	slices.SortFunc(all, func(a, b point) int {
		if a.power != b.power {
			return cmp.Compare(a.power, b.power)
		}
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(b.cap.CPU, a.cap.CPU), cmp.Compare(b.cap.GPU, a.cap.GPU))
	})
	front := all[:1]
	for _, candidate := range all[1:] {
		if candidate.time < front[len(front)-1].time {
			front = append(front, candidate)
		}
	}
	return slices.Clone(front)
}

// dropClearlyBeaten spares the sort most of a grid of two caps: it bins by power, and drops the points that are no
// faster than one in a lower bin.
func dropClearlyBeaten(points []point) []point {
	const bins = 512
	highest := 0.0
	for _, p := range points {
		highest = max(highest, p.power)
	}
	bin := func(p point) int { return int(p.power / highest * (bins - 1)) }
	fastestBelow := slices.Repeat([]float64{math.Inf(1)}, bins+1)
	for _, p := range points {
		fastestBelow[bin(p)+1] = min(fastestBelow[bin(p)+1], p.time)
	}
	for i := range bins {
		fastestBelow[i+1] = min(fastestBelow[i+1], fastestBelow[i])
	}
	return slices.DeleteFunc(points, func(p point) bool { return p.time >= fastestBelow[bin(p)] })
}

// LeastPower returns the lowest power that any cap gives.
func (p *Profile) LeastPower() float64 { return p.front()[0].power }
