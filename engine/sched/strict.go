package sched

import (
	"cmp"
	"math"
	"slices"

	"patina/engine/machine"
	"patina/engine/nodeset"
	"patina/engine/sim"
)

// Strict keeps a job on like nodes, so that one frequency suits them all. A job that some group could hold waits
// until one does, and takes the fullest such group. A wider job takes the nodes whose optimal frequencies vary least.
type Strict struct {
	fstar, cooling []float64 // by group; 0 where there is none
	parts, alive   []sim.Part
	picker         picker
}

// NewStrict returns the placement for a machine's groups.
func NewStrict(groups []machine.Group) *Strict {
	known := func(x float64) float64 {
		if math.IsNaN(x) {
			return 0
		}
		return x
	}
	p := &Strict{}
	for i := range groups {
		p.fstar, p.cooling = append(p.fstar, known(groups[i].FStar())), append(p.cooling, known(groups[i].Cooling()))
	}
	return p
}

// Place is a sim.Placement.
func (p *Strict) Place(s *sim.State, _ sim.JobID, n int32, candidates, dst nodeset.Set) (nodeset.Set, bool) {
	p.parts = s.Layout().Parts(p.parts, candidates)
	best := -1
	for i, part := range p.parts {
		if part.Nodes >= n && (best < 0 || p.fuller(part, p.parts[best])) {
			best = i
		}
	}
	if best >= 0 {
		return p.picker.pick(s, dst, candidates, p.parts[best:best+1], 0, n), true
	}
	p.alive = s.Layout().Parts(p.alive, s.Alive())
	if slices.ContainsFunc(p.alive, func(group sim.Part) bool { return group.Nodes >= n }) {
		return dst, false
	}
	return p.picker.pick(s, dst, candidates, p.evenest(n), 0, n), true
}

func (p *Strict) fuller(a, b sim.Part) bool {
	return a.Nodes < b.Nodes || a.Nodes == b.Nodes && p.cooling[a.Group] > p.cooling[b.Group]
}

// evenest returns the order in which to fill the groups. The least variance always belongs to neighbours in fstar,
// filled from one end, so it is enough to try each group as that end, going down and going up.
func (p *Strict) evenest(n int32) []sim.Part {
	const tie = 1e-12
	slices.SortStableFunc(p.parts, func(a, b sim.Part) int { return cmp.Compare(p.fstar[b.Group], p.fstar[a.Group]) })
	least, from, upward := math.Inf(1), 0, false
	for _, up := range [...]bool{false, true} {
		for i := range p.parts {
			if v := p.variance(p.parts[i:], n); v < least-tie {
				least, from, upward = v, i, up
			}
		}
		slices.Reverse(p.parts)
	}
	if upward {
		slices.Reverse(p.parts)
	}
	return p.parts[from:]
}

// variance is that of fstar over the first n nodes of the parts, or +Inf if they have fewer.
func (p *Strict) variance(parts []sim.Part, n int32) float64 {
	var sum, squares float64
	left := n
	for _, part := range parts {
		taken, f := min(left, part.Nodes), p.fstar[part.Group]
		sum, squares, left = sum+float64(taken)*f, squares+float64(taken)*f*f, left-taken
	}
	if left > 0 {
		return math.Inf(1)
	}
	mean := sum / float64(n)
	return squares/float64(n) - mean*mean
}
