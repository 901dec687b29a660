package gp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
	"gonum.org/v1/gonum/mat"

	"patina/engine/bench"
)

// A race is the thermal paper's problem, as testdata/scikit_learn.py reads it.
type race struct {
	Kernel        Kernel
	X, Y, Batch   [][]float64
	Length, Noise float64
	Steps, Rounds int
}

type raceResult struct {
	Fit, Rollout, Batch, BatchStd float64 // CPU seconds
	Final                         []float64
}

// BenchmarkRatioScikitLearn gives both sides one core. PATINA_PYTHON names the interpreter, if it is not python3.
func BenchmarkRatioScikitLearn(b *testing.B) {
	python := cmp.Or(os.Getenv("PATINA_PYTHON"), "python3")
	if err := exec.Command(python, "-c", "import sklearn").Run(); err != nil {
		b.Skipf("%s has no scikit-learn (%v): install it, or set PATINA_PYTHON", python, err)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x, y := sample(1, 500, 46, 14, 0.1)
	batch, _ := sample(2, 10_000, 46, 1, 0)
	r := race{X: rowsOf(x), Y: rowsOf(y), Batch: rowsOf(batch), Length: 6, Noise: 0.01, Steps: 600, Rounds: 5}

	for _, r.Kernel = range []Kernel{Matern52, RBF} {
		theirs, ours := r.runScikitLearn(b, python), r.run(b, x, y, batch)
		for o, want := range theirs.Final {
			near(b, "the end of the rollout", ours.Final[o], want, 1e-6)
		}
		name := ", " + string(r.Kernel) + " / scikit-learn"
		bench.Compare(b, "GP rollout of 600 steps"+name, bench.AtLeast(20), ours.Rollout, theirs.Rollout)
		bench.Compare(b, "GP batch of 10,000 rows"+name, bench.AtLeast(2), ours.Batch, theirs.Batch)
		bench.Compare(b, "GP batch with deviations"+name, bench.AtLeast(1), ours.BatchStd, theirs.BatchStd)
		bench.Compare(b, "GP fit of 500 rows"+name, bench.AtLeast(1), ours.Fit, theirs.Fit)
		if r.Kernel == RBF { // scikit-learn has no cubic kernel, and this is its fastest
			paper := r
			paper.Kernel, paper.Length = Cubic, 100
			bench.Compare(b, "GP rollout of 600 steps, cubic / scikit-learn's rbf", bench.AtLeast(20), paper.run(b, x, y, batch).Rollout, theirs.Rollout)
		}
	}
}

func (r race) runScikitLearn(b *testing.B, python string) (result raceResult) {
	problem, err := json.Marshal(r)
	if err != nil {
		b.Fatal(err)
	}
	cmd := exec.Command(python, "testdata/scikit_learn.py")
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(problem), os.Stderr
	answer, err := cmd.Output()
	if err := cmp.Or(err, json.Unmarshal(answer, &result)); err != nil {
		b.Fatal(err)
	}
	return result
}

func (r race) run(b *testing.B, x, y, batch *mat.Dense) (result raceResult) {
	var m *Model
	result.Fit = r.least(func() {
		m = mustFit(b, x, y, Config{Kernel: r.Kernel, Lengths: []float64{r.Length}, Variance: 1, Noise: r.Noise})
	})
	result.Rollout = r.least(func() {
		p, input, state := m.NewPredictor(), make([]float64, len(r.X[0])), make([]float64, len(r.Y[0]))
		for _, row := range r.Batch[:r.Steps] {
			copy(input, row)
			copy(input[len(input)-len(state):], state)
			p.Predict(state, nil, input)
		}
		result.Final = state
	})
	result.Batch = r.least(func() { mustPredict(b, m.WithoutStd(), batch) })
	result.BatchStd = r.least(func() { mustPredict(b, m, batch) })
	return result
}

func (r race) least(work func()) float64 {
	now := func() float64 {
		var t unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t) // fails only for a clock that does not exist
		return float64(t.Nano()) / 1e9
	}
	least := math.Inf(1)
	for range r.Rounds {
		runtime.GC()
		start := now()
		work()
		least = min(least, now()-start)
	}
	return least
}

func rowsOf(m *mat.Dense) [][]float64 {
	rows := make([][]float64, m.RawMatrix().Rows)
	for i := range rows {
		rows[i] = m.RawRowView(i)
	}
	return rows
}
