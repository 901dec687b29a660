package sim

import (
	"fmt"
	"math"
	"slices"

	"patina/engine/nodeset"
)

// A Control is a source's turn: a scheduler's powers, and the power to take nodes away and give them back.
type Control struct{ Pass }

// Disturb asks for a pass, after a change that the simulation cannot see for itself.
func (c Control) Disturb() { c.note(Upset) }

// IsDead reports whether a node has died.
func (s *State) IsDead(node int32) bool { return !s.whole.alive.Set().Contains(node) }

// DownCount returns the number of nodes that await repair.
func (s *State) DownCount() int32 { return s.whole.aliveCount - s.upCount() }

func (s *State) upCount() int32 { return s.cfg.Layout.nodes - int32(len(s.outages)) }

// Fail takes a node down, which ends the copy that runs on it. A node that is down or dead cannot fail.
func (c Control) Fail(node int32) {
	if _, out := c.outages[node]; out {
		return
	}
	if c.record.Totals.Failures++; c.record.Totals.Failures > maxSetbacks {
		c.Abort(fmt.Errorf("nodes have failed %d times, which is the limit: is their MTTF right?", maxSetbacks))
	}
	event := Event{Kind: OnFail, Job: NoJob}
	if !c.IsFree(node) {
		a, i := c.copyOn(node)
		event.Job, event.Start = a.job, a.firstStart
		if len(a.copies) > 1 {
			c.dropCopy(a, i)
		} else {
			c.interrupt(a, SpanFailed)
			c.leave(a, OnFail)
		}
	}
	event.Nodes = c.switchOff(node, false).Nodes
	c.announce(event)
}

// dropCopy ends one copy of an attempt that has others.
func (s *State) dropCopy(a *attempt, i int) {
	lost, size := a.copies[i], s.jobs.Size[a.job]
	a.copies = slices.Delete(a.copies, i, i+1)
	s.unlist(a)
	s.scratch.nodes = nodeset.Difference(s.scratch.nodes, a.nodes, lost.Nodes)
	s.scratch.parts = s.narrow(s.scratch.parts, a.parts, s.scratch.nodes)
	a.nodes, a.parts = append(a.nodes[:0], s.scratch.nodes...), append(a.parts[:0], s.scratch.parts...)
	a.need, a.watts = a.need-size, a.watts-lost.Watts
	s.list(a)
	s.vacate(lost.Nodes, size)
	s.record.Totals.Replica += float64(size) * (s.now - a.start)
	s.closeSpan(&lost, SpanFailed, 0)
	if s.cfg.NodeOrder != nil {
		s.cfg.NodeOrder.Rerank(s, lost.Nodes)
	}
}

// Repair brings a node back, unless it has died.
func (c Control) Repair(node int32) {
	if span, out := c.outages[node]; out && !c.IsDead(node) {
		c.switchOn(span)
	}
}

// Retire takes nodes away for good. None may be running a job, or be dead already.
func (c Control) Retire(nodes []int32) {
	for _, node := range nodes {
		if span, down := c.outages[node]; down {
			c.switchOn(span)
		}
		dead := c.switchOff(node, true).Nodes
		for _, p := range append(slices.Clip(c.pools), &c.whole) {
			if p.alive.Set().Contains(node) {
				p.alive.Remove(dead)
				p.aliveCount--
			}
		}
		c.announce(Event{Kind: OnDeath, Job: NoJob, Nodes: dead})
	}
	c.shed()
}

// switchOff opens an outage on an idle node.
func (s *State) switchOff(node int32, dead bool) *Span {
	span := &Span{Job: NoJob, From: s.now, Nodes: nodeset.Range(node, node+1), row: int32(len(s.record.Outages))}
	if s.cfg.IdleWatts != nil {
		span.Watts = -s.cfg.IdleWatts[s.cfg.Layout.Group(node)] * s.cfg.PUE
	}
	s.outages[node] = span
	s.idleDraw += span.Watts
	s.occupy(span.Nodes, 1)
	s.record.Outages = append(s.record.Outages, Outage{s.now, math.Inf(1), span.Watts, node, dead})
	s.note(Upset)
	for _, m := range s.cfg.Meters {
		m.Open(span)
	}
	return span
}

func (s *State) switchOn(span *Span) {
	delete(s.outages, span.Nodes[0].Lo)
	s.idleDraw -= span.Watts
	s.vacate(span.Nodes, 1)
	s.record.Outages[span.row].To, span.To = s.now, s.now
	s.note(Upset)
	for _, m := range s.cfg.Meters {
		m.Close(span)
	}
}
