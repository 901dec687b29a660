package resilience

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"patina/engine/codec/codectest"
	"patina/engine/frame"
	"patina/engine/internal/testkit"
	"patina/engine/realdata"
	"patina/engine/stats"
)

func TestDrawsFollowTheirDistributions(t *testing.T) {
	const draws, age = 20000, 150.0
	for _, shape := range []float64{0.63, 1, 2.64} {
		law, random := testkit.Must(WeibullWithMean(shape, 100)), stats.NewStream(1, "test", 0)
		for name, c := range map[string]struct {
			draw     func(*stats.Stream) float64
			survival func(float64) float64
		}{
			"new": {law.Draw, law.Survival},
			"aged": {
				func(s *stats.Stream) float64 { return law.DrawAged(age, s) },
				func(x float64) float64 { return law.Survival(age+x) / law.Survival(age) },
			},
			"steady": {law.DrawResidual, func(x float64) float64 { return 1 - quad.Fixed(law.Survival, 0, x, 200, nil, 0)/law.MTTF() }},
		} {
			own, times := random, make([]float64, draws)
			for i := range times {
				times[i] = c.draw(&own)
			}
			slices.Sort(times)
			for _, share := range []float64{0.05, 0.3, 0.6, 0.95} {
				if got := 1 - c.survival(times[int(share*draws)]); math.Abs(got-share) > 0.012 {
					t.Errorf("shape %g, %s: the %g quantile of the draws is the law's %g", shape, name, share, got)
				}
			}
		}
	}
}

func TestFitAgainstSurvreg(t *testing.T) {
	read := func(name string) *frame.Frame {
		return testkit.Must(frame.Read(t.Context(), realdata.Path(t, name), frame.ReadOptions{}))
	}
	where := func(f *frame.Frame, name, value string) *frame.Frame {
		c := testkit.Must(f.Column(name))
		return f.Filter(func(row int) bool { return c.Text(row) == value })
	}
	oracle := read("oracles/weibull.csv")
	for row, s := range []Sample{
		testkit.Must(SampleOf(read("failures/genfan.csv"), "hours", "status", "h")),
		testkit.Must(SampleOf(where(read("failures/ifluid.csv"), "voltage", "34"), "time", "", "min")),
		testkit.Must(SampleOf(where(read("failures/titan-gpus.csv.gz"), "batch", "old"), "years", "dead", "y")),
	} {
		law := testkit.Must(Fit(t.Context(), s, "weibull"))
		for name, got := range map[string]float64{
			"shape": law.Shape(), "scale": law.Scale() / s.Unit,
			"loglik": law.Evidence().LogLikelihood, "events": float64(law.Evidence().Failures),
		} {
			testkit.Near(t, name, got, testkit.Must(oracle.Column(name)).Float(row), 1e-7)
		}
	}
}

// censored draws lifetimes, of which those longer than the MTTF are cut there.
func censored(law *Law, n int, random *stats.Stream) Sample {
	s := Sample{Unit: 1}
	for range n {
		life := law.Draw(random)
		s.Times, s.Failed = append(s.Times, min(life, law.MTTF())), append(s.Failed, life < law.MTTF())
	}
	return s
}

func TestIntervalsAndTheComparisonAreCalibrated(t *testing.T) {
	const trials = 1000
	random := stats.NewStream(1, "test", 0)
	for _, shape := range []float64{0.6, 1, 2.6} {
		truth, hits := testkit.Must(Weibull(shape, 1e7)), map[string]float64{}
		count := func(name string, hit bool) {
			if hit {
				hits[name] += 1.0 / trials
			}
		}
		holds := func(i Interval, x float64) bool { return i.Low <= x && x <= i.High }
		for range trials {
			sample := censored(truth, 200, &random)
			e, best := testkit.Must(Fit(t.Context(), sample, "weibull")).Evidence(), testkit.Must(Fit(t.Context(), sample, "best"))
			count("shape", holds(e.Shape, shape))
			count("scale", holds(e.Scale, truth.Scale()))
			count("MTTF", holds(e.MTTF, truth.MTTF()))
			count("choice", best.Name() == truth.Name())
		}
		for _, name := range []string{"shape", "scale", "MTTF", "choice"} {
			if rate := hits[name]; rate < 0.925 || rate > 0.975 && (name != "choice" || shape == 1) {
				t.Errorf("shape %g: the %s is right in %.3f of the trials, want 0.95", shape, name, rate)
			}
		}
	}
}

func TestExponentialFitIsTimeOverFailures(t *testing.T) {
	law := testkit.Must(Fit(t.Context(), Sample{[]float64{0, 3, 7}, []bool{true, true, false}, 60}, "exponential"))
	testkit.Near(t, "MTTF", law.MTTF(), 300, 1e-15)
}

func TestBadSamplesAreNamed(t *testing.T) {
	for want, s := range map[string]Sample{
		"no failure among 1":    {[]float64{1}, []bool{false}, 1},
		"row 2 has no time":     {[]float64{1, math.NaN()}, []bool{true, true}, 1},
		"row 1 has the time -1": {[]float64{-1}, []bool{true}, 1},
		"row 1 fails at time 0": {[]float64{0, 2}, []bool{true, true}, 1},
		"shape is unbounded":    {[]float64{2, 2, 1}, []bool{true, true, false}, 1},
		"no usable Weibull":     {[]float64{1e-300, 1e300}, []bool{true, true}, 1},
	} {
		if _, err := Fit(t.Context(), s, "weibull"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestUptimesMergeOutagesAndCensorTheRest(t *testing.T) {
	log := frame.Must(
		frame.Texts("node", []string{"a", "b", "a", "a", "b"}),
		frame.Numbers("time", []float64{70, 5, 20, 25, 500}),
		frame.Numbers("repair", []float64{50, 10, 10, 15, 1}))
	s := testkit.Must(SampleOf(testkit.Must(Uptimes(log, Watch{Nodes: 3, From: 10, To: 100})), "time", "", ""))
	if !slices.Equal(s.Times, []float64{10, 30, 85, 90}) || !slices.Equal(s.Failed, []bool{true, true, false, false}) {
		t.Errorf("got %+v", s)
	}
	if _, err := Uptimes(log, Watch{Nodes: 1<<25 + 1, To: 1}); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("past the limit on nodes: got error %v", err)
	}
}

func TestStoredSample(t *testing.T) {
	codectest.Sample(t, "testdata/law-v1.bin", testkit.Must(Fit(t.Context(), Sample{[]float64{1, 4, 9}, []bool{true, true, false}, 3600}, "weibull")))
}
