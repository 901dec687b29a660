package sweep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"testing"

	"patina/engine/frame"
	"patina/engine/report"
	"patina/lua/bind"
	"patina/lua/luatest"
	framemodule "patina/lua/modules/frame"
	"patina/lua/modules/stats"
	"patina/lua/vm"
)

// scriptCommand makes the test binary run a script, as patina would.
const scriptCommand = "script"

func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != TaskCommand && os.Args[1] != scriptCommand {
		os.Exit(m.Run())
	}
	if err := standInForPatina(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, vm.Describe(err))
		os.Exit(1)
	}
}

func standInForPatina(command, path string, args []string) error {
	ctx, stop := signal.NotifyContext(report.With(context.Background(), toStderr{}), os.Interrupt)
	defer stop()
	state := vm.New(vm.Config{Stdout: os.Stdout, Setup: func(s *vm.State) { bind.Install(s, Module, framemodule.Module) }})
	defer state.Close()
	if command == TaskCommand {
		return RunTask(ctx, state, path)
	}
	return state.RunFile(ctx, path, args...)
}

type toStderr struct{ report.Silent }

func (toStderr) Warn(message string) { fmt.Fprintln(os.Stderr, message) }

// A trial stands for a simulation's result.
type trial struct{ wait float64 }

func (r trial) Summary() *frame.Frame {
	return frame.Must(frame.Numbers("mean_wait", []float64{r.wait}).WithUnit("s"))
}

// lab is a module for the tests. Its function stop is what Ctrl-C would be.
func lab(interrupt func()) *bind.Module {
	return &bind.Module{
		Name: "lab",
		Functions: []bind.Function{{
			Name: "trial", Params: []bind.Param{{Name: "wait", Kind: bind.Number}},
			Run: func(c *bind.Call) (any, error) { return trial{c.Float("wait")}, nil },
		}, {
			Name: "stop",
			Run:  func(*bind.Call) (any, error) { interrupt(); return nil, nil },
		}},
		Classes: []bind.AnyClass{&bind.Class[trial]{Name: "lab.Trial"}},
	}
}

func TestInLua(t *testing.T) {
	luatest.Files(t, "testdata/*.lua", Module, framemodule.Module, stats.Module, lab(nil))
}

func TestAStoreWatchesTheEnvironment(t *testing.T) {
	t.Chdir(t.TempDir())
	s := luatest.New(t, Module, framemodule.Module)
	for _, value := range []string{"old", "new"} {
		t.Setenv("PATINA_TEST_RULE", value)
		must(t, s.Run(t.Context(), `
			local function rule() return os.getenv("PATINA_TEST_RULE") end
			assert(sweep.run{ over = { x = { 1 } }, each = rule, store = "store" }[1].value == ...)`, "test", value))
	}
}

func TestInterruptionStopsAnEndlessPointAndKeepsTheRest(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s := luatest.New(t, Module, framemodule.Module, lab(interrupt))
	err := s.Run(ctx, `sweep.run{ over = { x = { 1, 2, 3, 4 } }, workers = 1, each = function(p)
		if p.x == 3 then lab.stop() while true do end end
		return p.x
	end }`, "first")
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
	must(t, s.Run(t.Context(), `assert(#sweep.partial() == 2 and sweep.partial()[2].value == 2)`, "second"))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
