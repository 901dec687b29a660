// Package realdata finds other people's measurements for tests. They are not part of the repository.
package realdata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file in the folder that PATINA_DATA names. Without that variable it skips the test.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	folder := os.Getenv("PATINA_DATA")
	if folder == "" {
		tb.Skipf("needs real data: set PATINA_DATA to the folder that holds %s", name)
	}
	path := filepath.Join(folder, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		tb.Fatalf("PATINA_DATA is set, but: %v", err)
	}
	return path
}
