package effect

import (
	"math"

	"patina/engine/sim"
)

// deaths is the part of Wear that finds when nodes die: an idle node when its health reaches 0, a busy one when its
// job ends. While the machine is too young for any node to die, it looks at none of them.
type deaths struct {
	weakest float64 // the lowest health at the start
	fastest float64 // the highest rate of wear so far
	old     bool
	due     float64 // once it is old, no node dies before this
	dying   []int32
}

// youthEnds returns a time before which no node can die.
func (d *deaths) youthEnds() float64 {
	const margin = 0.999 // for rounding
	return margin * d.weakest / d.fastest
}

// deathTime returns when a node that stays idle from now on dies, which may be now.
func (w *Wear) deathTime(node int32, now float64) float64 {
	const rounding = 1e-12
	n := &w.nodes[node]
	left := n.health - w.worn(node, now)
	if left <= rounding {
		return now
	}
	return now + left/n.idleRate
}

// watch looks at the nodes of a span that has just closed.
func (w *Wear) watch(span *sim.Span) {
	if !w.old {
		return
	}
	for _, r := range span.Nodes {
		for node := r.Lo; node < r.Hi; node++ {
			if at := w.deathTime(node, span.To); at < w.due {
				w.due = at
			}
		}
	}
}

// Next returns a time before which no node dies. The node that was due may have got a job since, so none need die then.
func (w *Wear) Next(*sim.State) float64 {
	if !w.old {
		return w.youthEnds()
	}
	return w.due
}

// Fire retires the nodes whose time has come.
func (w *Wear) Fire(c sim.Control) error {
	w.old, w.due, w.dying = true, math.Inf(1), w.dying[:0]
	for node := range c.Free().All() {
		if at := w.deathTime(node, c.Now()); at <= c.Now() {
			w.nodes[node].died = c.Now()
			w.dying = append(w.dying, node)
		} else if at < w.due {
			w.due = at
		}
	}
	if len(w.dying) > 0 {
		c.Retire(w.dying)
	}
	return nil
}

// MayUnblock is false: no death helps a job to start.
func (*Wear) MayUnblock(*sim.State) bool { return false }
