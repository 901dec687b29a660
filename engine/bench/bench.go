// Package bench measures speed as a ratio within one run, which stays meaningful on a noisy machine.
//
// Benchmarks named BenchmarkRatio... use it. Each ratio is printed as one line that starts with "ratio", so that
// one command can gather them all. A missed target is marked, and fails nothing.
package bench

import (
	"fmt"
	"math"
	"runtime"
	"testing"
	"time"
)

const (
	leastRounds = 3
	mostRounds  = 200
	enoughTime  = time.Second
)

// A Target is the bound that a ratio should keep.
type Target struct {
	bound   float64
	speedup bool
}

// AtMost wants the subject to take at most factor times as long as the baseline.
func AtMost(factor float64) Target { return Target{bound: factor} }

// AtLeast wants the subject to be at least factor times as fast as the baseline.
func AtLeast(factor float64) Target { return Target{bound: factor, speedup: true} }

// Ratio times subject and baseline in turns, and reports the ratio of their best wall times.
func Ratio(b *testing.B, name string, target Target, subject, baseline func()) {
	b.Helper()
	best := [2]float64{math.Inf(1), math.Inf(1)}
	began := time.Now()
	for round := 0; round < leastRounds || round < mostRounds && time.Since(began) < enoughTime; round++ {
		for i, work := range []func(){subject, baseline} {
			runtime.GC()
			start := time.Now()
			work()
			best[i] = min(best[i], time.Since(start).Seconds())
		}
	}
	Compare(b, name, target, best[0], best[1])
}

// Compare reports the ratio of two costs that the caller measured, such as seconds or bytes.
func Compare(b *testing.B, name string, target Target, subject, baseline float64) {
	b.Helper()
	ratio, relation, met := subject/baseline, "at most", subject <= target.bound*baseline
	if target.speedup {
		ratio, relation, met = baseline/subject, "at least", baseline >= target.bound*subject
	}
	verdict := "met"
	if !met {
		verdict = "MISSED"
	}
	b.ReportMetric(0, "ns/op") // the time of the whole comparison says nothing
	fmt.Printf("\nratio %8.2f  %-8s %-5g %-6s  %s (%.3g against %.3g)\n",
		ratio, relation, target.bound, verdict, name, subject, baseline)
}
