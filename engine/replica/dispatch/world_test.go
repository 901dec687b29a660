package dispatch

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"patina/engine/replica/protocol"
)

const step = 10 * time.Millisecond

// memory is a Store that fails the test if a result is recorded twice.
type memory struct {
	t        testing.TB
	jobs     []protocol.Job
	specs    map[int64]*protocol.Spec
	inputs   map[protocol.TaskID][]byte
	results  map[protocol.TaskID]protocol.Result
	attempts []protocol.Attempt
	workers  map[string]protocol.Record
}

func (m *memory) AddJob(j protocol.Job, spec *protocol.Spec) {
	m.jobs, m.specs[j.Number] = append(m.jobs, j), spec
}

func (m *memory) UpdateJob(j protocol.Job) {
	m.jobs[slices.IndexFunc(m.jobs, func(old protocol.Job) bool { return old.ID == j.ID })] = j
}

func (m *memory) Job(id string) (protocol.Job, bool) {
	if i := slices.IndexFunc(m.jobs, func(j protocol.Job) bool { return j.ID == id }); i >= 0 {
		return m.jobs[i], true
	}
	return protocol.Job{}, false
}

func (m *memory) AddInputs(id protocol.TaskID, inputs [][]byte) {
	for _, input := range inputs {
		m.inputs[id] = input
		id.Task++
	}
}

func (m *memory) NextPending(job int64, after int) int {
	for id := (protocol.TaskID{Job: job, Task: after + 1}); ; id.Task++ {
		if _, done := m.results[id]; !done {
			return id.Task
		}
	}
}

func (m *memory) AddResult(id protocol.TaskID, result protocol.Result) {
	if _, done := m.results[id]; done {
		m.t.Fatalf("task %d got a second result", id.Task)
	}
	m.results[id] = result
}

func (m *memory) Unfinished() []protocol.Job {
	return slices.DeleteFunc(slices.Clone(m.jobs), protocol.Job.Ended)
}
func (m *memory) LastNumber() int64                      { return 0 }
func (m *memory) Spec(job int64) *protocol.Spec          { return m.specs[job] }
func (m *memory) Runtime(int64) time.Duration            { return 0 }
func (m *memory) Input(id protocol.TaskID) []byte        { return m.inputs[id] }
func (m *memory) AddAttempt(_ int64, a protocol.Attempt) { m.attempts = append(m.attempts, a) }
func (m *memory) SaveWorker(r protocol.Record)           { m.workers[r.Name] = r }
func (m *memory) Workers() []protocol.Record             { return slices.Collect(maps.Values(m.workers)) }

// A puppet is a model of a worker. Its right answer to a task is the input.
type puppet struct {
	protocol.Sync
	queue        []*chore
	frozen, lies bool
}

type chore struct {
	protocol.Assignment
	spent time.Duration
}

// A world plays a pool in simulated time.
type world struct {
	*Dispatcher
	t       testing.TB
	log     *memory
	puppets []*puppet
	clock   time.Time
	steps   int

	runtime func(task int) time.Duration
	timeout time.Duration
	poison  int         // the task that kills its worker
	drop    func() bool // says whether a message is lost
}

func newWorld(t testing.TB, workers int, runtime time.Duration) *world {
	w := &world{t: t, clock: time.Unix(1e9, 0), drop: func() bool { return false }}
	w.runtime = func(int) time.Duration { return runtime }
	w.log = &memory{
		t: t, specs: map[int64]*protocol.Spec{}, inputs: map[protocol.TaskID][]byte{},
		results: map[protocol.TaskID]protocol.Result{}, workers: map[string]protocol.Record{},
	}
	w.Dispatcher = New(Config{Silence: time.Second}, w.log, w.clock)
	for range workers {
		w.hire(protocol.Characteristics{Slots: 1})
	}
	return w
}

func (w *world) hire(c protocol.Characteristics) *puppet {
	p := &puppet{}
	c.Services = []string{"echo"}
	p.Name, p.Incarnation, p.Characteristics = fmt.Sprint("w", len(w.puppets)+1), 1, c
	w.puppets = append(w.puppets, p)
	w.exchange(p)
	return p
}

func (w *world) restartManager() { w.Dispatcher = New(w.config, w.log, w.clock) }

func (p *puppet) restart() {
	p.Incarnation++
	p.queue, p.Answers, p.frozen = nil, nil, false
}

func batch(id string, tasks int, spec protocol.Spec) *protocol.Submit {
	spec.Service = "echo"
	submit := &protocol.Submit{ID: id, Spec: &spec, Tasks: tasks, First: 1}
	for i := range tasks {
		submit.Inputs = append(submit.Inputs, []byte(strconv.Itoa(i+1)))
	}
	return submit
}

func (w *world) submit(id string, tasks int, spec protocol.Spec) {
	if err := w.Submit(batch(id, tasks, spec)); err != nil {
		w.t.Fatal(err)
	}
	w.Save()
}

func (w *world) step() {
	w.clock, w.steps = w.clock.Add(step), w.steps+1
	w.SetTime(w.clock)
	if w.steps%int(w.Heartbeat()/step) == 0 {
		w.Tick()
	}
	for _, p := range w.puppets {
		if !p.frozen {
			w.work(p)
			w.exchange(p)
		}
	}
}

func (w *world) work(p *puppet) {
	for left := step; left > 0 && len(p.queue) > 0; {
		running, slice := slices.Clone(p.queue[:min(len(p.queue), p.Characteristics.Slots)]), left
		for _, c := range running {
			slice = min(slice, w.runtime(c.ID.Task)-c.spent)
		}
		for _, c := range running {
			if c.spent += slice; c.ID.Task == w.poison {
				p.restart()
				return
			}
			timedOut := w.timeout > 0 && c.spent >= w.timeout
			if c.spent >= w.runtime(c.ID.Task) || timedOut {
				p.answer(c, timedOut)
			}
		}
		left -= slice
	}
}

func (p *puppet) answer(c *chore, timedOut bool) {
	result := protocol.Result{Value: c.Input}
	if p.lies {
		result.Value = []byte("a lie of " + p.Name)
	}
	p.Answers = append(p.Answers, protocol.Answer{ID: c.ID, Result: result, TimedOut: timedOut, Runtime: c.spent})
	p.queue = slices.DeleteFunc(p.queue, func(other *chore) bool { return other == c })
}

func (w *world) exchange(p *puppet) {
	p.Holding = nil
	for _, c := range p.queue {
		p.Holding = append(p.Holding, protocol.Held{ID: c.ID, Age: c.spent})
	}
	if w.drop() {
		return
	}
	if err := w.Sync(&p.Sync); err != nil {
		w.t.Fatal(err)
	}
	w.Schedule()
	w.Save()
	orders := w.Orders(&p.Sync)
	if w.drop() {
		return
	}
	p.Answers = nil
	p.queue = slices.DeleteFunc(p.queue, func(c *chore) bool { return slices.Contains(orders.Cancel, c.ID) })
	for _, assignment := range orders.Start {
		p.queue = append(p.queue, &chore{Assignment: assignment})
	}
}

func (w *world) pass(duration time.Duration) {
	for range duration / step {
		w.step()
	}
}

// finish runs until a job ends, calling each before every step, and returns how long that took.
func (w *world) finish(id string, each ...func()) time.Duration {
	for began := w.clock; w.clock.Sub(began) < time.Hour; w.step() {
		if job, _ := w.Job(id); job.Ended() {
			return w.clock.Sub(began)
		}
		for _, f := range each {
			f()
		}
	}
	w.t.Fatalf("job %s has not ended after an hour", id)
	return 0
}

// wrong returns the results of a job that are not right, by task.
func (w *world) wrong(id string) map[int]string {
	job, _ := w.Job(id)
	wrong := map[int]string{}
	for task := 1; task <= job.Tasks; task++ {
		if value := string(w.log.results[protocol.TaskID{Job: job.Number, Task: task}].Value); value != strconv.Itoa(task) {
			wrong[task] = value
		}
	}
	return wrong
}

func (w *world) outcomes() map[protocol.Outcome]int {
	counts := map[protocol.Outcome]int{}
	for _, a := range w.log.attempts {
		counts[a.Outcome]++
	}
	return counts
}

type counts = map[protocol.Outcome]int

// expect checks that a job ends with every result right, and with exactly these outcomes in the log.
func (w *world) expect(id string, want counts) {
	w.t.Helper()
	w.finish(id)
	if wrong, got := w.wrong(id), w.outcomes(); len(wrong) > 0 || !maps.Equal(got, want) {
		w.t.Errorf("wrong results %v; outcomes %v, want %v", wrong, got, want)
	}
}
