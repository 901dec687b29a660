package run

import (
	"context"

	"patina/engine/interrupt"
)

// forEachNode does a step that visits every node and calls no policy. On a large machine, Ctrl-C abandons it.
func forEachNode[T any](ctx context.Context, s *Simulation, step func() (T, error)) (T, error) {
	const large = 1 << 16 // nodes; below that, the step takes milliseconds
	if s.machine.Len() < large {
		return step()
	}
	return interrupt.Await(ctx, step)
}
