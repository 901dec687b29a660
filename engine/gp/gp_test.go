package gp

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"patina/engine/report"
	"patina/engine/stats"
)

// sample draws inputs from -1 to 1. Output o is a smooth function of the first two, plus noise of the given size.
func sample(seed uint64, rows, inputs, outputs int, noise float64) (x, y *mat.Dense) {
	random := stats.NewStream(seed, "test", 0)
	x, y = mat.NewDense(rows, inputs, nil), mat.NewDense(rows, outputs, nil)
	for i := range rows {
		for j := range inputs {
			x.Set(i, j, 2*random.Float64()-1)
		}
		for o := range outputs {
			y.Set(i, o, math.Sin(3*x.At(i, 0)+float64(o))+x.At(i, min(1, inputs-1))+noise*random.Normal())
		}
	}
	return x, y
}

func mustFit(tb testing.TB, x, y *mat.Dense, config Config) *Model {
	tb.Helper()
	m, err := Fit(tb.Context(), x, y, config)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func mustPredict(tb testing.TB, m *Model, x *mat.Dense) (mean, std *mat.Dense) {
	tb.Helper()
	mean, std, err := m.predictAll(tb.Context(), x, m.HasStd())
	if err != nil {
		tb.Fatal(err)
	}
	return mean, std
}

func near(tb testing.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		tb.Fatalf("%s: got %.12g, want %.12g", what, got, want)
	}
}

func refused(tb testing.TB, err error, part string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		tb.Fatalf("got error %v, want one with %q", err, part)
	}
}

// covariance is the kernel as textbooks print it, and shares no code with the package.
func covariance(c Config, a, b *mat.Dense) *mat.Dense {
	k := mat.NewDense(a.RawMatrix().Rows, b.RawMatrix().Rows, nil)
	k.Apply(func(i, j int, _ float64) float64 {
		squared, product := 0.0, 1.0
		for d, length := range c.Lengths {
			u := math.Abs(a.At(i, d)-b.At(j, d)) / length
			squared += u * u
			product *= 1 - 3*math.Pow(min(u, 1), 2) + 2*math.Pow(min(u, 1), 3)
		}
		r := math.Sqrt(squared)
		return c.Variance * map[Kernel]float64{
			RBF:      math.Exp(-r * r / 2),
			Matern32: (1 + math.Sqrt(3)*r) * math.Exp(-math.Sqrt(3)*r),
			Matern52: (1 + math.Sqrt(5)*r + 5*r*r/3) * math.Exp(-math.Sqrt(5)*r),
			Cubic:    product,
		}[c.Kernel]
	}, k)
	return k
}

func plusDiagonal(k *mat.Dense, extra float64) *mat.Dense {
	for i := range k.RawMatrix().Rows {
		k.Set(i, i, k.At(i, i)+extra)
	}
	return k
}

func solved(tb testing.TB, a, b mat.Matrix) *mat.Dense {
	tb.Helper()
	var x mat.Dense
	if err := x.Solve(a, b); err != nil {
		tb.Fatal(err)
	}
	return &x
}

func product(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

// checkPosterior holds a model to the conditional normal distribution with the given covariances.
func checkPosterior(t *testing.T, m *Model, train, cross, y, at *mat.Dense) {
	t.Helper()
	rows, outputs := y.Dims()
	wantMean, explained := product(cross, solved(t, train, y)), product(cross, solved(t, train, cross.T()))
	mean, std := mustPredict(t, m, at)
	one, oneMean, oneStd := m.NewPredictor(), make([]float64, outputs), make([]float64, outputs)
	normal, _ := distmv.NewNormal(make([]float64, rows), mat.NewSymDense(rows, train.RawMatrix().Data), nil)
	for o := range outputs {
		near(t, "log likelihood", m.logLikelihood[o], normal.LogProb(mat.Col(nil, o, y)), 1e-8)
		for i := range at.RawMatrix().Rows {
			near(t, "mean", mean.At(i, o), wantMean.At(i, o), 1e-8)
			near(t, "std", std.At(i, o), math.Sqrt(m.variance-explained.At(i, i)), 1e-7)
			one.Predict(oneMean, oneStd, at.RawRowView(i))
			near(t, "mean of one row", oneMean[o], mean.At(i, o), 0)
			near(t, "std of one row", oneStd[o], std.At(i, o), 1e-12)
		}
	}
}

func TestExactProcessMatchesTheTextbook(t *testing.T) {
	at, _ := sample(9, 53, 3, 1, 0)
	for _, kernel := range Kernels() {
		for _, rows := range []int{1, 2, 5, 16, 49, 211} { // on both sides of every block size
			x, y := sample(1, rows, 3, 1+rows%5, 0.1)
			c := Config{Kernel: Kernel(kernel), Lengths: []float64{2, 3, 4}, Variance: 1.7, Noise: 0.02}
			checkPosterior(t, mustFit(t, x, y, c), plusDiagonal(covariance(c, x, x), c.Noise), covariance(c, at, x), y, at)
		}
	}
}

func TestInducingPointsMatchTheProjectedProcess(t *testing.T) {
	at, _ := sample(9, 7, 3, 1, 0)
	x, y := sample(2, 130, 3, 2, 0.1)
	c := Config{Kernel: Matern52, Lengths: []float64{1, 1, 2}, Variance: 1.7, Noise: 0.05, Inducing: 31, Seed: 4}
	u := takeRows(x, randomRows(130, c.Inducing, c.Seed, "gp inducing"))
	projection := solved(t, plusDiagonal(covariance(c, u, u), jitter*c.Variance), covariance(c, u, x))
	train := plusDiagonal(product(covariance(c, x, u), projection), c.Noise)
	checkPosterior(t, mustFit(t, x, y, c), train, product(covariance(c, at, u), projection), y, at)
}

func TestResultsDoNotDependOnCores(t *testing.T) {
	x, y := sample(3, 2500, 4, 2, 0.1) // several chunks, the last a short one
	for _, c := range []Config{{Inducing: 40}, {Subset: 300}} {
		c.Kernel, c.Variance, c.Noise = RBF, 1, 0.01
		var encoded [][]byte
		for _, cores := range []int{1, 5} {
			before := runtime.GOMAXPROCS(cores)
			m := mustFit(t, x, y, c)
			runtime.GOMAXPROCS(before)
			encoded = append(encoded, mustEncode(t, m))
			mean, _ := mustPredict(t, m, mat.NewDense(1, 4, []float64{0.2, 0.5, 0, 0}))
			near(t, "mean", mean.At(0, 0), math.Sin(0.6)+0.5, 0.15)
		}
		if !slices.Equal(encoded[0], encoded[1]) {
			t.Errorf("%+v gives another model on more cores", c)
		}
	}
}

func TestScalingMakesUnitsIrrelevant(t *testing.T) {
	x, y := sample(4, 40, 2, 1, 0.1)
	stretched := func(m *mat.Dense) *mat.Dense {
		var s mat.Dense
		s.Apply(func(_, _ int, v float64) float64 { return 1000*v + 5e4 }, m)
		return &s
	}
	c := Config{Kernel: Matern32, Variance: 1, Noise: 0.01, Scale: true}
	plain, other := mustFit(t, x, y, c), mustFit(t, stretched(x), stretched(y), c)
	mean, std := mustPredict(t, plain, x)
	otherMean, otherStd := mustPredict(t, other, stretched(x))
	near(t, "mean", otherMean.At(3, 0), stretched(mean).At(3, 0), 1e-9)
	near(t, "std", otherStd.At(3, 0), 1000*std.At(3, 0), 1e-9)
	near(t, "log likelihood", other.logLikelihood[0], plain.logLikelihood[0]-40*math.Log(1000), 1e-9)
}

func TestRepeatsAndConstants(t *testing.T) {
	x := mat.NewDense(6, 2, []float64{1, 0.1, 1, 0.1, 1, 0.1, 2, 0.1, 2, 0.1, 2, 0.1})
	y := mat.NewDense(6, 2, []float64{1, 0.7, 2, 0.7, 3, 0.7, 11, 0.7, 12, 0.7, 13, 0.7})
	for _, c := range []Config{{}, {Optimize: true}, {Inducing: 6}, {Inducing: 6, Farthest: true}, {Kernel: Cubic, Optimize: true}} {
		c.Variance, c.Noise, c.Scale = 1, 0.001, true
		if c.Kernel == "" {
			c.Kernel = Matern52
		}
		mean, _ := mustPredict(t, mustFit(t, x, y, c), x)
		near(t, "mean of repeats", mean.At(0, 0), 2, 0.05)
		near(t, "constant output", mean.At(0, 1), 0.7, 0)
	}
	for _, kernel := range Kernels() {
		_, err := Fit(t.Context(), x, y, Config{Kernel: Kernel(kernel), Variance: 1})
		refused(t, err, "raise noise")
	}
	flat := mustFit(t, x, mat.NewDense(6, 1, nil), Config{Kernel: RBF, Variance: 1, Optimize: true})
	mean, _ := mustPredict(t, flat, x)
	near(t, "all outputs constant", mean.At(0, 0), 0, 0)
}

func TestIndefiniteCubicKernelGivesMeansOnly(t *testing.T) {
	x, y := mat.NewDense(30, 1, nil), mat.NewDense(30, 1, nil)
	for i := range 30 {
		x.Set(i, 0, float64(i))
		y.Set(i, 0, math.Cos(float64(i)/3))
	}
	c := Config{Kernel: Cubic, Lengths: []float64{5}, Variance: 1, Noise: 0.001}
	var log report.Log
	m, err := Fit(report.With(t.Context(), &log), x, y, c)
	if err != nil || m.HasStd() || m.LogLikelihood() != nil || len(log.Warnings()) != 1 {
		t.Fatalf("got %v, %v, warnings %q", m, err, log.Warnings())
	}
	at := mat.NewDense(1, 1, []float64{7.3})
	mean, _ := mustPredict(t, m, at)
	near(t, "mean", mean.At(0, 0), product(covariance(c, at, x), solved(t, plusDiagonal(covariance(c, x, x), c.Noise), y)).At(0, 0), 1e-9)
	c.Inducing = 30
	_, err = Fit(t.Context(), x, y, c)
	refused(t, err, "indefinite")
}

func TestFarthestRows(t *testing.T) {
	x := mat.NewDense(7, 1, []float64{4, 5, 0, 10, 10, 7, 4})
	m := &Model{kernel: RBF, in: unscaled(1)}
	m.setLengths([]float64{1})
	if got, _ := farthestRows(t.Context(), m.place(x), 1, 7); !slices.Equal(got, []int{0, 3, 2, 5, 1}) {
		t.Errorf("got rows %v", got)
	}
}

func TestLimitOnRows(t *testing.T) {
	x, y := sample(1, maxExactRows+1, 1, 1, 0)
	c := Config{Kernel: RBF, Variance: 1, Noise: 1}
	if err := c.check(maxExactRows, 1); err != nil {
		t.Error(err)
	}
	for _, c.Inducing = range []int{0, maxExactRows + 1} {
		_, err := Fit(t.Context(), x, y, c)
		refused(t, err, "limited to 10,000")
	}
}

func TestTrainingCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x, y := sample(1, 300, 2, 1, 0.1)
	for _, c := range []Config{{}, {Optimize: true}, {Inducing: 9}, {Subset: 9, Farthest: true}} {
		c.Kernel, c.Variance, c.Noise = RBF, 1, 1
		if _, err := Fit(ctx, x, y, c); !errors.Is(err, context.Canceled) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestPredictorAllocatesNothing(t *testing.T) {
	x, y := sample(1, 50, 3, 2, 0.1)
	p := mustFit(t, x, y, Config{Kernel: Matern52, Variance: 1, Noise: 1}).NewPredictor()
	mean, std := make([]float64, 2), make([]float64, 2)
	if n := testing.AllocsPerRun(10, func() { p.Predict(mean, std, x.RawRowView(0)) }); n > 0 {
		t.Errorf("%g allocations for a row", n)
	}
}
