package dispatch

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"patina/engine/replica/protocol"
	"patina/engine/suggest"
)

const (
	priorMTTF   = 24 * time.Hour // of a pool that has not yet been watched
	mostRetired = 8
)

type worker struct {
	protocol.Record
	protocol.Characteristics
	experience protocol.Experience

	incarnation uint64   // 0 until this manager has heard of it
	retired     []uint64 // the latest earlier incarnations
	expected    bool     // it was alive when the last manager ended
	lost        bool     // it is not alive, and did not say goodbye
	heard       time.Time
	silent      int // ticks since

	held    []*attempt // in the order that the worker starts them
	backlog time.Duration
	news    bool // it should ask for orders
	nudged  bool // and has been told so
}

func (w *worker) trusted() bool { return w.Outvoted < mostOutvoted }
func (w *worker) working() bool { return w.Alive && w.trusted() }

func (d *Dispatcher) find(name string) (position int, found bool) {
	return slices.BinarySearchFunc(d.workers, name, func(w *worker, name string) int { return strings.Compare(w.Name, name) })
}

// remember lists a worker that this manager has not heard from.
func (d *Dispatcher) remember(record protocol.Record) {
	w := &worker{Record: record, expected: record.Alive}
	if w.Alive = false; w.expected {
		d.expected++
	}
	d.observed += w.Observed
	d.failures += w.Failures
	position, _ := d.find(w.Name)
	d.workers = slices.Insert(d.workers, position, w)
}

// admit returns the worker that sent a message, and registers it if need be. A new process under the name of a
// living worker tells of that one's death sooner than its silence would.
func (d *Dispatcher) admit(sync *protocol.Sync) (*worker, error) {
	position, found := d.find(sync.Name)
	if !found {
		d.remember(protocol.Record{Name: sync.Name})
	}
	w := d.workers[position]
	if slices.Contains(w.retired, sync.Incarnation) {
		return nil, fmt.Errorf("another worker has taken the name %q: give each its own", sync.Name)
	}
	d.hear(w, sync.Experience)
	if w.incarnation != sync.Incarnation {
		if w.Alive {
			d.lose(w)
		}
		w.retired = append(w.retired[max(0, len(w.retired)+1-mostRetired):], w.incarnation)
		w.incarnation, w.Characteristics = sync.Incarnation, sync.Characteristics
	}
	if w.expected {
		w.expected = false
		d.expected--
	}
	if !w.Alive {
		w.Alive, w.lost = true, false
		d.roster++
		d.store.SaveWorker(w.Record)
	}
	return w, nil
}

func (d *Dispatcher) hear(w *worker, experience protocol.Experience) {
	if w.Alive {
		lived := min(d.now.Sub(w.heard), 2*d.Heartbeat())
		w.Observed += lived
		d.observed += lived
	}
	w.heard, w.silent, w.experience = d.now, 0, experience
}

// lose counts a failure against a worker. Only the tasks that it had started are blamed.
func (d *Dispatcher) lose(w *worker) {
	w.Failures++
	d.failures++
	w.lost = true
	for _, a := range w.held {
		a.task.suspect = a.task.suspect || a.sent
	}
	for started := 0; started < w.Slots && len(w.held) > 0 && w.held[0].sent; started++ {
		d.blame(w.held[0])
	}
	d.dismiss(w)
}

// dismiss takes a worker out of the pool, and gives its tasks to others.
func (d *Dispatcher) dismiss(w *worker) {
	for len(w.held) > 0 {
		w.held[0].withdraw()
	}
	w.Alive, w.news = false, false
	d.roster++
	d.store.SaveWorker(w.Record)
}

// withdraw takes back an attempt that its worker does not have, leaving no trace in the log.
func (a *attempt) withdraw() {
	a.remove()
	a.task.requeue()
}

// Trust forgives a worker the votes that it has lost.
func (d *Dispatcher) Trust(name string) error {
	position, found := d.find(name)
	if !found {
		names := make([]string, len(d.workers))
		for i, w := range d.workers {
			names[i] = w.Name
		}
		return suggest.Unknown("worker", name, names)
	}
	w := d.workers[position]
	w.Outvoted = 0
	d.roster++
	d.store.SaveWorker(w.Record)
	return nil
}

// SaveWorkers writes the records of living workers to the store.
func (d *Dispatcher) SaveWorkers() {
	for _, w := range d.workers {
		if w.Alive {
			d.store.SaveWorker(w.Record)
		}
	}
}

// Workers returns those that this manager has heard from, by name.
func (d *Dispatcher) Workers() []protocol.Worker {
	return d.describe(slices.DeleteFunc(slices.Clone(d.workers), func(w *worker) bool { return w.incarnation == 0 }))
}

func (d *Dispatcher) describe(workers []*worker) []protocol.Worker {
	described := make([]protocol.Worker, len(workers))
	for i, w := range workers {
		described[i] = protocol.Worker{
			Record: w.Record, Characteristics: w.Characteristics, Experience: w.experience, State: w.state(), MTTF: d.mttf(w),
		}
	}
	return described
}

func (w *worker) state() protocol.WorkerState {
	switch {
	case w.lost:
		return protocol.Silent
	case !w.Alive:
		return protocol.Left
	case !w.trusted():
		return protocol.Distrusted
	}
	return protocol.Working
}

// poolMTTF is the time observed over the failures of all workers, in seconds.
func (d *Dispatcher) poolMTTF() float64 {
	if d.failures == 0 {
		return (priorMTTF + d.observed).Seconds()
	}
	return max(d.observed, time.Millisecond).Seconds() / float64(d.failures)
}

// mttf estimates one worker's, in seconds. Its prior is one more life, of the pool's average length.
func (d *Dispatcher) mttf(w *worker) float64 {
	return (w.Observed.Seconds() + d.poolMTTF()) / float64(w.Failures+1)
}

func (d *Dispatcher) fitFor(spec *protocol.Spec) []*worker {
	return slices.DeleteFunc(slices.Clone(d.workers), func(w *worker) bool { return !w.working() || !w.CanRun(spec) })
}

// crew returns the workers that can run a job now.
func (d *Dispatcher) crew(j *job) []*worker {
	if j.crewRoster != d.roster {
		j.crew, j.crewRoster = d.fitFor(j.spec), d.roster
	}
	return j.crew
}
