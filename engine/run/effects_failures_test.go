package run

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"patina/engine/frame"
	"patina/engine/internal/testkit"
	"patina/engine/machine"
	"patina/engine/resilience"
	"patina/engine/sim"
)

type loggedOutage struct {
	nodes        string
	time, repair float64
}

func replayOf(outages ...loggedOutage) *Failures {
	var nodes []string
	var times, repairs []float64
	for _, o := range outages {
		nodes, times, repairs = append(nodes, o.nodes), append(times, o.time), append(repairs, o.repair)
	}
	return &Failures{Log: frame.Must(frame.Texts("node", nodes), frame.Numbers("time", times), frame.Numbers("repair", repairs))}
}

func failingEvery(mttf float64) *Failures {
	return &Failures{Law: testkit.Must(resilience.Exponential(mttf)), Age: math.NaN()}
}

func TestAJobResumesFromItsLastWholeCheckpoint(t *testing.T) {
	// Checkpoints end at 35, 70 and 105, and there is none at the end. A restart takes 7, after a repair of 10.
	for _, c := range []struct{ failure, finish, lost, paused float64 }{
		{failure: 1000, finish: 135, paused: 15},
		{failure: 20, finish: 30 + 7 + 135, lost: 20, paused: 7 + 15},
		{failure: 80, finish: 90 + 7 + 65, lost: 10, paused: 10 + 7 + 5},
		{failure: 68, finish: 78 + 7 + 100, lost: 30, paused: 5 + 3 + 7 + 10},
		{failure: 70, finish: 80 + 7 + 65, paused: 10 + 7 + 5},
	} {
		r := runByHand(t, Options{
			Nodes: 2, Workload: handJobs(handJob{runtime: 120, size: 2}), Failures: replayOf(loggedOutage{"2", c.failure, 10}),
			Checkpoint: &Checkpoint{Cost: 5, Restart: 7, Interval: named[intervalRule]("", 30)},
		})
		r.wantFigures(figures{
			"completed": 1, "makespan": c.finish,
			"useful_node_time": 240, "lost_node_time": 2 * c.lost, "checkpoint_node_time": 2 * c.paused,
		})
	}
}

func TestSimulatedWalltimeMeetsTheClosedForm(t *testing.T) {
	const count, size = 4000, 4
	job := resilience.Job{Solve: 3000, Cost: 20, Restart: 50, MTTF: 1000}
	daly := resilience.CheckpointInterval(job.Cost, job.MTTF, resilience.FirstOrder)
	for interval, rule := range map[float64]Policy[intervalRule]{daly: {}, 700: named[intervalRule]("", 700)} {
		r := runByHand(t, Options{
			Nodes: size, Workload: handJobs(slices.Repeat([]handJob{{runtime: job.Solve, size: size}}, count)...), Seed: 1,
			Failures: failingEvery(size * job.MTTF), Checkpoint: &Checkpoint{job.Cost, job.Restart, rule},
		})
		walltimes := floats(r.Jobs(), "finish")
		for i, start := range floats(r.Jobs(), "start") {
			walltimes[i] -= start
		}
		mean, deviation := stat.MeanStdDev(walltimes, nil)
		if want := job.Walltime(interval).Total; math.Abs(mean-want) > 3.5*stat.StdErr(deviation, count) {
			t.Errorf("at an interval of %g s the mean walltime is %g s, want %g s", interval, mean, want)
		}
	}
}

func TestTwoPoliciesMeetTheSameFailures(t *testing.T) {
	o := Options{
		Nodes: 8, Workload: handJobs(handJob{runtime: 1e6, size: 3}, handJob{runtime: 40, size: 8}, handJob{runtime: 90}),
		Failures: &Failures{Law: testkit.Must(resilience.Weibull(0.7, 500)), Repair: 20, Age: math.NaN()},
		Stop:     sim.Stop{Time: 5000}, Seed: 3,
	}
	first := runByHand(t, o).Outages()
	if first.Len() < 30 {
		t.Fatalf("only %d failures", first.Len())
	}
	o.Scheduler.Name, o.NodeOrder.Name, o.Replicas = "fcfs", "random", named[replicaRule]("", 2)
	r := runByHand(t, o)
	for _, name := range []string{"node", "from", "to"} {
		r.wantColumn(r.Outages(), name, floats(first, name)...)
	}
	o.Seed++
	if slices.Equal(floats(runByHand(t, o).Outages(), "from"), floats(first, "from")) {
		t.Error("another seed gave the same failures")
	}
}

func TestOverlappingMaintenanceIsOneOutageWithoutPower(t *testing.T) {
	r := runByHand(t, Options{
		Machine: machineOf(machine.Group{Nodes: 2, IdlePower: 10, BusyPower: 100}), Workload: handJobs(handJob{runtime: 50, size: 2}),
		Failures: replayOf(loggedOutage{"1-2", 10, 30}, loggedOutage{"2", 30, 30}, loggedOutage{"2", 35, 5}),
	})
	r.wantColumn(r.Outages(), "to", 40, 60)
	r.wantFigures(figures{
		"makespan": 110, "failures": 2, "down_node_time": 30 + 50, "idle_node_time": 20, "lost_node_time": 20,
		"energy": 120*100 + 20*10,
	})
}

func TestAnOutageUnderWayAtTheStartHoldsItsNode(t *testing.T) {
	r := runByHand(t, Options{
		Nodes: 1, Workload: handJobs(handJob{runtime: 5}), Failures: replayOf(loggedOutage{"1", -90, 10}, loggedOutage{"1", -20, 50}),
	})
	r.wantFigures(figures{"mean_wait": 30, "failures": 1})
}

func TestANodeThatIsNeverRepairedStrandsTheJobsThatNeedIt(t *testing.T) {
	r := runByHand(t, Options{
		Nodes: 2, Workload: handJobs(handJob{runtime: 50, size: 2}, handJob{runtime: 5}),
		Failures: replayOf(loggedOutage{"1", 10, math.Inf(1)}),
	})
	r.wantFigures(figures{"completed": 1, "unfinished": 1, "down_node_time": 5})
}

func TestAJobLastsAsLongAsOneOfItsCopies(t *testing.T) {
	o := Options{Nodes: 4, Workload: handJobs(handJob{runtime: 100, size: 2}), Replicas: named[replicaRule]("", 2)}
	r := runByHand(t, o)
	r.wantFigures(figures{"makespan": 100, "useful_node_time": 200, "replica_node_time": 200})

	o.Failures = replayOf(loggedOutage{"1", 30, 0})
	r = runByHand(t, o)
	r.wantFigures(figures{"makespan": 100, "replica_node_time": 60, "lost_node_time": 0, "idle_node_time": 140})
	r.wantTexts(r.Jobs(), "nodes", "3-4")

	o.Failures = replayOf(loggedOutage{"1", 30, 0}, loggedOutage{"4", 70, 0})
	r = runByHand(t, o)
	r.wantFigures(figures{"makespan": 170, "replica_node_time": 60 + 200, "lost_node_time": 140})
}

func TestATargetGivesTheFewestCopiesThatReachIt(t *testing.T) {
	// A copy on two nodes survives with e^-0.5 = 0.607, so three reach 0.939 and four 0.976.
	for _, c := range []struct{ target, most, copies float64 }{{0.6, 9, 1}, {0.93, 9, 3}, {0.95, 9, 4}, {0.95, 2, 2}} {
		r := runByHand(t, Options{
			Nodes: 20, Workload: handJobs(handJob{runtime: 100, size: 2}), Failures: failingEvery(400),
			Replicas: named[replicaRule]("target", c.target, c.most),
		})
		if got := slices.Max(floats(r.Spans(), "copy")); got != c.copies {
			t.Errorf("%+v: got %g copies", c, got)
		}
	}
}

func TestAHopelessJobIsGivenUpAndTheNextOneRuns(t *testing.T) {
	r := runByHand(t, Options{Nodes: 1, Workload: handJobs(handJob{runtime: 1e4}, handJob{runtime: 1}), Failures: failingEvery(100)})
	r.wantTexts(r.Jobs(), "state", "unfinished", "completed")
	if got := floats(r.Jobs(), "attempts")[0]; got != sim.MaxAttempts {
		t.Errorf("it was given up after %g attempts", got)
	}
	r.wantWarning("checkpoints would let them keep their work")
}
