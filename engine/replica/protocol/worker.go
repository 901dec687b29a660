package protocol

import (
	"slices"
	"time"
)

// Patience is how long a worker keeps a task that it has not started. It then lets go, so that a task never waits
// behind a slow one while another worker is idle.
const Patience = 100 * time.Millisecond

// An Identity names one process of a worker.
type Identity struct {
	Name        string // kept across restarts
	Incarnation uint64 // drawn anew by each process
}

// Characteristics are what does not change while a worker runs.
type Characteristics struct {
	Hardware
	Frequency float64 // GHz; 0 if unknown
	Host      string
	PID       int
	Slots     int
	Services  []string
	Build     string
}

// CanRun reports whether such a worker is fit for the job.
func (c *Characteristics) CanRun(spec *Spec) bool {
	return c.Covers(spec.Needs) && slices.Contains(c.Services, spec.Service) && (spec.Build == "" || spec.Build == c.Build)
}

// Experience is what a worker reports with each heartbeat.
type Experience struct {
	Load       float64 // the host's one-minute load average
	FreeMemory uint64  // bytes
	Uptime     time.Duration
	Throughput float64 // tasks a second, over the uptime
}

// A Record is what the manager remembers of a worker, across restarts of either.
type Record struct {
	Name      string
	Alive     bool
	Observed  time.Duration // how long it has been seen alive
	Failures  int
	Completed int // attempts that gave an answer
	Outvoted  int
}

// A Worker is all that the manager knows of one.
type Worker struct {
	Record
	Characteristics
	Experience
	State WorkerState
	MTTF  float64 // seconds, estimated
}

// A WorkerState says whether a worker gets tasks, or why not.
type WorkerState string

// The states of a worker.
const (
	Working    WorkerState = "alive"
	Silent     WorkerState = "lost"       // it died or hangs
	Left       WorkerState = "left"       // it said goodbye
	Distrusted WorkerState = "distrusted" // it was outvoted too often
)
