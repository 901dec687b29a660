package power

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"patina/engine/codec/codectest"
	"patina/engine/frame/table"
	"patina/engine/internal/testkit"
	"patina/engine/realdata"
	"patina/engine/stats"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !scalar.EqualWithinAbsOrRel(got, want, tolerance, tolerance) {
		t.Errorf("%s = %.12g, want %.12g", what, got, want)
	}
}

// single makes a profile from triples of cap, power and time.
func single(runs ...[3]float64) *Profile {
	var rows []measurement
	for i, r := range runs {
		rows = append(rows, measurement{Row: i + 1, Cap: Watts(r[0]), CPUPower: r[1], Time: r[2]})
	}
	return testkit.Must(newProfile("app", rows))
}

type oraclePoint struct {
	Cap                           float64
	CPU                           float64 `json:"cpu_cap"`
	GPU                           float64 `json:"gpu_cap"`
	Power, Time, Saving, Slowdown float64
}

func (o oraclePoint) compare(t *testing.T, what string, got Choice) {
	t.Helper()
	near(t, what+" power", got.Power, o.Power, 1e-8)
	near(t, what+" time", got.Time, o.Time, 1e-8)
}

func TestAgainstSciPy(t *testing.T) {
	apps := 0
	for _, set := range []string{"zeus-v100", "zeus-a40", "npb-rapl", "cpu-gpu"} {
		profiles := testkit.Must(Read(t.Context(), realdata.Path(t, "power/"+set+".csv"), table.Options{}, FitOptions{}))
		var oracle struct {
			Apps map[string]struct {
				Probes      []oraclePoint
				Energy, EDP oraclePoint
				Limited     oraclePoint `json:"energy_slowdown5"`
			}
		}
		if err := json.Unmarshal(testkit.Must(os.ReadFile(realdata.Path(t, "oracles/power-"+set+".json"))), &oracle); err != nil {
			t.Fatal(err)
		}
		for app, want := range oracle.Apps {
			p := testkit.Must(profiles.Get(app))
			for _, probe := range want.Probes {
				probe.compare(t, app, p.At(Cap{probe.Cap + probe.CPU, probe.GPU}))
			}
			bests := []oraclePoint{want.Energy, want.EDP, want.Limited}
			for i, goal := range []Goal{Minimize(Energy), Minimize(EnergyDelay), {Energy, 0.05, math.Inf(1)}} {
				got := testkit.Must(p.Optimize(t.Context(), goal))
				bests[i].compare(t, app+" optimum", got)
				near(t, app+" cap", got.Cap.Total(), bests[i].Cap+bests[i].CPU+bests[i].GPU, 1e-9)
				near(t, app+" saving", got.Saving, bests[i].Saving, 1e-8)
				near(t, app+" slowdown", got.Slowdown, bests[i].Slowdown, 1e-8)
			}
			apps++
		}
	}
	if apps != 158 {
		t.Errorf("compared %d profiles, want 158", apps)
	}
}

func TestFewCapsGiveALowerDegree(t *testing.T) {
	one := single([3]float64{100, 80, 7}, [3]float64{100, 90, 9})
	near(t, "power at the only cap", testkit.Must(one.Optimize(t.Context(), Minimize(Energy))).Energy, 85*8, 1e-12)
	two := single([3]float64{100, 80, 9}, [3]float64{200, 160, 5})
	near(t, "energy between two caps", two.Energy(Watts(125)), 100*8, 1e-12)
	three := single([3]float64{10, 100, 9}, [3]float64{20, 400, 5}, [3]float64{40, 1600, 4})
	near(t, "a parabola", three.Power(Watts(30)), 900, 1e-12)
}

func TestOptimizeFindsTheDeeperDip(t *testing.T) {
	p := single([3]float64{100, 100, 12}, [3]float64{125, 125, 7}, [3]float64{150, 150, 8}, [3]float64{200, 200, 5}, [3]float64{250, 250, 5})
	least := math.Inf(1)
	for limit := 100.0; limit <= 250; limit += 0.003 {
		least = min(least, p.Energy(Watts(limit)))
	}
	best := testkit.Must(p.Optimize(t.Context(), Minimize(Energy)))
	near(t, "energy", best.Energy, least, 1e-5)
	if best.Cap.CPU > 125 {
		t.Errorf("the cap is %s, want the dip below 125 W", best.Cap)
	}
	constant := func(float64, float64) (float64, error) { return -1, nil }
	near(t, "a tie under max_power", testkit.Must(p.Optimize(t.Context(), Goal{constant, math.Inf(1), 180})).Cap.CPU, 180, 0)
}

func TestAxisSuitsAnyRange(t *testing.T) {
	for _, measured := range [][]float64{{100, 137.25, 250}, {0.5, 0.75}, {1e5, 3e7}, {1e20, 1e20 + 1e5}, {7}} {
		caps := axis(measured, -1, 100, 20000)
		sound := slices.IsSorted(caps) && len(slices.Compact(slices.Clone(caps))) == len(caps) && len(caps) <= 20004
		for _, limit := range measured {
			sound = sound && slices.Contains(caps, limit)
		}
		if !sound || caps[0] != measured[0] || caps[len(caps)-1] != measured[len(measured)-1] {
			t.Errorf("%v gives %d caps from %g to %g", measured, len(caps), caps[0], caps[len(caps)-1])
		}
	}
}

// measured returns the profile of three runs at each cap, with 4% of scatter.
func measured(truth *Profile, random *stats.Stream) *Profile {
	var runs [][3]float64
	for _, limit := range slices.Repeat(truth.cpu.caps, 3) {
		c := truth.At(Watts(limit))
		runs = append(runs, [3]float64{limit, c.Power * math.Exp(0.01*random.Normal()), c.Time * math.Exp(0.04*random.Normal())})
	}
	return single(runs...)
}

func TestIntervalsCoverTheTrueSaving(t *testing.T) {
	const trials = 60
	for name, c := range map[string]struct {
		times                     [5]float64
		leastDoubted, mostDoubted int
	}{
		"a real saving": {[5]float64{19, 12, 11, 10.4, 10}, 0, 3},
		"none":          {[5]float64{20, 16, 40.0 / 3, 80.0 / 7, 10}, trials - 8, trials},
	} {
		var runs [][3]float64
		for i, time := range c.times {
			runs = append(runs, [3]float64{100 + 25*float64(i), 100 + 25*float64(i), time})
		}
		truth, random := single(runs...), stats.NewStream(1, name, 0)
		covered, doubted := 0, 0
		for range trials {
			p := measured(truth, &random)
			best := testkit.Must(p.Optimize(t.Context(), Minimize(Energy)))
			interval := testkit.Must(p.SavingInterval(t.Context(), Minimize(Energy), best, 1))
			if saving := truth.At(best.Cap).Saving; interval.Low <= saving && saving <= interval.High {
				covered++
			}
			if best.Saving == 0 || interval.MayBeNoise(best) {
				doubted++
			}
		}
		t.Logf("%s: %d of %d intervals hold the truth, and %d savings are doubted", name, covered, trials, doubted)
		if covered < trials*85/100 || doubted < c.leastDoubted || doubted > c.mostDoubted {
			t.Fail()
		}
	}
}

func TestTheBootstrapStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := single([3]float64{100, 80, 7}, [3]float64{100, 90, 9}, [3]float64{200, 190, 6})
	if _, err := p.SavingInterval(ctx, Minimize(Energy), p.At(Watts(100)), 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
}

func TestStoredSamples(t *testing.T) {
	codectest.Sample(t, "testdata/profile-v1.bin", single([3]float64{100, 80, 9}, [3]float64{150, 130, 6}, [3]float64{200, 160, 5}))
	codectest.Sample(t, "testdata/profiles-v1.bin", testkit.Must(newProfiles(t.Context(), map[string][]measurement{
		"a": {{1, Cap{50, 100}, 45, 90, 10}, {2, Cap{50, 200}, 45, 170, 7}},
		"b": {{3, Cap{50, 100}, 30, 60, 4}},
	})))
	codectest.Sample(t, "testdata/schedule-v1.bin", testkit.Must(NewSchedule(1e6, []Rule{{[]int{12, 1}, nil, []int{17, 18}, 8e5}}, "Europe/Paris")))
}
