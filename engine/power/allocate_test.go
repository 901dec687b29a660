package power

import (
	"errors"
	"math"
	"slices"
	"testing"

	"patina/engine/internal/testkit"
	"patina/engine/stats"
)

// bumpy returns a profile whose speed is neither concave nor rising throughout, with about 100 caps to choose from.
func bumpy(random *stats.Stream) *Profile {
	var runs [][3]float64
	for limit := 10.0; limit <= 20; limit += 2.5 {
		runs = append(runs, [3]float64{limit, limit * (0.9 + 0.1*random.Float64()), (1 + 30/limit) * (1 + 0.4*random.Float64())})
	}
	return single(runs...)
}

// judge returns what an allocation draws, and its score: higher is better.
func judge(aim Aim, demands []Demand, choices []Choice) (watts, score float64) {
	if aim == Fair {
		score = math.Inf(1)
	}
	for i, c := range choices {
		nodes, devices := float64(demands[i].Nodes), demands[i].Devices
		watts += nodes * devices * c.Power
		switch aim {
		case Throughput:
			score += nodes / (1 + c.Slowdown)
		case LeastEnergy:
			score -= nodes * devices * c.Energy
		case Fair:
			score = min(score, -c.Slowdown)
		}
	}
	return watts, score
}

// bruteForce tries every stride-th cap of the grid for each job.
func bruteForce(demands []Demand, how Sharing, stride int) float64 {
	options := make([][]Choice, len(demands))
	for i, d := range demands {
		for k, at := range slices.Collect(d.Profile.points(d.Profile.fineGrid())) {
			if k%stride == 0 && (d.MaxPower == 0 || at.power <= d.MaxPower) {
				options[i] = append(options[i], d.Profile.choice(at))
			}
		}
	}
	best := math.Inf(-1)
	var try func(chosen []Choice)
	try = func(chosen []Choice) {
		if len(chosen) < len(demands) {
			for _, c := range options[len(chosen)] {
				try(append(chosen, c))
			}
		} else if watts, score := judge(how.Aim, demands, chosen); watts <= how.Budget {
			best = max(best, score)
		}
	}
	try(make([]Choice, 0, len(demands)))
	return best
}

func randomCase(random *stats.Stream, jobs int, profiles []*Profile) (demands []Demand, budget float64) {
	share := 1.1 * random.Float64()
	for range jobs {
		d := Demand{Profile: profiles[random.IntN(len(profiles))], Nodes: 1 + random.IntN(8), Devices: float64(1 + random.IntN(2))}
		least, most := d.Profile.LeastPower(), d.Profile.Power(d.Profile.Top())
		if random.IntN(4) == 0 {
			d.MaxPower = (least + most) / 2
		}
		demands, budget = append(demands, d), budget+float64(d.Nodes)*d.Devices*(least+share*(most-least))
	}
	return demands, budget
}

func TestAllocateEqualsBruteForce(t *testing.T) {
	random := stats.NewStream(1, "test", 0)
	for _, size := range []struct{ jobs, stride, trials int }{{1, 1, 15}, {2, 1, 90}, {3, 1, 24}, {4, 5, 15}, {6, 20, 15}} {
		for trial := range size.trials {
			demands, budget := randomCase(&random, size.jobs, []*Profile{bumpy(&random), bumpy(&random), bumpy(&random)})
			how := Sharing{Budget: budget, Aim: Aim(Aims()[trial%3])}
			watts, got := judge(how.Aim, demands, testkit.Must(Allocate(demands, how)))
			want := bruteForce(demands, how, size.stride)
			if watts > budget*(1+2*rounding) || got < want-1e-9 || size.stride == 1 && got > want+1e-9 {
				t.Errorf("%d jobs, trial %d, %s: %g W of %g score %.12g, and brute force %.12g", size.jobs, trial, how.Aim, watts, budget, got, want)
			}
		}
	}
}

func TestQuickAllocationIsNearlyAsGood(t *testing.T) {
	random := stats.NewStream(2, "test", 0)
	profiles := []*Profile{bumpy(&random), bumpy(&random), bumpy(&random), bumpy(&random)}
	for range 20 {
		demands, budget := randomCase(&random, 60, profiles)
		_, best := judge(Throughput, demands, testkit.Must(Allocate(demands, Sharing{Budget: budget, Aim: Throughput})))
		watts, quick := judge(Throughput, demands, testkit.Must(Allocate(demands, Sharing{Budget: budget, Aim: Throughput, Quick: true})))
		if watts > budget*(1+2*rounding) || quick > best || quick < 0.995*best {
			t.Errorf("%g W of %g give a throughput of %g, against %g", watts, budget, quick, best)
		}
	}
}

func TestAllocateWithTwoCaps(t *testing.T) {
	var rows []measurement
	for _, c := range []Cap{{10, 20}, {10, 30}, {20, 20}, {20, 30}} {
		rows = append(rows, measurement{Cap: c, CPUPower: 0.9 * c.CPU, GPUPower: c.GPU, Time: 40/c.CPU + 200/c.GPU})
	}
	p := testkit.Must(newProfile("app", rows))
	demands := []Demand{{Profile: p, Nodes: 3, Devices: 1}, {Profile: p, Nodes: 1, Devices: 1}}
	for _, aim := range Aims() {
		how := Sharing{Budget: 151.5, Aim: Aim(aim)}
		_, got := judge(how.Aim, demands, testkit.Must(Allocate(demands, how)))
		near(t, aim, got, bruteForce(demands, how, 1), 1e-12)
	}
}

func TestATooSmallBudgetSaysWhatIsNeeded(t *testing.T) {
	p := single([3]float64{100, 80, 9}, [3]float64{200, 160, 5})
	_, err := Allocate([]Demand{{Profile: p, Nodes: 2}}, Sharing{Budget: 159, Aim: Fair})
	var shortfall *ShortfallError
	if !errors.As(err, &shortfall) {
		t.Fatalf("got error %v", err)
	}
	near(t, "least budget", shortfall.Least, 160, 1e-12)
	near(t, "cap at that budget", testkit.Must(Allocate([]Demand{{Profile: p, Nodes: 2}}, Sharing{Budget: 160, Aim: Fair}))[0].Cap.CPU, 100, 0)
}
