package sched

import (
	"patina/engine/nodeset"
	"patina/engine/sim"
)

// A picker takes nodes group by group. It holds the buffers for that.
type picker struct {
	taken                   nodeset.Pool
	group, skipped, further nodeset.Set
}

// pick lines the candidates up by the given parts, and in node order within each. It passes over skip of them, and
// returns the next n, written over dst.
func (p *picker) pick(s *sim.State, dst, candidates nodeset.Set, parts []sim.Part, skip, n int32) nodeset.Set {
	p.taken.Reset(nil)
	for _, part := range parts {
		passed := min(skip, part.Nodes)
		skip -= passed
		count := min(n, part.Nodes-passed)
		if count == 0 {
			continue
		}
		n -= count
		p.group = s.Layout().InGroup(p.group, candidates, part.Group)
		p.further = s.First(p.further, p.group, passed+count)
		p.taken.Add(p.further)
		if passed > 0 {
			p.skipped = s.First(p.skipped, p.group, passed)
			p.taken.Remove(p.skipped)
		}
	}
	return append(dst[:0], p.taken.Set()...)
}
