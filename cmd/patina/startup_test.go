package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"patina/engine/bench"
)

func BenchmarkRatioStartUp(b *testing.B) {
	if _, err := exec.LookPath("lua5.1"); err != nil {
		b.Skip("lua5.1 is not installed")
	}
	run := func(program string, args ...string) func() {
		return func() {
			if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, output)
			}
		}
	}
	patina := filepath.Join(b.TempDir(), "patina")
	run("go", "build", "-o", patina, ".")()
	bench.Ratio(b, "start-up / lua5.1", bench.AtMost(10), run(patina, "-e", "print(1)"), run("lua5.1", "-e", "print(1)"))
}
