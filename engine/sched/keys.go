package sched

import (
	"math"
	"slices"

	"patina/engine/sim"
)

// Keys appends the sort keys of a job or a node to dst. Lower keys go first, and later keys break ties.
// It gives at least one key, and no NaN.
type Keys func(s *sim.State, item int32, dst []float64) []float64

// A ranking remembers keys. Most orders have one key, so further ones are kept apart.
type ranking struct {
	keys    Keys
	first   []float64
	further [][]float64
	buffer  []float64
}

// update asks for an item's keys, and reports whether they have changed.
func (r *ranking) update(s *sim.State, item int32) bool {
	r.buffer = r.keys(s, item, r.buffer[:0])
	if len(r.buffer) == 0 {
		return false // the policy has aborted the run
	}
	changed := r.first[item] != r.buffer[0]
	r.first[item] = r.buffer[0]
	if len(r.buffer) > 1 || r.further != nil {
		r.further = reach(r.further, int32(len(r.first)-1))
		changed = changed || !slices.Equal(r.further[item], r.buffer[1:])
		r.further[item] = append(r.further[item][:0], r.buffer[1:]...)
	}
	return changed
}

func (r *ranking) compare(a, b int32) int {
	switch x, y := r.first[a], r.first[b]; {
	case x < y:
		return -1
	case x > y:
		return 1
	case r.further == nil:
		return 0
	}
	return slices.Compare(r.furtherOf(a), r.furtherOf(b))
}

func (r *ranking) furtherOf(item int32) []float64 {
	if int(item) < len(r.further) {
		return r.further[item]
	}
	return nil
}

// keyedQueue orders jobs by their keys.
type keyedQueue struct {
	ranking
	fixed bool
}

// ByKeys returns the queue order of a key function. Fixed keys are asked for once per job, and others at every pass.
func ByKeys(keys Keys, fixed bool) sim.QueueOrder {
	return &keyedQueue{ranking{keys: keys}, fixed}
}

func (k *keyedQueue) Enter(s *sim.State, job sim.JobID) {
	if int(job) < len(k.first) {
		return // it has been here before
	}
	k.first = reach(k.first, job)
	k.first[job] = math.Inf(1)
	if k.fixed {
		k.update(s, int32(job))
	}
}

func (k *keyedQueue) Refresh(s *sim.State) bool {
	if k.fixed {
		return false
	}
	changed := false
	for job := range s.Queue().All() {
		if changed = k.update(s, int32(job)) || changed; s.Err() != nil {
			break
		}
	}
	return changed
}

func (k *keyedQueue) Compare(a, b sim.JobID) int { return k.compare(int32(a), int32(b)) }

// JobKeys returns the keys of a built-in queue order that needs no history, or nil if there is none of that name.
func JobKeys(name string) Keys {
	var key func(s *sim.State, job sim.JobID) float64
	switch name {
	case "shortest":
		key = (*sim.State).Estimate
	case "longest":
		key = func(s *sim.State, job sim.JobID) float64 { return -s.Estimate(job) }
	case "smallest":
		key = func(s *sim.State, job sim.JobID) float64 { return float64(s.Size(job)) }
	case "largest":
		key = func(s *sim.State, job sim.JobID) float64 { return -float64(s.Size(job)) }
	case "area":
		key = func(s *sim.State, job sim.JobID) float64 { return float64(s.Size(job)) * s.Estimate(job) }
	default:
		return nil
	}
	return func(s *sim.State, job int32, dst []float64) []float64 { return append(dst, key(s, sim.JobID(job))) }
}
