package power

import (
	"cmp"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"patina/engine/bench"
	"patina/engine/frame"
	"patina/engine/frame/table"
	"patina/engine/internal/testkit"
	"patina/engine/realdata"
	"patina/engine/stats"
)

func bestSeconds(work func()) float64 {
	best := math.Inf(1)
	for range 10 {
		start := time.Now()
		work()
		best = min(best, time.Since(start).Seconds())
	}
	return best
}

// BenchmarkRatioOptimize needs SciPy, in python3 or in the interpreter that PATINA_PYTHON names.
func BenchmarkRatioOptimize(b *testing.B) {
	path, python := realdata.Path(b, "power/zeus-v100.csv"), cmp.Or(os.Getenv("PATINA_PYTHON"), "python3")
	if exec.Command(python, "-c", "import scipy").Run() != nil {
		b.Skip("needs SciPy: install it for python3, or set PATINA_PYTHON")
	}
	output := testkit.Must(exec.Command(python, "testdata/slsqp.py", path).Output())
	runs := testkit.Must(frame.Read(b.Context(), path, frame.ReadOptions{}))
	ours := bestSeconds(func() {
		testkit.Must(testkit.Must(Fit(b.Context(), runs, FitOptions{})).Optimize(b.Context(), Minimize(Energy), 1))
	})
	bench.Compare(b, "fitting and optimising the V100 sweeps / SciPy's SLSQP", bench.AtLeast(10),
		ours, testkit.Must(strconv.ParseFloat(strings.TrimSpace(string(output)), 64)))
}

func realCase(b *testing.B, set string, jobs int) ([]Demand, float64) {
	all := testkit.Must(Read(b.Context(), realdata.Path(b, "power/"+set+".csv"), table.Options{}, FitOptions{}))
	random, demands, budget := stats.NewStream(1, "bench", 0), make([]Demand, jobs), 0.0
	for i := range demands {
		p := testkit.Must(all.Get(all.Names()[random.IntN(all.Len())]))
		demands[i] = Demand{Profile: p, Nodes: 1 + random.IntN(64)}
		budget += float64(demands[i].Nodes) * (0.8*p.Power(p.Bottom()) + 0.2*p.Power(p.Top()))
	}
	return demands, budget
}

// BenchmarkRatioAllocate starts from profiles that have not been used, whose fronts must first be found.
func BenchmarkRatioAllocate(b *testing.B) {
	for _, set := range []string{"zeus-v100", "cpu-gpu"} {
		slowest := 0.0
		for _, aim := range Aims() {
			best := math.Inf(1)
			for range 5 {
				demands, budget := realCase(b, set, 1000)
				start := time.Now()
				testkit.Must(Allocate(demands, Sharing{Budget: budget, Aim: Aim(aim)}))
				best = min(best, time.Since(start).Seconds())
			}
			slowest = max(slowest, best)
		}
		bench.Compare(b, "allocating for 1,000 jobs of "+set+", slowest objective / 50 ms", bench.AtMost(1), slowest, 0.050)
	}
}

func BenchmarkQuickAllocate(b *testing.B) {
	demands, budget := realCase(b, "zeus-v100", 30)
	for b.Loop() {
		testkit.Must(Allocate(demands, Sharing{Budget: budget, Aim: Throughput, Quick: true}))
	}
}
