package replica

import (
	"context"
	"errors"
	"testing"
	"time"

	"patina/lua/bind"
	"patina/lua/luatest"
	"patina/lua/modules/frame"
	"patina/lua/task"
	"patina/lua/vm"
)

func TestMain(m *testing.M) {
	task.ServeIfChild(func(s *vm.State) { bind.Install(s, Module, frame.Module) })
	m.Run()
}

func TestScripts(t *testing.T) { luatest.Files(t, "testdata/*.lua", Module, frame.Module) }

func TestCtrlCStopsTheJobOfMapButNotThatOfWait(t *testing.T) {
	s := luatest.New(t, Module)
	run := func(source string) {
		t.Helper()
		if err := s.Run(t.Context(), source, "test"); err != nil {
			t.Fatal(err)
		}
	}
	run(`pool = replica.start{ workers = 1 }; job = pool:submit("sleep", { 3600 })`)

	_, value := bind.ClassOf(s.L.GetGlobal("pool"))
	client := value.(*handle)

	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		defer interrupt()
		for jobs, err := client.Jobs(ctx); err == nil && len(jobs) < 2; jobs, err = client.Jobs(ctx) {
			time.Sleep(time.Millisecond)
		}
	}()
	if err := s.Run(ctx, `pool:map("sleep", { 3600 })`, "map"); !errors.Is(err, context.Canceled) {
		t.Errorf("map gave %v", err)
	}
	ctx, stop := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer stop()
	if err := s.Run(ctx, `job:wait()`, "wait"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("wait gave %v", err)
	}
	if jobs, err := client.Jobs(t.Context()); err != nil || jobs[0].State() != "running" || jobs[1].State() != "stopped" {
		t.Errorf("got %+v, %v", jobs, err)
	}
}
