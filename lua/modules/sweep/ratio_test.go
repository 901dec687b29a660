package sweep

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"patina/engine/bench"
	"patina/engine/report"
	"patina/lua/luatest"
	framemodule "patina/lua/modules/frame"
	"patina/lua/modules/sim"
	"patina/lua/modules/workload"
)

// sweeper returns a function that runs a sweep of some hundreds of points, with the given further options.
func sweeper(ctx context.Context, b *testing.B, hundreds int, options string) func() {
	s := luatest.New(b, Module, framemodule.Module, sim.Module, workload.Module)
	source := fmt.Sprintf(`
		local function upto(n) local list = {} for i = 1, n do list[i] = i end return list end
		jobs = jobs or workload.generate{ model = "mira", jobs = 5000, nodes = 384 }
		runs = (runs or 0) + 1
		sweep.run{ over = { a = upto(%d), b = upto(100) }, seed = runs, %s }`, hundreds, options)
	return func() { must(b, s.Run(ctx, source, "benchmark")) }
}

func BenchmarkRatioTwoWorkers(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(1200)) // as the command paces a small heap
	const (
		simulation = `each = function() return sim.run{ workload = jobs, nodes = 384 } end`
		arithmetic = `each = function() local n = 0 for i = 1, 20000 do n = (n + i) % 97 end return { n = n } end`
	)
	for _, c := range [][2]string{{"simulations", simulation}, {"Lua arithmetic", arithmetic}} {
		bench.Ratio(b, "sweep of "+c[0]+" on two workers / on one", bench.AtLeast(1.8),
			sweeper(b.Context(), b, 1, "workers = 2, "+c[1]), sweeper(b.Context(), b, 1, "workers = 1, "+c[1]))
	}
}

func BenchmarkRatioPointOverhead(b *testing.B) {
	const (
		hundreds = 50
		reads    = `each = function(p) return { sum = p.a + p.b + #upto(1) } end`
		writes   = `each = function(p) runs = runs + 1 return { sum = p.a + p.b } end`
	)
	for _, c := range [][2]string{
		{"an empty point", reads},
		{"an empty point that writes to what it captures", writes},
		{"an empty point with a store", fmt.Sprintf("store = %q, %s", b.TempDir(), reads)},
	} {
		run := sweeper(b.Context(), b, hundreds, "workers = 1, "+c[1])
		run()
		start := time.Now()
		run()
		bench.Compare(b, c[0]+" / 1 ms", bench.AtMost(1), time.Since(start).Seconds()/(100*hundreds), 1e-3)
	}
}

// heapWatcher measures the live heap as a sweep finishes two of its points.
type heapWatcher struct {
	report.Silent
	done, early, late int
	growth            float64
}

func (w *heapWatcher) Start(string, int) report.Progress { return w }

func (w *heapWatcher) Add(int) {
	if w.done++; w.done != w.early && w.done != w.late {
		return
	}
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	w.growth = float64(stats.HeapAlloc) - w.growth
}

func BenchmarkRatioMemory(b *testing.B) {
	const rowBytes = 3 * 8 // two axes and a field
	watcher := &heapWatcher{early: 1000, late: 20_000}
	sweeper(report.With(b.Context(), watcher), b, 200,
		fmt.Sprintf(`workers = 1, store = %q, each = function() return { n = #upto(100) } end`, b.TempDir()))()
	bench.Compare(b, "heap gained by a finished point / its row, in bytes", bench.AtMost(1),
		max(watcher.growth, 0)/float64(watcher.late-watcher.early), rowBytes)
}
