package trace

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"patina/engine/realdata"
)

// fact is what an independent count found in a real log.
type fact struct {
	Jobs, Usable int
	Unusable     map[string]int
	MaxSize      int32 `json:"max_size"`
	Flags        map[string]int
	Names        string `json:"columns_not_in_file"`

	Node      float64 `json:"node_seconds"`
	Processor float64 `json:"processor_seconds"`
	GPU       float64 `json:"gpu_seconds"`
}

func TestRealLogsHaveTheCountsOfTheirFacts(t *testing.T) {
	text, err := os.ReadFile(realdata.Path(t, "traces/facts.json"))
	if err != nil {
		t.Fatal(err)
	}
	var facts struct{ Files map[string]fact }
	if err := json.Unmarshal(text, &facts); err != nil || len(facts.Files) == 0 {
		t.Fatalf("no facts: %v", err)
	}
	for name, want := range facts.Files {
		t.Run(name, func(t *testing.T) { checkFact(t, realdata.Path(t, "traces/"+name), want) })
	}
}

func checkFact(t *testing.T, path string, want fact) {
	options := Options{Speed: 1e8}
	if want.Names != "" {
		options.Names = strings.Split(want.Names, ",")
	}
	w, err := Read(t.Context(), path, options)
	if want.Usable == 0 {
		cause := "Elapsed"
		if want.Unusable["no_end_time"] > 0 {
			cause = notEnded
		}
		wantError(t, err, cause)
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "jobs", w.Len(), want.Usable)
	volume := want.Processor
	if volume == 0 {
		volume = want.Node + want.GPU
	}
	if math.Abs(w.Volume()/volume-1) > 1e-9 {
		t.Errorf("size times run time is %f, want %f", w.Volume(), volume)
	}
	widest, over := int32(0), 0
	for i, size := range w.Size() {
		if widest = max(widest, size); w.Runtime()[i] > w.Limit()[i] {
			over++
		}
	}
	equal(t, "widest", widest, want.MaxSize)
	equal(t, "over the limit", over, want.Flags["runtime_over_limit"])
	reasons := map[string]int{}
	for _, skip := range w.Source().Skipped {
		reasons[skip.Reason]++
	}
	for key, reason := range map[string]string{"never_started": neverStarted, "no_end_time": notEnded, "unknown_runtime": noRuntime, "no_size": noSize} {
		equal(t, reason, reasons[reason], want.Unusable[key])
	}
	if n := want.Flags["no_limit"]; n > 0 {
		equal(t, "without a limit", w.WithoutLimit(), n)
	}
}
