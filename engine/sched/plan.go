package sched

import (
	"math"
	"slices"
)

// A plan says how many nodes are not booked, as steps in ascending time. The first begins now, the last never ends.
type plan []step

type step struct {
	time float64
	free int32
}

// forget drops the past.
func (p *plan) forget(now float64) {
	steps := *p
	past := 0
	for past+1 < len(steps) && steps[past+1].time <= now {
		past++
	}
	if past > 0 {
		steps = steps[:copy(steps, steps[past:])]
	}
	steps[0].time = now
	*p = steps
}

// earliest returns the first time at which a booking fits, if that is before its present start, and else that start.
// From its present start on it needs no room, as it has its own.
func (p plan) earliest(b booking) float64 {
	latest := b.start
	for i := 0; i < len(p) && p[i].time < latest; i++ {
		if p[i].free < b.need {
			continue
		}
		b.start = p[i].time
		end := b.end()
		if end > latest {
			end = latest
		}
		for i++; i < len(p) && p[i].time < end && p[i].free >= b.need; {
			i++
		}
		if i == len(p) || p[i].time >= end {
			return b.start
		}
	}
	return latest
}

// add gives a booking's nodes back to the plan (sign +1) or takes them (-1), from now on.
func (p *plan) add(b booking, sign int32) {
	start, end := max(b.start, (*p)[0].time), b.end()
	if end <= start {
		return
	}
	from := p.cut(start)
	to := len(*p)
	if !math.IsInf(end, 1) {
		to = p.cut(end)
	}
	for i := from; i < to; i++ {
		(*p)[i].free += sign * b.need
	}
	p.heal(to)
	p.heal(from)
}

// cut returns the index of the step that begins at a time, which it makes if there is none.
func (p *plan) cut(time float64) int {
	steps := *p
	lo, hi := 0, len(steps)
	for lo < hi {
		if mid := (lo + hi) / 2; steps[mid].time < time {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	if lo == len(steps) || steps[lo].time != time {
		*p = slices.Insert(steps, lo, step{time, steps[lo-1].free})
	}
	return lo
}

// heal removes a step that changes nothing.
func (p *plan) heal(i int) {
	if steps := *p; i > 0 && i < len(steps) && steps[i].free == steps[i-1].free {
		steps = append(steps[:i], steps[i+1:]...)
		*p = steps
	}
}
