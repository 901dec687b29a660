//go:build unix

package replica_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"patina/engine/replica/client"
	"patina/engine/replica/pool"
	"patina/engine/replica/protocol"
)

var (
	faultTasks = flag.Int("fault-tasks", 900, "the tasks of the fault test; the full test has 10000")
	faultSeed  = flag.Uint64("fault-seed", 1, "the seed of the fault test")
)

const (
	silence     = 500 * time.Millisecond
	tasksPerJob = 100
)

// The seed fixes which faults come, to whom and after what pauses. Where they catch the processes is up to the system.
func TestNoJobIsLostAndNoResultWrongOrRepeatedUnderFaults(t *testing.T) {
	t.Parallel()
	p := start(t, pool.Config{Workers: 5, Silence: silence})
	ctx, calm := context.WithCancel(t.Context())
	defer calm()
	var faults [3]int
	var havoc, clients errgroup.Group
	havoc.Go(func() error { faults = wreak(ctx, p); return nil })

	clients.SetLimit(3)
	jobs := *faultTasks / tasksPerJob
	for i := range jobs {
		clients.Go(func() error {
			for { // with most workers frozen at once, a vote is rightly refused
				if err := runInTurn(ctx, p.Client, i); err == nil || !strings.Contains(err.Error(), "workers to vote") {
					return err
				}
			}
		})
	}
	err := clients.Wait()
	calm()
	_ = havoc.Wait()
	check(t, err)

	type task struct {
		job   string
		index int
	}
	recorded, outcomes := map[task]bool{}, map[protocol.Outcome]int{}
	for _, a := range must(p.Log(t.Context(), ""))(t) {
		if outcomes[a.Outcome]++; a.Outcome == protocol.Done {
			recorded[task{a.Job, a.Task}] = true
		}
	}
	t.Logf("%d workers killed, %d frozen, %d managers killed; outcomes %v", faults[0], faults[1], faults[2], outcomes)
	if want := jobs * tasksPerJob; len(recorded) != want || outcomes[protocol.Done] != want {
		t.Errorf("%d tasks have %d results; want %d of each", len(recorded), outcomes[protocol.Done], want)
	}
	if min(faults[0], faults[1], faults[2]) == 0 {
		t.Error("some kind of fault never happened")
	}
}

// runInTurn runs a job in the mode whose turn it is. Every other job is acknowledged first, and then asked for by id.
func runInTurn(ctx context.Context, c *client.Client, turn int) error {
	job, inputs, id := spec(protocol.Mode(protocol.Modes()[turn%3]), "10ms"), numbered(tasksPerJob), client.NewID()
	if turn%2 == 1 {
		return runEchoes(ctx, c, job, inputs)
	}
	if err := c.Submit(ctx, id, job, inputs); err != nil {
		return err
	}
	return awaitEchoes(ctx, c, id, inputs)
}

// wreak kills and freezes the pool's processes until ctx ends, and counts each kind of fault.
func wreak(ctx context.Context, p *pool.Pool) (faults [3]int) {
	const killWorker, freezeWorker, killManager = 0, 1, 2
	random := rand.New(rand.NewPCG(*faultSeed, 0))
	for {
		for _, fault := range random.Perm(3) { // every kind comes, even in a short run
			time.Sleep(time.Duration(random.Float64() * float64(400*time.Millisecond)))
			workers, err := p.Workers(ctx)
			if err != nil {
				return faults
			}
			victim, pause := workers[random.IntN(len(workers))], time.Duration(random.Float64()*3*float64(silence))
			switch fault {
			case killWorker:
				_ = syscall.Kill(victim.PID, syscall.SIGKILL)
			case freezeWorker:
				_ = syscall.Kill(victim.PID, syscall.SIGSTOP)
				time.AfterFunc(pause, func() { _ = syscall.Kill(victim.PID, syscall.SIGCONT) })
			case killManager:
				_ = syscall.Kill(p.ManagerPID(), syscall.SIGKILL)
			}
			faults[fault]++
		}
	}
}

func TestAFrozenWorkerIsDetectedAndItsTaskRunsElsewhere(t *testing.T) {
	t.Parallel()
	p, inputs, id := start(t, pool.Config{Workers: 2, Silence: silence}), numbered(4), client.NewID()
	frozen := must(p.Workers(t.Context()))(t)[0]
	check(t, syscall.Kill(frozen.PID, syscall.SIGSTOP))
	defer func() { _ = syscall.Kill(frozen.PID, syscall.SIGCONT) }()
	check(t, p.Submit(t.Context(), id, spec(protocol.Fast, "10ms"), inputs))
	check(t, awaitEchoes(t.Context(), p.Client, id, inputs))
	eventually(t, "it counts as lost", func() bool { return must(p.Workers(t.Context()))(t)[0].State == protocol.Silent })
}

func TestWorkersAreNotBlamedForTheManager(t *testing.T) {
	t.Parallel()
	p, inputs := start(t, pool.Config{Workers: 2, Silence: time.Minute}), numbered(4)
	check(t, p.Submit(t.Context(), "job", spec(protocol.Fast, "200ms"), inputs))
	check(t, syscall.Kill(p.ManagerPID(), syscall.SIGKILL))
	check(t, awaitEchoes(t.Context(), p.Client, "job", inputs))
	if log := must(p.Log(t.Context(), "job"))(t); len(log) != len(inputs) || failures(t, p.Client) > 0 {
		t.Errorf("%d failures, and the log %v", failures(t, p.Client), log)
	}
}
