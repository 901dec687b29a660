// Package testkit holds what the tests of several engine packages share.
package testkit

import (
	"flag"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

// RunSeeded is the TestMain of a package with property tests. The command line may still give another seed.
func RunSeeded(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

// Must returns the value, and panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Near fails the test unless got is within a relative tolerance of want.
func Near(tb testing.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if !scalar.EqualWithinRel(got, want, tolerance) {
		tb.Errorf("%s = %.12g, want %.12g", what, got, want)
	}
}
