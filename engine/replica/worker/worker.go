// Package worker is the process that runs tasks. It registers with the manager, sends heartbeats, and keeps each
// answer until the manager has stored it, so that no work is lost while the manager or NATS is away.
package worker

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"patina/engine/replica/link"
	"patina/engine/replica/protocol"
)

const (
	firstHeartbeat = 100 * time.Millisecond // until the manager says how often
	farewellTime   = time.Second
)

// An Executor runs the tasks of one slot, one at a time.
type Executor interface {
	// Run returns the result of a task, or the task's own error. It should return soon after ctx ends.
	Run(ctx context.Context, work *protocol.Work, id protocol.TaskID, input []byte) ([]byte, error)
}

// Config is what a worker needs.
type Config struct {
	Access          link.Access
	Name            string
	Characteristics protocol.Characteristics
	NewExecutor     func() Executor
}

// Check returns the reason why a manager would refuse such a worker, if there is one.
func (c *Config) Check() error {
	sync := protocol.Sync{Identity: protocol.Identity{Name: c.Name}, Characteristics: c.Characteristics}
	return (&protocol.Request{Sync: &sync}).Check()
}

type worker struct {
	Config
	identity protocol.Identity
	link     *link.Link
	desk     *desk
	host     *monitor
	wake     chan struct{} // holds a value while there is reason to sync
	interval atomic.Int64  // between heartbeats
}

// Run works for a pool until ctx ends, waiting for its manager as long as it takes. It returns an error if the
// pool refuses it.
func Run(ctx context.Context, config Config) error {
	if err := config.Check(); err != nil {
		return err
	}
	w := &worker{
		Config: config, identity: protocol.Identity{Name: config.Name, Incarnation: rand.Uint64() | 1},
		host: newMonitor(), wake: make(chan struct{}, 1),
	}
	w.interval.Store(int64(firstHeartbeat))
	err := link.Persist(ctx, func() (err error) { w.link, err = link.Dial(config.Access); return err })
	if err == nil {
		defer w.link.Close()
		err = w.work(ctx)
	}
	if ctx.Err() != nil {
		return nil // being told to stop is no failure
	}
	return err
}

func (w *worker) work(ctx context.Context) error {
	if err := w.link.OnNudge(w.identity.Incarnation, w.wakeUp); err != nil {
		return err
	}
	w.desk = newDesk(w.Characteristics.Slots, w.NewExecutor, w.wakeUp)
	group, working := errgroup.WithContext(ctx)
	group.Go(func() error { return w.beat(working) })
	group.Go(func() error { return w.keepInSync(working) })
	err := group.Wait()

	w.desk.close()
	farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
	defer cancel()
	_ = w.sync(farewell, true) // unheard, the worker merely counts as failed
	return err
}

func (w *worker) wakeUp() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *worker) keepInSync(ctx context.Context) error {
	for {
		if err := link.Persist(ctx, func() error { return w.sync(ctx, false) }); err != nil {
			return err
		}
		select {
		case <-w.wake:
		case <-ctx.Done():
			return nil
		}
	}
}

func (w *worker) sync(ctx context.Context, leaving bool) error {
	sync := w.desk.statement()
	sync.Identity, sync.Characteristics, sync.Experience = w.identity, w.Characteristics, w.host.latest()
	sync.Leaving = leaving
	orders, err := w.ask(ctx, &protocol.Request{Sync: sync})
	if err == nil {
		w.host.completed.Add(int64(len(sync.Answers)))
		w.desk.obey(sync.Answers, orders)
	}
	return err
}

// beat sends heartbeats. It waits little for a reply, since a lost one must not hold up the next.
func (w *worker) beat(ctx context.Context) error {
	for {
		interval := time.Duration(w.interval.Load())
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return nil
		}
		brief, cancel := context.WithTimeout(ctx, 2*interval)
		_, err := w.ask(brief, &protocol.Request{Heartbeat: &protocol.Heartbeat{Identity: w.identity, Experience: w.host.sample()}})
		if cancel(); err != nil {
			w.wakeUp() // a sync persists, warns, and tells a passing failure from a lasting one
		}
	}
}

func (w *worker) ask(ctx context.Context, request *protocol.Request) (*protocol.Orders, error) {
	reply, err := w.link.Call(ctx, request)
	if err != nil {
		return nil, err
	}
	if reply.Orders == nil || reply.Orders.Heartbeat <= 0 {
		return nil, errors.New("the manager's reply holds no orders")
	}
	if w.interval.Store(int64(reply.Orders.Heartbeat)); reply.Orders.Sync {
		w.wakeUp()
	}
	return reply.Orders, nil
}
