package run

import (
	"math"
	"slices"
	"strings"
	"testing"

	"patina/engine/frame"
	"patina/engine/internal/testkit"
	"patina/engine/machine"
	"patina/engine/report"
	"patina/engine/workload"
)

// The tests of the effects are runs small enough to work out by hand. This file holds what they share.

// A handJob is a job of such a run. Its limit is its run time.
type handJob struct {
	submit, runtime float64
	size            int32
	app, partition  string
}

func handJobs(list ...handJob) *workload.Workload {
	var jobs workload.Jobs
	var apps, partitions []string
	for _, job := range list {
		jobs.Submit, jobs.Size = append(jobs.Submit, job.submit), append(jobs.Size, max(1, job.size))
		jobs.Runtime, jobs.Limit = append(jobs.Runtime, job.runtime), append(jobs.Limit, job.runtime)
		apps, partitions = append(apps, job.app), append(partitions, job.partition)
	}
	jobs.Further = []frame.Column{frame.Texts("app", apps), frame.Texts("partition", partitions)}
	return testkit.Must(workload.Build(jobs, workload.Source{}))
}

func machineOf(groups ...machine.Group) *machine.Machine {
	return testkit.Must(machine.New(machine.Config{Groups: groups}))
}

// A handRun is a result, with the warnings that came with it.
type handRun struct {
	*Result
	t        *testing.T
	warnings string
}

func runByHand(t *testing.T, o Options) handRun {
	t.Helper()
	log := new(report.Log)
	r, err := Run(report.With(t.Context(), log), o)
	if err != nil {
		t.Fatal(err)
	}
	return handRun{r, t, strings.Join(log.Warnings(), "\n")}
}

func agrees(got, want float64) bool {
	return near(got, want, 1e-9) || math.IsNaN(got) && math.IsNaN(want)
}

func (r handRun) wantFigures(want figures) {
	r.t.Helper()
	for name, value := range want {
		if got := r.Figure(name); !agrees(got, value) {
			r.t.Errorf("%s is %.12g, want %.12g", name, got, value)
		}
	}
}

func (r handRun) wantColumn(table *frame.Frame, name string, want ...float64) {
	r.t.Helper()
	if got := floats(table, name); !slices.EqualFunc(got, want, agrees) {
		r.t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func (r handRun) wantTexts(table *frame.Frame, name string, want ...string) {
	r.t.Helper()
	var got []string
	for row, cells := 0, column(table, name); row < table.Len(); row++ {
		got = append(got, cells.Text(row))
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("%s is %q, want %q", name, got, want)
	}
}

func (r handRun) wantWarning(part string) {
	r.t.Helper()
	if !strings.Contains(r.warnings, part) {
		r.t.Errorf("the warnings are %q, want one with %q", r.warnings, part)
	}
}

// underEach runs a test with each scheduler.
func underEach(t *testing.T, schedulers []string, test func(t *testing.T, o Options)) {
	for _, name := range schedulers {
		var o Options
		o.Scheduler.Name = name
		t.Run(name, func(t *testing.T) { test(t, o) })
	}
}
