package dispatch

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"patina/engine/replica/protocol"
)

func TestReliableWorkersRunOneCopyInTheIdealTime(t *testing.T) {
	w := newWorld(t, 8, time.Second)
	w.submit("job", 100, adaptive)
	if took := w.finish("job"); took > 13*time.Second+30*step {
		t.Errorf("13 rounds of 1 s took %s", took)
	}
	w.expect("job", counts{protocol.Done: 100})
}

// aged gives every worker a long record of failures.
func (w *world) aged(mttf time.Duration) {
	for name := range w.log.workers {
		w.log.workers[name] = protocol.Record{Name: name, Observed: 1000 * mttf, Failures: 1000}
	}
	w.restartManager()
	w.step()
}

func TestATaskGetsTheCopiesThatItsTargetCallsFor(t *testing.T) {
	for _, target := range []float64{0.5, 0.9, 0.99, 0.9999} {
		w := newWorld(t, 12, time.Second)
		w.aged(4 * time.Second)
		w.submit("job", 1, protocol.Spec{Mode: protocol.Adaptive, Target: target})
		w.byID["job"].Runtime = time.Second
		copies := int(math.Ceil(math.Log(1-target) / math.Log(1-math.Exp(-0.25))))
		want := counts{protocol.Done: 1}
		if copies > 1 {
			want[protocol.Cancelled] = copies - 1
		}
		w.expect("job", want)
	}
}

func TestAScarceSlotGoesWhereItSavesMost(t *testing.T) {
	w := newWorld(t, 3, time.Hour)
	w.aged(10 * time.Second)
	for id, runtime := range map[string]time.Duration{"short": time.Second, "long": 5 * time.Second} {
		w.submit(id, 1, adaptive)
		w.byID[id].Runtime = runtime
	}
	w.step()
	if short, long := w.byID["short"].running, w.byID["long"].running; short != 1 || long != 2 {
		t.Errorf("the short task has %d copies, and the long one %d", short, long)
	}
}

func TestReplicationPaysWhenWorkersFailOften(t *testing.T) {
	var took [2]time.Duration
	for seed := range uint64(20) {
		for i, spec := range []protocol.Spec{fast, adaptive} {
			w := newWorld(t, 8, time.Second)
			w.submit("job", 12, spec)
			took[i] += w.finish("job", mortal(w.puppets, 2*time.Second, rand.New(rand.NewPCG(seed, 0))))
		}
	}
	if took[1].Seconds() > 0.95*took[0].Seconds() {
		t.Errorf("fast took %s, adaptive %s", took[0], took[1])
	}
}

func TestASmallJobNeedNotWaitForALargeOne(t *testing.T) {
	w := newWorld(t, 4, time.Second)
	w.submit("large", 1000, fast)
	w.pass(1500 * time.Millisecond)
	w.submit("small", 2, fast)
	if took := w.finish("small"); took > 2*time.Second {
		t.Errorf("it took %s", took)
	}
	if w.Cancel("large"); w.outcomes()[protocol.Cancelled] == 0 || len(w.jobs) > 0 {
		t.Errorf("after cancelling: outcomes %v, %d jobs", w.outcomes(), len(w.jobs))
	}
}

func TestFewTasksAreInMemoryEvenIfOneVoterIsSlow(t *testing.T) {
	w := newWorld(t, 2, 10*time.Microsecond)
	w.submit("job", 20_000, resilient)
	w.pass(5 * step)
	w.puppets[1].frozen = true
	w.pass(5 * time.Second)
	if open := len(w.byID["job"].open); open > mostWaiting+2*mostQueued || w.Shortage("job") == "" {
		t.Errorf("%d tasks are open, and the shortage is %q", open, w.Shortage("job"))
	}
}

func TestAJobRunsOnlyWhereItsNeedsAreMet(t *testing.T) {
	w := newWorld(t, 2, step)
	w.hire(protocol.Characteristics{Slots: 1, Build: "b", Hardware: protocol.Hardware{Cores: 8, Memory: 100, GPUs: 1}})
	for want, spec := range map[string]protocol.Spec{
		"9 cores":           {Needs: protocol.Hardware{Cores: 9}},
		"101 B":             {Needs: protocol.Hardware{Memory: 101}},
		"2 GPUs":            {Needs: protocol.Hardware{GPUs: 2}},
		"Patina other":      {Build: "other"},
		"2 workers to vote": {Mode: protocol.Resilient, Build: "b"},
	} {
		if err := w.Submit(batch("refused", 1, spec)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	w.submit("job", 10, protocol.Spec{Mode: protocol.Fast, Needs: protocol.Hardware{Cores: 8, Memory: 100, GPUs: 1}})
	if w.finish("job"); w.Workers()[2].Completed != 10 {
		t.Errorf("the log is %v", w.log.attempts)
	}
}

func TestSubmittingAgainIsHarmless(t *testing.T) {
	w := newWorld(t, 2, step)
	whole := batch("job", 10, fast)
	start, gap, other := *whole, *whole, *whole
	start.Inputs = whole.Inputs[:4]
	gap.First, gap.Inputs = 6, whole.Inputs[5:]
	other.Digest = []byte("other")
	for i, c := range []struct {
		batch   *protocol.Submit
		refused bool
	}{{&start, false}, {&start, false}, {&gap, true}, {&other, true}, {whole, false}, {whole, false}} {
		if err := w.Submit(c.batch); (err != nil) != c.refused {
			t.Errorf("submission %d gave %v", i+1, err)
		}
		w.pass(time.Second)
	}
	w.expect("job", counts{protocol.Done: 10})
}

// byIndex wants as many copies as a task's index, up to 3, and takes all lies for the same.
type byIndex struct{}

func (byIndex) Close() {}

func (byIndex) Same(a, b []byte) (bool, error) {
	return bytes.HasPrefix(a, []byte("a lie")) == bytes.HasPrefix(b, []byte("a lie")), nil
}

func (byIndex) Copies(task Task, workers []protocol.Worker) (int, error) {
	if task.Index > 3 || len(workers) != 4 {
		return 0, errors.New("too many")
	}
	return task.Index, nil
}

func TestAJobsOwnRulesDecide(t *testing.T) {
	w := newWorld(t, 4, time.Second)
	w.config.Rules = func(*protocol.Spec) (Rules, error) { return byIndex{}, nil }
	w.submit("copies", 3, protocol.Spec{Mode: protocol.Adaptive, CopiesRule: []byte{1}})
	w.expect("copies", counts{protocol.Done: 3, protocol.Cancelled: 3})

	w.submit("failing", 9, protocol.Spec{Mode: protocol.Fast, CopiesRule: []byte{1}})
	w.finish("failing")
	for _, p := range w.puppets {
		p.lies = true
	}
	w.submit("same", 5, protocol.Spec{Mode: protocol.Resilient, SameRule: []byte{1}})
	w.finish("same")
	failing, _ := w.Job("failing")
	if same, _ := w.Job("same"); failing.Problem != "too many" || same.Done != 5 || same.Failed != 0 {
		t.Errorf("got %+v and %+v", failing, same)
	}
}
