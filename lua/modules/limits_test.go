package modules_test

import (
	"runtime"
	"testing"

	"patina/engine/realdata"
	"patina/lua/luatest"
	"patina/lua/modules"
)

func TestLimits(t *testing.T) { luatest.Files(t, "testdata/limits.lua", modules.All()...) }

// allocated runs a script and returns all the memory that it asked for, in MB, which bounds its peak.
func allocated(t *testing.T, source string, args ...string) uint64 {
	t.Helper()
	s := luatest.New(t, modules.All()...)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := s.Run(t.Context(), source, "test", args...); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) / 1e6
}

func TestTheLargestMachineCostsNoMemory(t *testing.T) {
	// For a policy in Lua, each node has two counters. They are not touched, and so never become resident.
	const nothing, counters = 30, 30 + 16<<25/1_000_000
	for options, most := range map[string]uint64{
		`scheduler = "conservative"`: nothing,
		`scheduler = "easy-nodes"`:   nothing,
		`machine = machine.new{ nodes = 2 ^ 25, idle_power = 1, busy_power = 3 }, budget = 1e8`: nothing,
		`scheduler = policy.lua.scheduler.easy`:                                                 counters,
		`frequency = function() return 1 end`:                                                   counters,
	} {
		if mb := allocated(t, `
			local r = sim.run{ workload = workload.generate{ jobs = 100, nodes = 2 ^ 25, load = 2 }, `+options+` }
			assert(r.completed == 100 and r.jobs[100].nodes and #r.timeline > 0 and r:explain(100))`); mb > most {
			t.Errorf("with %s it takes %d MB", options, mb)
		}
	}
}

func TestALongLogFitsInLittleMemory(t *testing.T) {
	log := realdata.Path(t, "traces/swf/RICC-2010-2.swf.gz")
	if mb := allocated(t, `assert(sim.run{ workload = workload.read(...) }.completed > 400000)`, log); mb > 170 {
		t.Errorf("448,000 jobs take %d MB", mb)
	}
}
