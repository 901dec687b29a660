package gp

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls work on every core, for each piece of the range from 0 to n. The pieces depend on size alone,
// so a result does not depend on the number of cores.
func inParallel(ctx context.Context, n, size int, work func(lo, hi int)) error {
	return withWorkers(ctx, n, size, func() func(lo, hi int) { return work })
}

// withWorkers is inParallel for work that needs scratch space: hire is called once for each goroutine.
func withWorkers(ctx context.Context, n, size int, hire func() func(lo, hi int)) error {
	var taken atomic.Int64
	run := func() {
		work := hire()
		for ctx.Err() == nil {
			lo := int(taken.Add(int64(size))) - size
			if lo >= n {
				return
			}
			work(lo, min(lo+size, n))
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (n+size-1)/size) - 1 {
		others.Go(run)
	}
	run()
	others.Wait()
	return ctx.Err()
}
