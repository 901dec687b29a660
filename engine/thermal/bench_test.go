package thermal

import (
	"runtime"
	"testing"
	"time"

	"patina/engine/bench"
	"patina/engine/internal/testkit"
	"patina/engine/stats"
)

// Ten times the rows take a little over ten times as long, as they no longer fit in the cache.
func BenchmarkRatioTrainingGrowsLinearly(b *testing.B) {
	var work [2]func()
	var bytes [2]float64
	for i, samples := range []int{1_000_000, 100_000} {
		source := telemetryOf(lagRun("node", 0.1, "app", 0.5, samples)).source
		work[i] = func() {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			testkit.Must(Train(b.Context(), testkit.Must(NewTelemetry(b.Context(), source)), Options{Method: Default}))
			runtime.ReadMemStats(&after)
			bytes[i] = float64(after.TotalAlloc - before.TotalAlloc)
		}
	}
	bench.Ratio(b, "thermal training, 1,000,000 rows / 100,000", bench.AtMost(15), work[0], work[1])
	bench.Compare(b, "bytes allocated for it, 1,000,000 rows / 100,000", bench.AtMost(11), bytes[0], bytes[1])
}

func BenchmarkRatioAssign(b *testing.B) {
	const n = 1000
	random := stats.NewStream(1, "benchmark", 0)
	power, resistance := random.Perm(n), random.Perm(n)
	for _, kind := range []struct {
		name string
		temp func(i, j int) float64
	}{
		{"random", func(int, int) float64 { return 40 + 40*random.Float64() }},
		{"power times resistance", func(i, j int) float64 { return float64((n+power[i])*(n+resistance[j]))/n/n*20 + random.Normal()/10 }},
		{"sorted", func(i, j int) float64 { return float64(i * j) }},
	} {
		temps, start := matrix(n, n, kind.temp), time.Now()
		if _, _, err := Assign(b.Context(), temps); err != nil {
			b.Fatal(err)
		}
		bench.Compare(b, "placing 1,000 apps on 1,000 nodes, "+kind.name+" / one second", bench.AtMost(1), time.Since(start).Seconds(), 1)
	}
}
