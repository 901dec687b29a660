package run

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"patina/engine/sched"
	"patina/engine/sim"
)

func TestCtrlCEndsTheAskingForNodeKeys(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	asked := 0
	order := custom[sched.Keys]("slow", func(_ *sim.State, _ int32, dst []float64) []float64 {
		asked++
		cancel()
		return append(dst, 1)
	})
	order.Cached = true
	_, err := New(ctx, Options{Workload: randomJobs(rand.New(rand.NewPCG(1, 1)), 3, 1000), NodeOrder: order})
	if !errors.Is(err, context.Canceled) || asked != 1 {
		t.Errorf("it asked for %d keys, and gave the error %v", asked, err)
	}
}
