package dispatch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"patina/engine/replica/protocol"
	"patina/engine/resilience"
)

// A candidate is one further copy that a running task calls for.
type candidate struct {
	task  *task
	value float64 // seconds of work that the copy is expected to save
}

// replicate gives the slots that are left to further copies of adaptive tasks. First copies have gone before: a
// further one helps only if all earlier ones fail, so it is never worth as much.
func (d *Dispatcher) replicate() {
	var spare []*worker
	slots := 0
	for _, w := range d.workers {
		if w.working() && len(w.held) < w.Slots {
			spare = append(spare, w)
			slots += w.Slots - len(w.held)
		}
	}
	if slots == 0 {
		return
	}
	candidates := d.candidates(len(spare))
	if len(candidates) == 0 {
		return
	}
	slices.SortStableFunc(spare, d.byReliability)
	for _, c := range worthiest(candidates, slots) {
		i := slices.IndexFunc(spare, func(w *worker) bool {
			return len(w.held) < w.Slots && w.CanRun(c.task.job.spec) && d.suits(w, c.task)
		})
		if i >= 0 {
			d.assign(c.task, spare[i])
		}
	}
}

// candidates returns the copies that would bring each running task up to its target, at most so many for each.
func (d *Dispatcher) candidates(most int) (candidates []candidate) {
	for _, w := range d.workers {
		for _, a := range w.held {
			if t := a.task; t.copies[0] == a && t.job.adapts() {
				candidates = append(candidates, d.callsFor(t, most)...)
			}
		}
	}
	return candidates
}

func (j *job) adapts() bool {
	return j.Mode == protocol.Adaptive && j.spec.Copies == 0 && len(j.spec.CopiesRule) == 0
}

func (d *Dispatcher) callsFor(t *task, most int) (copies []candidate) {
	// A task that has outrun the estimate, or has none, takes at least as long as it has so far.
	runtime := max(t.job.Runtime, d.now.Sub(t.copies[0].placed)).Seconds()
	risk, allowed := 1.0, 1-t.job.spec.Target
	for _, a := range t.copies {
		risk *= 1 - Survival(d.mttf(a.worker), runtime)
	}
	for p := Survival(d.poolMTTF(), runtime); risk > allowed && len(copies) < most; risk *= 1 - p {
		copies = append(copies, candidate{t, runtime * risk * p})
	}
	return copies
}

// Survival is the chance that a worker outlasts a task, if its life is exponential. Times are in seconds.
func Survival(mttf, runtime float64) float64 { return math.Exp(-1 / resilience.Index(mttf, runtime)) }

// worthiest returns the candidates that save the most work within the slots, the best first.
func worthiest(candidates []candidate, slots int) []candidate {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.value, a.value) })
	values, weights := make([]float64, len(candidates)), make([]int, len(candidates))
	for i, c := range candidates {
		values[i], weights[i] = c.value, 1
	}
	indices, _, err := resilience.Knapsack(context.Background(), values, weights, slots)
	if err != nil { // its table would be past the limit; with equal weights, the best ones are the optimum too
		return candidates[:min(slots, len(candidates))]
	}
	chosen := make([]candidate, len(indices))
	for i, index := range indices {
		chosen[i] = candidates[index]
	}
	return chosen
}
