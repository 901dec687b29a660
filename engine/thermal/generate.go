package thermal

import (
	"context"
	"fmt"
	"math"

	"patina/engine/frame"
	"patina/engine/stats"
	"patina/engine/units"
)

// maxGenerated limits the samples of synthetic telemetry, and the steps that are simulated for them.
const maxGenerated = 20_000_000

// Bench describes a synthetic experiment: two cards, one above the other, run every ordered pair of different apps.
type Bench struct {
	Apps               int
	Duration, Interval float64 // of a run, and between its samples, in seconds
	Seed               uint64
}

// The cards are made up, in the image of the paper's: the upper one breathes air that the lower has warmed.
const (
	roomTemp      = 24.0  // °C
	exhaustShare  = 0.05  // °C at the upper card's inlet for each watt that the lower card sheds
	dieResistance = 0.07  // °C/W from die to heat sink
	dieLag        = 3.0   // s
	sinkCapacity  = 260   // J/°C
	restingPower  = 75.0  // W
	leakage       = 9.0   // W at 50 °C, doubling every leakageDouble
	leakageDouble = 35.0  // °C
	warmUp        = 200.0 // s at rest before a run
	longestStep   = 1.0   // s, of the simulation
)

// Generate simulates the bench, and gives its telemetry.
func (b Bench) Generate(ctx context.Context) (*frame.Frame, error) {
	if b.Apps < 2 || !(b.Interval > 0 && b.Duration >= b.Interval) {
		return nil, fmt.Errorf("synthetic telemetry needs 2 or more apps and a duration of at least one interval, not %d apps, %g s and %g s",
			b.Apps, b.Duration, b.Interval)
	}
	if steps := 2 * float64(b.Apps) * float64(b.Apps-1) * (b.Duration + warmUp) / min(b.Interval, longestStep); steps > maxGenerated {
		return nil, fmt.Errorf("synthetic telemetry is limited to %s steps, and this would take %s: ask for fewer apps or shorter runs",
			units.Count(maxGenerated), units.Number(steps))
	}
	apps := make([]syntheticApp, b.Apps)
	for i := range apps {
		apps[i] = newSyntheticApp(b.Seed, i)
	}
	var runs []*run
	for i, lower := range apps {
		for j, upper := range apps {
			if i != j && ctx.Err() == nil {
				runs = append(runs, b.runPair(lower, upper, stats.NewStream(b.Seed, "synthetic run", uint64(len(runs))))...)
			}
		}
	}
	return frameOf(runs, []string{tempColumn, powerColumn, "scalar", "vector", "memory"}), ctx.Err()
}

// A syntheticApp sets up, and then alternates between two phases. A phase is how busy it keeps the scalar units, the
// vector units and the memory, each from 0 to 1.
type syntheticApp struct {
	name               string
	phases             [2][3]float64
	setup, period, cut float64 // seconds, seconds, and the first phase's share of a period
	appetite           float64 // scales its power, and shows in no feature
}

func newSyntheticApp(seed uint64, index int) syntheticApp {
	random := stats.NewStream(seed, "synthetic app", uint64(index))
	app := syntheticApp{
		name:  fmt.Sprintf("app%02d", index+1),
		setup: 5 + 25*random.Float64(), period: 40 + 120*random.Float64(), cut: 0.5 + 0.4*random.Float64(),
		appetite: 1 + 0.05*random.Normal(),
	}
	for unit := range app.phases[0] {
		app.phases[0][unit] = 0.15 + 0.8*random.Float64()
		app.phases[1][unit] = app.phases[0][unit] * (0.3 + 0.7*random.Float64())
	}
	return app
}

func (a syntheticApp) activity(time float64) [3]float64 {
	switch {
	case time < a.setup:
		return [3]float64{0.05, 0, 0.1}
	case math.Mod(time-a.setup, a.period) < a.cut*a.period:
		return a.phases[0]
	default:
		return a.phases[1]
	}
}

// A card is a die on a heat sink.
type card struct {
	app            syntheticApp
	sinkResistance float64 // °C/W from heat sink to air, with the fan at rest
	die, sink      float64 // °C
	run            *run
}

// advance moves the card on by dt seconds, and returns the watts that it draws and those that it sheds.
func (c *card) advance(activity [3]float64, inlet, dt float64) (drawn, shed float64) {
	scalar, vector, memory := activity[0], activity[1], activity[2]
	// Vector units that wait for memory draw less.
	dynamic := 50*scalar + 120*vector*(1-0.4*memory) + 60*memory
	drawn = restingPower + c.app.appetite*dynamic + leakage*math.Exp2((c.die-50)/leakageDouble)
	fan := 1 + 0.3*min(1, max(0, c.die-60)/25)
	shed = (c.sink - inlet) / c.sinkResistance * fan
	c.sink += (drawn - shed) / sinkCapacity * dt
	c.die += (c.sink + dieResistance*drawn - c.die) * -math.Expm1(-dt/dieLag)
	return drawn, shed
}

func (b Bench) runPair(lower, upper syntheticApp, random stats.Stream) []*run {
	name := lower.name + "+" + upper.name
	cards := [2]*card{
		{app: lower, sinkResistance: 0.13, die: roomTemp, sink: roomTemp, run: &run{node: "lower", app: lower.name, name: name}},
		{app: upper, sinkResistance: 0.16, die: roomTemp, sink: roomTemp, run: &run{node: "upper", app: upper.name, name: name}},
	}
	room := roomTemp + 0.5*random.Normal()
	// pass lets a span of time go by, and gives each card's mean power and activity in it.
	pass := func(from, span float64) (watts [2]float64, activity [2][3]float64) {
		steps := math.Ceil(span / longestStep)
		for step := range int(steps) {
			inlet := room
			for k, c := range cards {
				now := c.app.activity(from + span*float64(step)/steps)
				drawn, shed := c.advance(now, inlet, span/steps)
				inlet += exhaustShare * shed
				watts[k] += drawn / steps
				for unit, share := range now {
					activity[k][unit] += share / steps
				}
			}
		}
		return watts, activity
	}
	pass(-warmUp-b.Interval, warmUp)
	for i := range int(b.Duration/b.Interval) + 1 {
		time := float64(i) * b.Interval
		watts, activity := pass(time-b.Interval, b.Interval)
		for k, c := range cards {
			c.run.add(time, map[string]float64{
				tempColumn:  math.Round(c.die + 0.2*random.Normal()), // sensors give whole degrees
				powerColumn: roundTo(watts[k]+random.Normal(), 10),
				"scalar":    roundTo(activity[k][0]*(1+0.01*random.Normal()), 1000),
				"vector":    roundTo(activity[k][1]*(1+0.01*random.Normal()), 1000),
				"memory":    roundTo(activity[k][2]*(1+0.01*random.Normal()), 1000),
			})
		}
	}
	return []*run{cards[0].run, cards[1].run}
}

// roundTo rounds to a whole number of parts.
func roundTo(v, parts float64) float64 { return math.Round(v*parts) / parts }
