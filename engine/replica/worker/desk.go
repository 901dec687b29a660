package worker

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"patina/engine/replica/protocol"
)

const jobsKept = 4 // whose code a worker keeps although it has no task of theirs

// A desk holds a worker's tasks, from their arrival until the manager has their answers.
type desk struct {
	newExecutor func() Executor
	changed     func() // there is something to tell the manager

	mu       sync.Mutex
	arrived  *sync.Cond
	tasks    map[protocol.TaskID]*task
	queue    []*task // not yet started, oldest first
	finished []*task
	work     map[int64]*protocol.Work
	patience *time.Timer
	closed   bool
}

type task struct {
	protocol.Assignment
	work     *protocol.Work
	since    time.Time          // of its arrival, then of its start, then of its end
	stop     context.CancelFunc // set while it runs
	answer   protocol.Answer
	answered bool
}

func newDesk(slots int, newExecutor func() Executor, changed func()) *desk {
	d := &desk{
		newExecutor: newExecutor, changed: changed,
		tasks: map[protocol.TaskID]*task{}, work: map[int64]*protocol.Work{},
	}
	d.arrived = sync.NewCond(&d.mu)
	d.patience = time.AfterFunc(protocol.Patience, d.letGo)
	for range slots {
		go d.runSlot()
	}
	return d
}

// statement returns what the manager should know: a batch of answers, and all else that is here.
func (d *desk) statement() *protocol.Sync {
	d.mu.Lock()
	defer d.mu.Unlock()
	now, statement, size := time.Now(), &protocol.Sync{}, 0
	for _, t := range d.finished {
		if size < protocol.BatchBytes {
			size += len(t.answer.Result.Value)
			t.answer.Age = now.Sub(t.since)
			statement.Answers = append(statement.Answers, t.answer)
		} else {
			statement.Holding = append(statement.Holding, protocol.Held{ID: t.ID, Age: t.answer.Runtime})
		}
	}
	for _, t := range d.tasks {
		if !t.answered {
			statement.Holding = append(statement.Holding, protocol.Held{ID: t.ID, Age: now.Sub(t.since)})
		}
	}
	if len(d.work) > jobsKept {
		clear(d.work)
		for _, t := range d.tasks {
			d.work[t.ID.Job] = t.work
		}
	}
	statement.Known = slices.Collect(maps.Keys(d.work))
	return statement
}

// obey forgets the answers that the manager has now stored, and follows its orders.
func (d *desk) obey(stored []protocol.Answer, orders *protocol.Orders) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, answer := range stored {
		delete(d.tasks, answer.ID)
	}
	for _, id := range orders.Cancel {
		d.drop(id)
	}
	d.queue, d.finished = slices.DeleteFunc(d.queue, d.dropped), slices.DeleteFunc(d.finished, d.dropped)
	for job, work := range orders.Work {
		d.work[job] = &work
	}
	now := time.Now()
	for _, assignment := range orders.Start {
		if work := d.work[assignment.ID.Job]; work != nil && d.tasks[assignment.ID] == nil {
			t := &task{Assignment: assignment, work: work, since: now}
			d.tasks[t.ID] = t
			d.queue = append(d.queue, t)
		}
	}
	if len(d.queue) > 0 {
		d.patience.Reset(protocol.Patience - now.Sub(d.queue[0].since))
		d.arrived.Broadcast()
	}
	if len(d.finished) > 0 {
		d.changed()
	}
}

func (d *desk) drop(id protocol.TaskID) {
	if t := d.tasks[id]; t != nil && t.stop != nil {
		t.stop()
	}
	delete(d.tasks, id)
}

func (d *desk) dropped(t *task) bool { return d.tasks[t.ID] != t }

// letGo gives back the tasks that have waited too long for a slot, and all behind them.
func (d *desk) letGo() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.queue) == 0 {
		return
	}
	if left := protocol.Patience - time.Since(d.queue[0].since); left > 0 {
		d.patience.Reset(left)
		return
	}
	for _, t := range d.queue {
		d.drop(t.ID)
	}
	d.queue = nil
	d.changed()
}

// close stops the tasks that run, and starts no more. Answers stay.
func (d *desk) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed, d.queue = true, nil
	for id, t := range d.tasks {
		if !t.answered {
			d.drop(id)
		}
	}
	d.arrived.Broadcast()
}

// take waits for a task and marks it as running under the context returned. It returns nil once the desk is closed.
func (d *desk) take() (context.Context, *task) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for len(d.queue) == 0 && !d.closed {
		d.arrived.Wait()
	}
	if d.closed {
		return nil, nil
	}
	t := d.queue[0]
	d.queue[0], d.queue = nil, d.queue[1:]
	var ctx context.Context
	if t.since = time.Now(); t.work.Timeout > 0 {
		ctx, t.stop = context.WithTimeout(context.Background(), t.work.Timeout)
	} else {
		ctx, t.stop = context.WithCancel(context.Background())
	}
	return ctx, t
}

// finish keeps the answer of a task, unless it was cancelled.
func (d *desk) finish(t *task, result protocol.Result, timedOut bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if t.stop(); d.dropped(t) {
		return
	}
	now := time.Now()
	t.answer = protocol.Answer{ID: t.ID, Result: result, TimedOut: timedOut, Runtime: now.Sub(t.since)}
	t.answered, t.since = true, now
	d.finished = append(d.finished, t)
	d.changed()
}
