package run

import (
	"cmp"
	"context"
	"fmt"

	"patina/engine/interrupt"
	"patina/engine/sched"
	"patina/engine/sim"
)

// forEachNode does a step that visits every node and calls no policy. On a large machine, Ctrl-C abandons it.
func forEachNode[T any](ctx context.Context, s *Simulation, step func() (T, error)) (T, error) {
	const large = 1 << 16 // nodes; below that, the step takes milliseconds
	if s.machine.Len() < large {
		return step()
	}
	return interrupt.Await(ctx, step)
}

// sortNodes asks for all keys before it sorts, so that Ctrl-C, or a policy that fails, ends either part at once.
func (s *Simulation) sortNodes(ctx context.Context, keysOf sched.Keys) ([]int32, error) {
	var all, keys []float64
	ends := make([]int, 1, s.machine.Len()+1)
	for id := range int32(s.machine.Len()) {
		if keys = keysOf(nil, id, keys[:0]); len(keys) == 0 || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("node_order gave no key for node %d", id+1))
		}
		all = append(all, keys...)
		ends = append(ends, len(all))
	}
	return forEachNode(ctx, s, func() ([]int32, error) {
		return sched.SortNodes(s.machine.Len(), func(_ *sim.State, id int32, dst []float64) []float64 {
			return append(dst, all[ends[id]:ends[id+1]]...)
		}), nil
	})
}
