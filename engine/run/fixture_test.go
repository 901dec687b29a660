package run

import (
	"math"
	"math/rand/v2"
	"testing"

	"patina/engine/frame"
	"patina/engine/internal/testkit"
	"patina/engine/power"
	"patina/engine/realdata"
	"patina/engine/sim"
	"patina/engine/workload"
	"patina/engine/workload/trace"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func named[F any](name string, values ...float64) Policy[F] {
	return Policy[F]{Name: name, Values: values}
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}

func floats(table *frame.Frame, name string) []float64 {
	return testkit.Must(table.Column(name)).Floats()
}

func readLog(tb testing.TB, name string) *workload.Workload {
	return testkit.Must(trace.Read(tb.Context(), realdata.Path(tb, name), trace.Options{}))
}

// randomJobs draws whole times from a small range, so that ties are common. Some jobs have length 0, outlast their
// limit or are too wide.
func randomJobs(random *rand.Rand, count, nodes int) *workload.Workload {
	jobs := workload.Jobs{}
	var users, apps, partitions []string
	var now float64
	gap := pick(random, 2, 6, 20)
	for range count {
		now += float64(random.IntN(gap))
		runtime := float64(random.IntN(40))
		jobs.Submit, jobs.Runtime = append(jobs.Submit, now), append(jobs.Runtime, runtime)
		jobs.Limit = append(jobs.Limit, max(1, runtime+float64(random.IntN(40)-5)))
		jobs.Size = append(jobs.Size, int32(1+random.IntN(1+random.IntN(nodes+1))))
		users, apps = append(users, pick(random, "ann", "bo", "cy")), append(apps, pick(random, "solver", "stream", "other"))
		partitions = append(partitions, pick(random, "small", "all"))
	}
	jobs.Further = []frame.Column{frame.Texts("user", users), frame.Texts("app", apps), frame.Texts("partition", partitions)}
	return testkit.Must(workload.Build(jobs, workload.Source{Capacity: nodes}))
}

// twoProfiles has an app that slows under a cap, and one that hardly does.
func twoProfiles(tb testing.TB) *power.Profiles {
	return testkit.Must(power.Fit(tb.Context(), frame.Must(
		frame.Texts("app", []string{"solver", "solver", "solver", "solver", "stream", "stream", "stream", "stream"}),
		frame.Numbers("cap", []float64{100, 150, 200, 250, 100, 150, 200, 250}),
		frame.Numbers("power", []float64{100, 150, 200, 250, 100, 140, 165, 180}),
		frame.Numbers("time", []float64{200, 130, 110, 100, 120, 104, 99, 100}),
	), power.FitOptions{}))
}

func halfOfRuntime() Policy[func(*sim.State, sim.JobID) float64] {
	return custom("half", func(s *sim.State, job sim.JobID) float64 { return math.Floor(s.Runtime(job)/2) + 1 })
}

func custom[F any](name string, f F) Policy[F] { return Policy[F]{Name: name, Custom: true, Func: f} }
