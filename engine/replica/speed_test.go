//go:build unix

package replica_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"patina/engine/bench"
	"patina/engine/replica/joblog"
	"patina/engine/replica/pool"
	"patina/engine/replica/protocol"
)

// commits returns work that inserts n rows, each with a synced commit of its own.
func commits(b *testing.B, n int) func() {
	log := must(joblog.Open(b.TempDir()))(b)
	b.Cleanup(func() { check(b, log.Close()) })
	return func() {
		for range n {
			log.AddAttempt(1, protocol.Attempt{})
			check(b, log.Commit())
		}
	}
}

// emptyJobs returns work that runs jobs of empty tasks, one after the other.
func emptyJobs(b *testing.B, p *pool.Pool, jobs, tasks int) func() {
	inputs := make([][]byte, tasks)
	return func() {
		for range jobs {
			check(b, runEchoes(b.Context(), p.Client, spec(protocol.Adaptive, ""), inputs))
		}
	}
}

func BenchmarkRatioRoundTrip(b *testing.B) {
	const n = 100
	p := start(b, pool.Config{Workers: 2, Dir: b.TempDir()})
	bench.Ratio(b, "100 round trips of an empty task / 100 synced SQLite commits", bench.AtMost(5), emptyJobs(b, p, n, 1), commits(b, n))
}

func BenchmarkRatioStream(b *testing.B) {
	const n = 10_000
	p := start(b, pool.Config{Workers: 2, Dir: b.TempDir()})
	bench.Ratio(b, "a stream of 10,000 empty tasks / as many synced SQLite commits", bench.AtLeast(5), emptyJobs(b, p, 1, n), commits(b, n))
}

func BenchmarkRatioManagerMemory(b *testing.B) {
	p := start(b, pool.Config{Workers: 2, Dir: b.TempDir()})
	peakAfter := func(tasks int) (kibibytes float64) {
		emptyJobs(b, p, 1, tasks)()
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.ManagerPID()))
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		if _, err := fmt.Sscan(peak, &kibibytes); err != nil {
			b.Skip("the peak memory of a process is read from Linux's /proc")
		}
		return kibibytes
	}
	early := peakAfter(100_000)
	bench.Compare(b, "the manager's peak KiB after 1,000,000 tasks / after 100,000", bench.AtMost(1.25), peakAfter(1_000_000), early)
}
