package modules_test

import (
	"context"
	"errors"
	"os"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/luatest"
	"patina/lua/modules"
)

const longWork = `
w = workload.generate{ jobs = 50 }
r, f = sim.run{ workload = w }, w:frame()
figure = plot.scatter(f, { x = "submit", y = "size" })
large = aging.machine{ nodes = 2 ^ 16 }
function field(name) return getmetatable(r).__index, sim.run{ workload = w }, name end`

// Ctrl-C comes just as each function begins, where the interpreter cannot see it. One that takes longer on a larger
// input must notice by itself, and leave no file behind.
func TestCtrlCStopsLongWorkInGo(t *testing.T) {
	t.Chdir(t.TempDir())
	s := luatest.New(t, modules.All()...)
	if err := s.Run(t.Context(), longWork, "setup"); err != nil {
		t.Fatal(err)
	}
	for _, call := range []string{
		`f.sort, f, "size"`, `f.group, f, "size"`, `f.distinct, f`, `f.describe, f`, `f.join, f, f, "size"`, `f.format, f`,
		`f.pivot, f, { rows = "index", columns = "size", values = "limit" }`, `f.unpivot, f, { columns = "size" }`,
		`f.summarize, f, { size = "median" }`, `f:col("size").median, f:col("size")`, `f:col("size").distinct, f:col("size")`,
		`f.write, f, "f.csv"`, `f.write, f, "f.json.xz"`, `w.write, w, "w.csv"`, `w.write, w, "w.swf"`, `patina.save, "r.patina", r`,
		`w.repeated, w, 2`, `w.scale, w, { load = 2 }`, `w.recorded_timeline, w`, `workload.new, f`, `workload.generate, {}`,
		`field("jobs")`, `field("spans")`, `field("nodes")`, `field("timeline")`, `r.explain, r, 1`, `r.write, r, "run"`,
		`aging.machine, {}`, `large.frame, large`, `sim.new, { workload = w, machine = large }`,
		`plot.line, f, { x = "submit", y = "size" }`, `plot.gantt, r`, `figure.save, figure, "a.png"`, `figure.chart, figure`,
		`stats.interval, f:col("size")`, `stats.interval, f, { metric = "size" }`, `stats.pareto, f, { minimize = { "size", "limit" } }`,
	} {
		if err := s.Run(t.Context(), "call = { "+call+" }", "call"); err != nil {
			t.Fatal(err)
		}
		var values []lua.LValue
		s.L.GetGlobal("call").(*lua.LTable).ForEach(func(_, value lua.LValue) { values = append(values, value) })
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		before := s.SetContext(ctx)
		if err := s.Call(values[0], 0, values[1:]...); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: ran to its end (error %v)", call, err)
		}
		s.SetContext(before)
		if left, _ := os.ReadDir("."); len(left) > 0 {
			t.Fatalf("%s: left %s", call, left[0].Name())
		}
		if err := s.Call(values[0], 0, values[1:]...); err != nil {
			t.Errorf("%s: fails afterwards: %v", call, err)
		}
		t.Chdir(t.TempDir())
	}
}
