package run

import (
	"math"
	"testing"

	"patina/engine/aging"
	"patina/engine/effect"
	"patina/engine/frame"
	"patina/engine/internal/testkit"
	"patina/engine/machine"
	"patina/engine/thermal"
)

// heatedGroup is at 40 °C when idle and at 60 °C when busy, where it lasts 1000 s.
func heatedGroup(nodes int) machine.Group {
	return machine.Group{
		Nodes: nodes, IdlePower: 100, BusyPower: 200,
		Thermal: thermal.Linear{Inlet: 20, Resistance: 0.2}, Aging: testkit.Must(aging.NewArrhenius(0.7, 1000, 60)),
	}
}

// lifeAt is that group's MTTF at a temperature.
func lifeAt(celsius float64) float64 {
	return 1000 * math.Exp(0.7/8.617333262e-5*(1/(celsius+273.15)-1/333.15))
}

func TestArrheniusWearFollowsTheCapAndIsChargedAsCarbon(t *testing.T) {
	r := runByHand(t, Options{
		Machine: machineOf(heatedGroup(2)), Workload: handJobs(handJob{runtime: 100, app: "solver"}),
		Profiles: twoProfiles(t), Cap: named[effect.CapRule]("", 150), Carbon: &Carbon{Embodied: 800},
	})
	busy, idle := 130/lifeAt(50), 130/lifeAt(40)
	r.wantColumn(r.Nodes(), "health", 1-busy, 1-idle)
	r.wantColumn(r.Nodes(), "projected_life", lifeAt(50), lifeAt(40))
	r.wantFigures(figures{"peak_temperature": 50, "carbon_embodied": 800 * (busy + idle)})
}

func TestFrequencyModelsReadTheSpeedThatACapLeaves(t *testing.T) {
	model := testkit.Must(aging.FromOptimum(aging.Exponential, 3, 1, 1e4))
	r := runByHand(t, Options{
		Machine:  machineOf(machine.Group{Nodes: 2, Aging: model}),
		Workload: handJobs(handJob{runtime: 100, app: "solver"}, handJob{runtime: 100, app: "stream"}),
		Profiles: twoProfiles(t), Cap: named[effect.CapRule]("", 200), NoIdleWear: true,
	})
	// The stream is measured 1% faster under this cap, which is noise and does not raise its clock.
	r.wantColumn(r.Nodes(), "health", 1-110/model.MTTF(1/1.1), 1-99/model.MTTF(1))
}

func TestAnIdleNodeDiesWhenItsHealthRunsOut(t *testing.T) {
	weak := heatedGroup(1)
	weak.Health = 0.25
	r := runByHand(t, Options{
		Machine:  machineOf(weak, heatedGroup(1)),
		Workload: handJobs(handJob{runtime: 100}, handJob{submit: 2000, runtime: 10, size: 2}, handJob{submit: 2000, runtime: 10}),
	})
	death := 100 + 0.15*lifeAt(40)
	r.wantFigures(figures{"deaths": 1, "first_death": death, "energy": 110*200 + (death-100+2000)*100})
	r.wantTexts(r.Jobs(), "state", "completed", "rejected", "completed")
}

func TestABusyNodeDiesWhenItsJobEnds(t *testing.T) {
	for _, noIdleWear := range []bool{false, true} {
		r := runByHand(t, Options{
			Machine: machineOf(heatedGroup(1)), NoIdleWear: noIdleWear, Carbon: &Carbon{Embodied: 800},
			Workload: handJobs(handJob{runtime: 1500}, handJob{runtime: 1}),
		})
		r.wantFigures(figures{"first_death": 1500, "completed": 1, "rejected": 1, "carbon_embodied": 800})
	}
}

func TestANodeThatIsDownDoesNotWear(t *testing.T) {
	r := runByHand(t, Options{
		Machine: machineOf(heatedGroup(2)), Workload: handJobs(handJob{runtime: 100}),
		Failures: replayOf(loggedOutage{"2", 10, 30}, loggedOutage{"2", 90, 500}),
	})
	r.wantColumn(r.Nodes(), "health", 0.9, 1-60/lifeAt(40))
}

func TestThermalPlacementLeavesTheCoolNodeToTheHotJob(t *testing.T) {
	cool, warm := machine.Group{Nodes: 1}, machine.Group{Nodes: 1}
	cool.Thermal, warm.Thermal = thermal.Linear{Inlet: 20, Resistance: 0.1}, thermal.Linear{Inlet: 20, Resistance: 0.2}
	o := Options{
		Machine: machineOf(cool, warm), Profiles: twoProfiles(t),
		Workload: handJobs(handJob{runtime: 10, app: "stream"}, handJob{runtime: 10, app: "solver"}, handJob{submit: 20, runtime: 1, app: "stream"}),
	}
	runByHand(t, o).wantFigures(figures{"peak_temperature": 20 + 0.2*250})

	o.Place.Name = "thermal"
	r := runByHand(t, o)
	r.wantTexts(r.Jobs(), "nodes", "2", "1", "1")
	r.wantFigures(figures{"peak_temperature": 20 + 0.2*180})
}

// lagTelemetry is of a node that settles at 20 °C + 0.2 °C/W within seconds. It idles at 50 W, and then runs an app.
func lagTelemetry(apps []string, watts []float64) *frame.Frame {
	const samples, resting = 400, 10
	var nodes, names []string
	var times, temps, powers, loads []float64
	for a, app := range apps {
		temp := 30.0
		for i := range samples {
			power := 50.0
			if i >= resting {
				power = watts[a] + 10*math.Sin(float64(i))
			}
			temp += (20 + 0.2*power - temp) / 3
			nodes, names = append(nodes, "n"), append(names, app)
			times, temps, powers, loads = append(times, float64(i)), append(temps, temp), append(powers, power), append(loads, power/250)
		}
	}
	return frame.Must(
		frame.Texts("node", nodes), frame.Texts("app", names), frame.Numbers("time", times),
		frame.Numbers("temp", temps), frame.Numbers("power", powers), frame.Numbers("load", loads),
	)
}

func TestATrainedModelFindsTheTemperatureOfTheNodeItLearnt(t *testing.T) {
	telemetry := lagTelemetry([]string{"solver", "stream"}, []float64{250, 180})
	models := testkit.Must(thermal.Train(t.Context(), testkit.Must(thermal.NewTelemetry(t.Context(), telemetry)), thermal.Options{Method: thermal.Ridge}))
	m := machineOf(machine.Group{Nodes: 1, IdlePower: 50, Thermal: testkit.Must(models.Node("n"))})
	for _, c := range []struct {
		app        string
		cap, watts float64
	}{{"solver", 250, 250}, {"solver", 150, 150}, {"stream", 250, 180}} {
		r := runByHand(t, Options{
			Machine: m, Telemetry: telemetry, Workload: handJobs(handJob{runtime: 100, app: c.app}),
			Profiles: twoProfiles(t), Cap: named[effect.CapRule]("", c.cap),
		})
		if got, want := r.Figure("peak_temperature"), 20+0.2*c.watts; math.Abs(got-want) > 0.5 {
			t.Errorf("%+v: got %.2f °C, want %.2f °C", c, got, want)
		}
	}
}

func TestOnlyNodesWithoutAProjectionAreReportedAsLeftOut(t *testing.T) {
	o := Options{Machine: machineOf(heatedGroup(2)), Workload: handJobs(handJob{runtime: 100})}
	r := runByHand(t, o)
	if r.wantFigures(figures{"lifetime_work": 1000}); r.warnings != "" {
		t.Errorf("a node that wears out idle does no work, and is not left out: %s", r.warnings)
	}
	o.NoIdleWear = true
	runByHand(t, o).wantWarning("leave out 1 node")
}
