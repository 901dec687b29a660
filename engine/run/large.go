package run

import (
	"context"

	"patina/engine/interrupt"
	"patina/engine/sched"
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
	sort, err := sched.RankNodes(ctx, s.machine.Len(), keysOf)
	if err != nil {
		return nil, err
	}
	return forEachNode(ctx, s, func() ([]int32, error) { return sort(), nil })
}
