package client

import (
	"math"

	"patina/engine/frame"
	"patina/engine/replica/protocol"
)

// WorkerFrame returns a row for each worker.
func WorkerFrame(workers []protocol.Worker) *frame.Frame {
	type row = protocol.Worker
	return frame.Must(
		texts(workers, "name", func(w row) string { return w.Name }),
		texts(workers, "state", func(w row) protocol.WorkerState { return w.State }),
		texts(workers, "host", func(w row) string { return w.Host }),
		numbers(workers, "pid", "", func(w row) int { return w.PID }),
		numbers(workers, "slots", "", func(w row) int { return w.Slots }),
		numbers(workers, "completed", "", func(w row) int { return w.Completed }),
		numbers(workers, "failures", "", func(w row) int { return w.Failures }),
		numbers(workers, "outvoted", "", func(w row) int { return w.Outvoted }),
		numbers(workers, "mttf", "s", func(w row) float64 { return w.MTTF }),
		numbers(workers, "cores", "", func(w row) int { return w.Cores }),
		numbers(workers, "frequency", "GHz", func(w row) float64 { return known(w.Frequency) }),
		numbers(workers, "memory", "B", func(w row) uint64 { return w.Memory }),
		numbers(workers, "gpus", "", func(w row) int { return w.GPUs }),
		numbers(workers, "load", "", func(w row) float64 { return w.Load }),
		numbers(workers, "free_memory", "B", func(w row) uint64 { return w.FreeMemory }),
		numbers(workers, "uptime", "s", func(w row) float64 { return w.Uptime.Seconds() }),
		numbers(workers, "throughput", "", func(w row) float64 { return w.Throughput }),
	)
}

// JobFrame returns a row for each job.
func JobFrame(jobs []protocol.Job) *frame.Frame {
	type row = protocol.Job
	return frame.Must(
		texts(jobs, "id", func(j row) string { return j.ID }),
		texts(jobs, "state", row.State),
		texts(jobs, "service", func(j row) string { return j.Service }),
		texts(jobs, "mode", func(j row) protocol.Mode { return j.Mode }),
		numbers(jobs, "tasks", "", func(j row) int { return j.Tasks }),
		numbers(jobs, "done", "", func(j row) int { return j.Done }),
		numbers(jobs, "errors", "", func(j row) int { return j.Failed }),
		numbers(jobs, "runtime", "s", func(j row) float64 { return known(j.Runtime.Seconds()) }),
		numbers(jobs, "submitted", frame.Date, func(j row) float64 { return j.Submitted }),
		numbers(jobs, "elapsed", "s", func(j row) float64 { return known(j.Finished) - j.Submitted }),
	)
}

// LogFrame returns a row for each attempt.
func LogFrame(attempts []protocol.Attempt) *frame.Frame {
	type row = protocol.Attempt
	return frame.Must(
		texts(attempts, "job", func(a row) string { return a.Job }),
		numbers(attempts, "task", "", func(a row) int { return a.Task }),
		texts(attempts, "worker", func(a row) string { return a.Worker }),
		numbers(attempts, "start", frame.Date, func(a row) float64 { return a.Start }),
		numbers(attempts, "finish", frame.Date, func(a row) float64 { return a.Finish }),
		numbers(attempts, "runtime", "s", func(a row) float64 { return a.Finish - a.Start }),
		texts(attempts, "outcome", func(a row) protocol.Outcome { return a.Outcome }),
	)
}

// known turns the 0 that stands for an unknown value into a missing cell.
func known(value float64) float64 {
	if value == 0 {
		return math.NaN()
	}
	return value
}

func texts[R any, T ~string](rows []R, name string, cell func(R) T) frame.Column {
	cells := make([]string, len(rows))
	for i, row := range rows {
		cells[i] = string(cell(row))
	}
	return frame.Texts(name, cells)
}

func numbers[R any, T int | uint64 | float64](rows []R, name, unit string, cell func(R) T) frame.Column {
	cells := make([]float64, len(rows))
	for i, row := range rows {
		cells[i] = float64(cell(row))
	}
	return frame.Numbers(name, cells).WithUnit(unit)
}
