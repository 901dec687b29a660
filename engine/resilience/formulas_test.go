package resilience

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"patina/engine/internal/testkit"
	"patina/engine/stats"
)

func TestSeriesTakeOverWithoutAStep(t *testing.T) {
	testkit.Near(t, "harmonic", ParallelMTTF(1, 1000), ParallelMTTF(1, 999)+0.001, 1e-14)
	for _, mu := range []float64{800, 1000, 1100} {
		testkit.Near(t, "Poisson", Poisson(mu, 1000), distuv.Poisson{Lambda: mu}.Prob(1000), 1e-11)
	}
	testkit.Near(t, "Poisson at 10^15", Poisson(1e15, 1e15), 1/math.Sqrt(2e15*math.Pi), 1e-12)
	testkit.Near(t, "no failure", Poisson(0, 0)-Poisson(0, 1), 1, 0)
}

func TestReplicasAreTheFewest(t *testing.T) {
	random := stats.NewStream(1, "test", 0)
	for range 500 {
		p, target := random.Float64(), random.Float64()
		want := 1
		for 1-math.Pow(1-p, float64(want)) < target {
			want++
		}
		if got := testkit.Must(Replicas(p, target)); got != want {
			t.Errorf("Replicas(%g, %g) = %d, want %d", p, target, got, want)
		}
	}
	if got := testkit.Must(Replicas(0.99, 0.9999)); got != 2 {
		t.Errorf("two copies of 0.99 are exactly enough for 0.9999, got %d", got)
	}
	for _, hopeless := range [][2]float64{{0, 0.5}, {0.5, 1}, {1e-300, 0.5}, {math.NaN(), 0.5}} {
		if copies, err := Replicas(hopeless[0], hopeless[1]); err == nil {
			t.Errorf("Replicas%v = %d, want an error", hopeless, copies)
		}
	}
}

// play runs a job failure by failure, and adds its times to w.
func play(j Job, interval float64, random *stats.Stream, w *Walltime) {
	survives := func(stretch float64, lost *float64) bool {
		failure := j.MTTF * random.Exponential()
		if failure < stretch {
			*lost += failure
		}
		return failure >= stretch
	}
	for left := j.Solve; left > 0; left -= interval {
		dump := 0.0
		if left > interval {
			dump = j.Cost
		}
		for !survives(min(left, interval)+dump, &w.Rework) {
			for !survives(j.Restart, &w.Restart) {
				continue
			}
			w.Restart += j.Restart
		}
		w.Dump += dump
	}
}

func TestWalltimeAndItsPartsMatchAPlayedJob(t *testing.T) {
	const runs = 40000
	job, random := Job{Solve: 1000, Cost: 20, Restart: 60, MTTF: 400}, stats.NewStream(1, "test", 0)
	for _, interval := range []float64{125, 300, math.Inf(1)} {
		var sum Walltime
		for range runs {
			play(job, interval, &random, &sum)
		}
		w := job.Walltime(interval)
		testkit.Near(t, "dump", w.Dump, sum.Dump/runs, 1e-12)
		testkit.Near(t, "rework", w.Rework, sum.Rework/runs, 0.02)
		testkit.Near(t, "restart", w.Restart, sum.Restart/runs, 0.02)
		testkit.Near(t, "total", w.Total, w.Solve+w.Dump+w.Rework+w.Restart, 1e-12)
	}
}

func TestWalltimeAtTheEdges(t *testing.T) {
	testkit.Near(t, "hopeless", Job{Solve: 1e6, MTTF: 1}.Walltime(math.Inf(1)).Total, math.Inf(1), 0)
	testkit.Near(t, "free checkpoints", Job{Solve: 100, MTTF: 10}.Outlook(FirstOrder).Walltime, 100, 0)
	testkit.Near(t, "no work", Job{Cost: 1, Restart: 1e9, MTTF: 1}.Walltime(5).Total, 0, 0)
}

func TestDalysIntervalIsNearlyTheBest(t *testing.T) {
	for _, cost := range []float64{1, 30, 300} {
		job, least := Job{Solve: 1e8, Cost: cost, Restart: 50, MTTF: 1000}, math.Inf(1)
		for interval := 10.0; interval < 2000; interval++ {
			least = min(least, job.Walltime(interval).Total)
		}
		testkit.Near(t, "first order", job.Outlook(FirstOrder).Walltime, least, 0.02)
		testkit.Near(t, "second order", job.Outlook(SecondOrder).Walltime, least, 1e-5)
	}
}
