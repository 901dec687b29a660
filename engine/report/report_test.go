package report

import (
	"slices"
	"testing"
)

func TestWarningsReachTheInnermostReporterOnly(t *testing.T) {
	var outer, inner Log
	Warnf(With(With(t.Context(), &outer), &inner), "%d jobs", 3)
	if !slices.Equal(inner.Warnings(), []string{"3 jobs"}) || len(outer.Warnings()) > 0 {
		t.Errorf("inner has %q, outer %q", inner.Warnings(), outer.Warnings())
	}
}

func TestEveryListenerHearsOfAFile(t *testing.T) {
	var heard []string
	listen := func(path string) { heard = append(heard, path) }
	FileRead(OnFileRead(OnFileRead(t.Context(), listen), listen), "a.csv")
	if !slices.Equal(heard, []string{"a.csv", "a.csv"}) {
		t.Errorf("heard %q", heard)
	}
}
