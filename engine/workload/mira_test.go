package workload_test

import (
	"math"
	"testing"

	"patina/engine/realdata"
	"patina/engine/units"
	"patina/engine/workload"
	"patina/engine/workload/trace"
)

// traits sums up a workload whose time 0 is so many seconds after a local midnight.
func traits(w *workload.Workload, offset float64) map[string]float64 {
	sums := map[string]float64{}
	count := func(name string, holds bool) {
		if holds {
			sums[name]++
		}
	}
	for i, submit := range w.Submit() {
		hour := math.Mod(submit+offset, units.Day) / units.Hour
		sums["mean size"] += float64(w.Size()[i])
		sums["mean run time"] += w.Runtime()[i]
		sums["mean limit"] += w.Limit()[i]
		sums["mean node time"] += float64(w.Size()[i]) * w.Runtime()[i]
		count("share of 512 nodes", w.Size()[i] == 512)
		count("share that reach the limit", w.Runtime()[i] >= w.Limit()[i])
		count("share submitted from 11 to 23", hour >= 11 && hour < 23)
		count("share within a minute of the last", i > 0 && submit-w.Submit()[i-1] < units.Minute)
	}
	for name := range sums {
		sums[name] /= float64(w.Len())
	}
	return sums
}

func TestTheMiraModelResemblesMira(t *testing.T) {
	const chicago = -6 * units.Hour
	recorded, err := trace.Read(t.Context(), realdata.Path(t, "traces/mira/mira_2018_lumos.csv"), trace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	drawn, err := workload.Generate(t.Context(), workload.Recipe{Model: "mira", Jobs: 100_000, Nodes: 49152, Load: 0.86, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	got := traits(drawn, 0)
	for name, want := range traits(recorded, recorded.Origin()+chicago) {
		if t.Logf("%s: %.4g against %.4g", name, got[name], want); math.Abs(got[name]/want-1) > 0.15 {
			t.Errorf("%s is more than 15%% off", name)
		}
	}
}
