package thermal

import (
	"context"
	"math"
	"strings"
	"testing"

	"patina/engine/frame"
	"patina/engine/internal/testkit"
	"patina/engine/report"
	"patina/engine/stats"
)

func near(tb testing.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		tb.Fatalf("%s: got %.10g, want %.10g within %g", what, got, want, tolerance)
	}
}

func refused(tb testing.TB, err error, part string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		tb.Fatalf("got error %v, want one with %q", err, part)
	}
}

// listening returns a context, and a function that demands a warning to have been given under it.
func listening(t *testing.T) (context.Context, func(part string)) {
	log := new(report.Log)
	return report.With(t.Context(), log), func(part string) {
		t.Helper()
		if all := strings.Join(log.Warnings(), "\n"); !strings.Contains(all, part) {
			t.Fatalf("got warnings %q, want one with %q", all, part)
		}
	}
}

func numbers(f *frame.Frame, name string) []float64 { return testkit.Must(f.Numeric(name)).Floats() }

func telemetryOf(runs ...*run) *Telemetry {
	return testkit.Must(NewTelemetry(context.Background(), frameOf(runs, []string{tempColumn, powerColumn, "load"})))
}

func stackedCards(apps int, duration float64) *Telemetry {
	ctx := context.Background()
	return testkit.Must(NewTelemetry(ctx, testkit.Must(Bench{Apps: apps, Duration: duration, Interval: 5, Seed: 1}.Generate(ctx))))
}

// lagRun is a node that moves a fifth of the way to 20 °C + resistance * power each second, and draws 50 W + 200 W
// times its load. The load is 0 for ten seconds, and then wanders round level.
func lagRun(node string, resistance float64, app string, level float64, samples int) *run {
	random := stats.NewStream(1, app, 0)
	r, temp := &run{node: node, app: app, name: "1"}, 20+resistance*50
	for i := range samples {
		load := 0.0
		if i >= 10 {
			load = level + 0.3*(random.Float64()-0.5)
		}
		watts := 50 + 200*load
		temp += (20 + resistance*watts - temp) / 5
		r.add(float64(i), map[string]float64{tempColumn: temp, powerColumn: watts, "load": load})
	}
	return r
}

// lagNodes has a cool and a hot node, which each ran a low, a mid and a high app.
func lagNodes() *Telemetry {
	var runs []*run
	for n, node := range []string{"cool", "hot"} {
		for a, app := range []string{"low", "mid", "high"} {
			runs = append(runs, lagRun(node, 0.1*float64(n+1), app, 0.2+0.3*float64(a), 200))
		}
	}
	return telemetryOf(runs...)
}

func only(t *Telemetry, node, app string) *Telemetry {
	return telemetryOf(where(where(t.runs, onNode(node)), ofApp(app))...)
}
