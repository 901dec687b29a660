package sim

import (
	"fmt"
	"slices"
)

// A JobID is a job's position in submission order, from 0.
type JobID int32

// NoJob stands where there is no job.
const NoJob JobID = -1

// Jobs are columns, in submission order, which a simulation only reads. Times hold at the nominal frequency.
type Jobs struct {
	Submit, Runtime, Limit []float64
	Size                   []int32
	Partition              []int32 // an index into Config.Partitions, or -1 for none of them; nil without partitions
	// Endless repeats the jobs for ever, each cycle Period later than the one before.
	Endless bool
	Period  float64
}

// A JobState says where a job is in its life.
type JobState uint8

// The states of a job. The last four are final.
const (
	Pending JobState = iota // not yet submitted
	Queued
	Running
	Completed
	Killed
	Rejected
	Unfinished
)

func (j JobState) String() string {
	return [...]string{"pending", "queued", "running", "completed", "killed", "rejected", "unfinished"}[j]
}

// jobTable is what a simulation knows of each job. Columns that a run has no use for stay nil.
type jobTable struct {
	Jobs
	cycle    int   // the number of jobs given
	next     JobID // the first that is still pending
	state    []JobState
	slot     []int32   // of a running job, in State.attempts
	estimate []float64 // the Limit column itself, unless ownGuess
	ownGuess bool
	copies   []int32
	setbacks map[JobID]setback
	setBack  []bool // spares most jobs the look into that map
}

// A setback is the past of a job that has been interrupted.
type setback struct {
	attempts   int32
	firstStart float64
	saved      float64 // work that checkpoints have kept
}

func newJobTable(cfg *Config) jobTable {
	n := len(cfg.Jobs.Submit)
	t := jobTable{
		Jobs: cfg.Jobs, cycle: n, estimate: cfg.Jobs.Limit, ownGuess: cfg.Estimate != nil,
		state: make([]JobState, n), slot: make([]int32, n), setbacks: map[JobID]setback{},
	}
	t.Endless = t.Endless && n > 0
	if t.ownGuess {
		t.estimate = slices.Clone(t.Limit)
	}
	if cfg.Copies != nil {
		t.copies = make([]int32, n)
	}
	if cfg.Backlog > 0 {
		t.Submit = slices.Clone(t.Submit)
	}
	return t
}

// past returns what a job's interrupted attempts have left. It is zero if there were none.
func (t *jobTable) past(job JobID) setback {
	if int(job) < len(t.setBack) && t.setBack[job] {
		return t.setbacks[job]
	}
	return setback{}
}

func (t *jobTable) setPast(job JobID, past setback) {
	t.setBack = append(t.setBack, make([]bool, len(t.state)-len(t.setBack))...)
	t.setBack[job], t.setbacks[job] = true, past
}

// extend appends the next cycle of an endless workload, whose given submission times are first.
func (t *jobTable) extend(first []float64) error {
	have := len(t.Submit)
	if have+t.cycle > MaxJobs {
		return fmt.Errorf("the endless workload has passed the limit of %d jobs: stop the run earlier", MaxJobs)
	}
	t.Submit = again(t.Submit, t.cycle)
	for i, submit := range first {
		t.Submit[have+i] = max(submit+float64(have/t.cycle)*t.Period, t.Submit[have+i-1])
	}
	t.Runtime, t.Limit, t.Size = again(t.Runtime, t.cycle), again(t.Limit, t.cycle), again(t.Size, t.cycle)
	t.Partition, t.copies = again(t.Partition, t.cycle), again(t.copies, t.cycle)
	t.state, t.slot = append(t.state, make([]JobState, t.cycle)...), again(t.slot, t.cycle)
	if t.ownGuess {
		t.estimate = append(t.estimate, t.Limit[:t.cycle]...)
	} else {
		t.estimate = t.Limit
	}
	return nil
}

// again appends a column's first cycle to it. It never writes into spare room of the caller's own slice.
func again[T any](column []T, cycle int) []T {
	switch {
	case column == nil:
		return nil
	case len(column) == cycle:
		return slices.Concat(column, column)
	}
	return append(column, column[:cycle]...)
}

// Row returns the job's row among the jobs given. It differs from the id only in an endless workload.
func (s *State) Row(job JobID) int {
	if int(job) < s.jobs.cycle {
		return int(job)
	}
	return int(job) % s.jobs.cycle
}

// JobState returns where a job is in its life.
func (s *State) JobState(job JobID) JobState { return s.jobs.state[job] }

// Submit returns when a job was submitted.
func (s *State) Submit(job JobID) float64 { return s.jobs.Submit[job] }

// Size returns the nodes of one copy of a job.
func (s *State) Size(job JobID) int32 { return s.jobs.Size[job] }

// Runtime returns the time that a job truly needs, at the nominal frequency.
func (s *State) Runtime(job JobID) float64 { return s.jobs.Runtime[job] }

// Limit returns the time that a job asked for.
func (s *State) Limit(job JobID) float64 { return s.jobs.Limit[job] }

// Estimate returns the time that schedulers plan with.
func (s *State) Estimate(job JobID) float64 { return s.jobs.estimate[job] }

// Copies returns how many copies of a job are to run.
func (s *State) Copies(job JobID) int32 {
	if s.jobs.copies == nil {
		return 1
	}
	return max(1, s.jobs.copies[job])
}

// Need returns the nodes of all copies of a job.
func (s *State) Need(job JobID) int32 { return s.jobs.Size[job] * s.Copies(job) }

// Attempts returns how often a job that has not ended has been started.
func (s *State) Attempts(job JobID) int32 {
	if s.jobs.state[job] == Running {
		return s.attemptOf(job).number
	}
	return s.jobs.past(job).attempts
}

// LacksNodes reports whether a waiting job needs more nodes than are free in its partition.
func (s *State) LacksNodes(job JobID) bool { return s.Need(job) > s.poolOf(job).freeCount }
