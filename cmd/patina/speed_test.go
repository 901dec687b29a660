package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"patina/engine/bench"
	"patina/engine/realdata"
	"patina/engine/workload/trace"
)

// These benchmarks time whole processes: start-up, reading and simulating.

func command(b *testing.B, program string, args ...string) func() {
	return func() {
		if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", program, err, output)
		}
	}
}

func built(b *testing.B) string {
	patina := filepath.Join(b.TempDir(), "patina")
	command(b, "go", "build", "-o", patina, ".")()
	return patina
}

func BenchmarkRatioStartUp(b *testing.B) {
	if _, err := exec.LookPath("lua5.1"); err != nil {
		b.Skip("lua5.1 is not installed")
	}
	bench.Ratio(b, "start-up / lua5.1", bench.AtMost(10), command(b, built(b), "-e", "x=1"), command(b, "lua5.1", "-e", "x=1"))
}

// cleanLog writes a log as plain SWF that any simulator reads alike: no job of length 0, and none that outlasts its
// limit. The gaps between submissions are divided by load.
func cleanLog(b *testing.B, name string, load float64) string {
	w, err := trace.Read(b.Context(), realdata.Path(b, name+".swf.gz"), trace.Options{})
	if err != nil {
		b.Fatal(err)
	}
	file, err := os.Create(filepath.Join(b.TempDir(), "log.swf"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprintf(out, "; MaxProcs: %d\n", w.Capacity())
	for i, size := range w.Size() {
		if w.Runtime()[i] > 0 && w.HasLimit(i) {
			fmt.Fprintf(out, "%d %.0f -1 %.0f %d -1 -1 %d %.0f -1 1 1 -1 -1 -1 -1 -1 -1\n",
				i+1, math.Floor(w.Submit()[i]/load), min(w.Runtime()[i], w.Limit()[i]), size, size, w.Limit()[i])
		}
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

// outside returns the shell command that a variable holds, with a log's path in place of {}.
func outside(b *testing.B, variable string) func(log string) func() {
	line := os.Getenv(variable)
	if line == "" {
		b.Skipf("set %s to a command that runs EASY backfilling on the SWF file {}", variable)
	}
	return func(log string) func() { return command(b, "sh", "-c", strings.ReplaceAll(line, "{}", `"$0"`), log) }
}

// easy goes through a shell too, as the other side does.
func easy(b *testing.B, patina, log string) func() {
	return command(b, "sh", "-c", `"$0" -e "print(sim.run{ workload = workload.read([[$1]]) }.mean_wait)"`, patina, log)
}

func BenchmarkRatioPeer(b *testing.B) {
	peer, patina := outside(b, "PATINA_PEER"), built(b)
	for _, c := range []struct {
		name, log    string
		load, target float64
	}{
		{"KTH", "schedules/KTH-SP2", 1, 1}, {"HPC2N", "schedules/HPC2N", 1, 100}, {"KTH at 1.5 times the load", "schedules/KTH-SP2", 1.5, 100},
	} {
		log := cleanLog(b, c.log, c.load)
		// Patina's runs are short, so it gets more of them to find a quiet moment in.
		bench.Compare(b, "whole process, times as fast as the peer, "+c.name, bench.AtLeast(c.target),
			fastest(10, easy(b, patina, log)), fastest(2, peer(log)))
	}
}

func fastest(rounds int, work func()) float64 {
	least := math.Inf(1)
	for range rounds {
		began := time.Now()
		work()
		least = min(least, time.Since(began).Seconds())
	}
	return least
}

// The floor is a bare EASY loop that names no nodes, checks nothing and has no policies.
func BenchmarkRatioFloor(b *testing.B) {
	floor, patina := outside(b, "PATINA_FLOOR"), built(b)
	for _, c := range []struct {
		log    string
		target float64
	}{{"schedules/HPC2N", 2}, {"traces/swf/RICC-2010-2", 2}, {"traces/swf/CEA-Curie-2011-2.1-cln", 4}} {
		log := cleanLog(b, c.log, 1)
		bench.Ratio(b, "whole process / a bare loop, "+filepath.Base(c.log), bench.AtMost(c.target), easy(b, patina, log), floor(log))
	}
}
