package sched

import (
	"math"

	"patina/engine/sim"
)

// A reservation is EASY's promise to the head of the queue: a time to start, and what is to spare at that time.
type reservation struct {
	shadow     float64 // +Inf if the head cannot start whichever jobs end
	spareNodes int32
	spareWatts float64
	ending     int // running jobs that are expected to end by the shadow time
}

// reserve finds the earliest expected end by which the head would have its nodes and its watts.
func reserve(s *sim.State, head sim.JobID, q *sim.Quote) reservation {
	r := reservation{shadow: s.Now(), spareNodes: s.FreeCount() - s.Need(head), spareWatts: math.Inf(1)}
	if s.Budgeted() && s.QuoteOn(head, s.Alive(), nil, q) {
		var limit float64
		r.shadow, limit = s.Opening(q)
		r.spareWatts = sim.Slack(s.Power()+q.Watts, limit)
	}
	r.extend(s)
	return r
}

// extend counts in running jobs until the head fits, and then all others that are expected to end by the same time.
func (r *reservation) extend(s *sim.State) {
	budgeted := s.Budgeted()
	for n := s.RunningCount(); r.ending < n; r.ending++ {
		h := s.Running(r.ending)
		if h.End > r.shadow {
			if r.spareNodes >= 0 && r.spareWatts >= 0 {
				return
			}
			r.shadow = h.End
		}
		r.spareNodes += h.Nodes
		if budgeted {
			r.spareWatts += s.WattsOf(h.Job)
		}
	}
	if r.spareNodes < 0 || r.spareWatts < 0 {
		r.shadow = math.Inf(1)
	}
}

// Worthwhile describes the waiting jobs that could start now and either end by the shadow time or keep within the
// spare nodes and watts. It errs on the side of including a job: its quote decides.
func Worthwhile(s *sim.State, shadow float64, spareNodes int32, spareWatts float64) sim.Fit {
	const rounding = 1 + 1e-15
	bounds := s.Bounds()
	fit := sim.Fit{Nodes: s.FreeCount(), Spare: spareNodes, Estimate: math.Inf(1)}
	if bounds.Speed <= math.MaxFloat64 {
		fit.Estimate = (shadow*rounding - s.Now()) * bounds.Speed
	}
	if bounds.Watts > 0 {
		fit.Nodes = nodesWithin(sim.Slack(s.Power(), s.PowerLimit()), bounds.Watts, fit.Nodes)
		fit.Spare = nodesWithin(spareWatts, bounds.Watts, fit.Spare)
	}
	return fit
}

func nodesWithin(watts, perNode float64, most int32) int32 {
	const rounding = 1e-6
	if n := watts/perNode + rounding; n < float64(most) {
		return int32(max(n, 0))
	}
	return most
}
