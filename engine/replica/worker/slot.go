package worker

import (
	"context"
	"sync/atomic"
	"time"

	"patina/engine/replica/protocol"
)

// grace is how long a task that was told to stop may take to do so.
const grace = time.Second

// runSlot runs tasks until the desk closes, or until one of them will not stop.
func (d *desk) runSlot() {
	executor := d.newExecutor()
	for {
		if ctx, t := d.take(); t == nil || !d.run(ctx, t, executor) {
			return
		}
	}
}

// run runs one task, and reports whether the slot is still this goroutine's. A goroutine cannot be killed, so one
// that is stuck in a task is left behind, and another takes over its slot.
func (d *desk) run(ctx context.Context, t *task, executor Executor) bool {
	var over atomic.Bool
	unwatch := context.AfterFunc(ctx, func() {
		if time.Sleep(grace); over.CompareAndSwap(false, true) {
			d.finish(t, protocol.Result{}, true)
			d.runSlot()
		}
	})
	result := execute(ctx, t, executor)
	if unwatch(); !over.CompareAndSwap(false, true) {
		return false
	}
	if ctx.Err() != nil {
		d.finish(t, protocol.Result{}, true)
	} else {
		d.finish(t, result, false)
	}
	return true
}

func execute(ctx context.Context, t *task, executor Executor) protocol.Result {
	value, err := executor.Run(ctx, t.work, t.ID, t.Input)
	if err == nil {
		err = protocol.CheckSize("the result", len(value))
	}
	if err != nil {
		return protocol.Failure("%.1000000s", err) // the text of an error is a payload too
	}
	return protocol.Result{Value: value}
}
