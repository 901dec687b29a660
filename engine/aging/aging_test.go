package aging

import (
	"encoding/json"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"patina/engine/codec/codectest"
	"patina/engine/internal/testkit"
	"patina/engine/realdata"
	"patina/engine/stats"
	"patina/engine/units"
)

func tabulated(mttf func(float64) float64) (*Model, error) {
	return Tabulate(func(f float64) (float64, error) { return mttf(f), nil }, 10)
}

func TestAgainstSciPy(t *testing.T) {
	var oracle struct {
		Models []struct {
			Kind        string
			Alpha       float64
			Calibration Calibration
			Groups      []struct {
				F1, Nu, B float64
				MTTF      map[string]float64
			}
			Mixes []struct {
				Counts   []int
				Parallel float64
			}
		}
	}
	if err := json.Unmarshal(testkit.Must(os.ReadFile(realdata.Path(t, "oracles/aging-oracle.json"))), &oracle); err != nil || len(oracle.Models) == 0 {
		t.Fatal("no models in the oracle:", err)
	}
	for _, want := range oracle.Models {
		kind := map[string]Kind{"exp": Exponential, "poly": Polynomial}[want.Kind]
		var fstars []float64
		for _, g := range want.Groups {
			fstars = append(fstars, g.F1)
		}
		models := testkit.Must(Family(kind, want.Alpha, fstars, 5*units.Year, want.Calibration))
		for i, g := range want.Groups {
			testkit.Near(t, "nu", models[i].Nu(), g.Nu, 1e-9)
			byConstants := testkit.Must(FromConstants(kind, want.Alpha, g.Nu, g.B))
			testkit.Near(t, "fstar from nu", byConstants.FStar(), g.F1, 1e-9)
			for f, years := range g.MTTF {
				testkit.Near(t, "MTTF at "+f, models[i].MTTF(testkit.Must(strconv.ParseFloat(f, 64)))/units.Year, years, 1e-9)
				testkit.Near(t, "MTTF from b at "+f, byConstants.MTTF(testkit.Must(strconv.ParseFloat(f, 64)))/units.Year, years, 1e-8)
			}
		}
		for _, mix := range want.Mixes {
			testkit.Near(t, "parallel frequency", testkit.Must(ParallelFrequency(models, mix.Counts)), mix.Parallel, 1e-9)
		}
	}
}

// gridBest returns where gain is largest among steps of 1 MHz, and that gain.
func gridBest(gain func(f float64) float64) (best, most float64) {
	most = math.Inf(-1)
	for f := 0.2; f < 9; f += 0.001 {
		if g := gain(f); g > most {
			best, most = f, g
		}
	}
	return best, most
}

func TestPriceFrequencyEqualsAGridSearch(t *testing.T) {
	random := stats.NewStream(1, "test", 0)
	for trial := range 24 {
		kind, mu := []Kind{Exponential, Polynomial}[trial%2], float64(trial%3)/4
		models := testkit.Must(Family(kind, 2+3*random.Float64(), []float64{1 + random.Float64(), 2, 2 + random.Float64()}, 1e8, Shared))
		if trial%4 == 3 {
			models[0] = testkit.Must(tabulated(models[0].MTTF))
		}
		counts, worth := make([]int, 3), make([]float64, 3)
		for g, m := range models {
			counts[g] = 1 + random.IntN(100)
			_, worth[g] = gridBest(func(f float64) float64 { return m.MTTF(f) * (f - mu) })
		}
		want, _ := gridBest(func(f float64) (gain float64) {
			for g, m := range models {
				gain -= float64(counts[g]) * (worth[g]/m.MTTF(f) + mu) / f
			}
			return gain
		})
		testkit.Near(t, "frequency", testkit.Must(PriceFrequency(models, counts, mu, math.Inf(1))), want, 1e-3)
		testkit.Near(t, "limited frequency", testkit.Must(PriceFrequency(models, counts, mu, 0.9)), 0.9, 0)
	}
}

func TestParallelFrequencySurvivesOverflow(t *testing.T) {
	fragile, sturdy := testkit.Must(FromOptimum(Exponential, 40, 1, 1e8)), testkit.Must(FromOptimum(Exponential, 40, 4, 1e8))
	if f := testkit.Must(ParallelFrequency([]*Model{fragile, sturdy}, []int{1, 1000})); !(f > 1 && f < 1.2) {
		t.Errorf("frequency = %g, want a little above the fragile node's 1 GHz", f)
	}
}

func TestCustomFollowsItsFunction(t *testing.T) {
	exact := testkit.Must(FromOptimum(Polynomial, 4, 1.7, 1e8))
	table := testkit.Must(tabulated(exact.MTTF))
	testkit.Near(t, "fstar", table.FStar(), 1.7, 1e-8)
	for _, f := range []float64{0, 0.0011, 1.2345, 9.9999, 10} {
		testkit.Near(t, "MTTF", table.MTTF(f), exact.MTTF(f), 1e-10)
	}

	line := testkit.Must(tabulated(func(f float64) float64 { return 1e8 * (4 - f) }))
	testkit.Near(t, "fstar of a line", line.FStar(), 2, 1e-8)
	testkit.Near(t, "end of a line", line.MaxFrequency(), 4, 1e-3)
	if line.Check(4.5) == nil {
		t.Error("a frequency past the table is accepted")
	}

	twoPeaks := testkit.Must(tabulated(func(f float64) float64 { return math.Exp(-(f-1)*(f-1)*9) + math.Exp(-(f-3)*(f-3)*9) + 1e-9 }))
	testkit.Near(t, "the higher of two peaks", twoPeaks.FStar(), (3+math.Sqrt(9+2.0/9))/2, 1e-6)

	powerLaw := testkit.Must(tabulated(func(f float64) float64 { return 1 / (f * f) }))
	testkit.Near(t, "power law", powerLaw.MTTF(2.001), 1/(2.001*2.001), 1e-9)
	if !math.IsInf(powerLaw.MTTF(0), 1) || !math.IsNaN(powerLaw.FStar()) {
		t.Errorf("a power law lasts %g when idle and peaks at %g, want for ever and nowhere", powerLaw.MTTF(0), powerLaw.FStar())
	}
}

func TestArrheniusRoughlyHalvesLifeInTenDegrees(t *testing.T) {
	m := testkit.Must(NewArrhenius(0.7, 1e8, 60))
	testkit.Near(t, "MTTF at 60", m.MTTF(60), 1e8, 1e-14)
	testkit.Near(t, "MTTF at 70", m.MTTF(70), 0.49137e8, 1e-4)
}

func TestPerturbedScalesHeatAndLife(t *testing.T) {
	m := testkit.Must(FromConstants(Exponential, 3, 24, 2))
	testkit.Near(t, "MTTF", m.Perturbed(1.5, 0.8).MTTF(2), 0.8*units.Year*math.Exp(2-1.5*8/24), 1e-12)
}

func TestMistakesAreNamed(t *testing.T) {
	failure := func(_ any, err error) error { return err }
	paper, hot := testkit.Must(FromOptimum(Exponential, 3, 2, 1)), testkit.Must(NewArrhenius(1, 1, 60))
	for want, err := range map[string]error{
		"alpha must be above 1": failure(FromOptimum(Polynomial, 1, 2, 1)),
		"fstar must be":         failure(FromOptimum(Exponential, 3, math.NaN(), 1)),
		"too extreme":           failure(FromOptimum(Exponential, 5000, 2, 1)),
		"b must be":             failure(FromConstants(Polynomial, 2, 1, -1)),
		"above -273.15":         failure(NewArrhenius(1, 1, -300)),
		"at least one freq":     failure(Family(Exponential, 3, nil, 1, Shared)),
		"gives NaN at 0 GHz":    failure(tabulated(func(float64) float64 { return math.NaN() })),
		"2 counts for 1":        failure(ParallelFrequency([]*Model{paper}, []int{1, 1})),
		"at least one node":     failure(ParallelFrequency([]*Model{paper}, []int{0})),
		"group 2 has no":        failure(ParallelFrequency([]*Model{paper, hot}, []int{1, 1})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestStoredSamples(t *testing.T) {
	codectest.Sample(t, "testdata/polynomial-v1.bin", testkit.Must(FromOptimum(Polynomial, 4, 1.5, 1e8)))
	codectest.Sample(t, "testdata/arrhenius-v1.bin", testkit.Must(NewArrhenius(0.7, 1e8, 60)))
	codectest.Sample(t, "testdata/custom-v1.bin", testkit.Must(customModel(table{1, []float64{18, 17.9, 17.5, 16.5, 15}})))
}

func BenchmarkParallelFrequency(b *testing.B) {
	models := testkit.Must(Family(Exponential, 3, []float64{1.5, 2, 2.5}, 1e8, Tables))
	for b.Loop() {
		testkit.Must(ParallelFrequency(models, []int{4, 28, 32}))
	}
}
