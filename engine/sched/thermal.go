package sched

import (
	"cmp"
	"slices"

	"patina/engine/nodeset"
	"patina/engine/sim"
)

// Thermal saves the best cooled nodes for the jobs that heat most. A job takes the candidates on which it would be
// coolest, after leaving as many as it can of them to the hotter jobs that are waiting. It never refuses.
type Thermal struct {
	// Temperature predicts that of a group's nodes under a job.
	Temperature func(job sim.JobID, group int32) float64
	// Hottest is the highest temperature that any job gives a group.
	Hottest func(group int32) float64
	parts   []sim.Part
	picker  picker
}

// Place is a sim.Placement.
func (t *Thermal) Place(s *sim.State, job sim.JobID, n int32, candidates, dst nodeset.Set) (nodeset.Set, bool) {
	t.parts = s.Layout().Parts(t.parts, candidates)
	var leave int32
	reference := t.parts[0].Group // jobs are compared on one group, whichever
	if heat, spare := t.Temperature(job, reference), candidates.Len()-n; spare > 0 && heat < t.Hottest(reference) {
		for other := range s.Queue().All() {
			if t.Temperature(other, reference) > heat {
				if leave = min(spare, leave+s.Need(other)); leave == spare {
					break
				}
			}
		}
	}
	slices.SortStableFunc(t.parts, func(a, b sim.Part) int {
		return cmp.Compare(t.Temperature(job, a.Group), t.Temperature(job, b.Group))
	})
	return t.picker.pick(s, dst, candidates, t.parts, leave, n), true
}
