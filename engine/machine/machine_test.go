package machine

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"patina/engine/aging"
	"patina/engine/codec/codectest"
	"patina/engine/frame"
	"patina/engine/internal/testkit"
	"patina/engine/power"
	"patina/engine/thermal"
)

func numbering(layout Layout, seed uint64, sizes ...int) (groups []int) {
	c := Config{Layout: layout, Seed: seed}
	for _, size := range sizes {
		c.Groups = append(c.Groups, Group{Nodes: size})
	}
	m := testkit.Must(New(c))
	for node := range m.Len() {
		groups = append(groups, m.GroupOf(node))
	}
	return groups
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		layout      Layout
		sizes, want []int
	}{
		{Blocks, []int{2, 1, 3}, []int{0, 0, 1, 2, 2, 2}},
		{Interleaved, []int{2, 2, 2}, []int{0, 1, 2, 0, 1, 2}},
		{Interleaved, []int{2, 2, 1}, []int{0, 1, 2, 0, 1}},
		{Interleaved, []int{1, 2, 4}, []int{0, 1, 2, 1, 2, 2, 2}},
	} {
		if got := numbering(c.layout, 1, c.sizes...); !slices.Equal(got, c.want) {
			t.Errorf("%s %v gives %v, want %v", c.layout, c.sizes, got, c.want)
		}
	}
	shuffled := numbering(Shuffled, 1, 30, 10)
	if !slices.Equal(slices.Sorted(slices.Values(shuffled)), numbering(Blocks, 1, 30, 10)) {
		t.Errorf("shuffling changes the groups' sizes: %v", shuffled)
	}
	if !slices.Equal(shuffled, numbering(Shuffled, 1, 30, 10)) || slices.Equal(shuffled, numbering(Shuffled, 2, 30, 10)) {
		t.Error("the shuffle must depend on the seed, and on nothing else")
	}
}

func TestTheLargestMachineIsCheap(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	groups := testkit.Must(EvenGroups(MaxNodes, testkit.Must(aging.Family(aging.Exponential, 3, []float64{1.5, 2, 2.5}, 1e8, aging.Shared))))
	m := testkit.Must(New(Config{Groups: groups, Layout: Interleaved, Noise: 0.1}))
	if m.Len() != MaxNodes || m.GroupOf(MaxNodes-1) != 1 || m.WearModel(MaxNodes-1) == nil {
		t.Errorf("the last of %d nodes is in group %d", m.Len(), m.GroupOf(MaxNodes-1))
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("it takes %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestNoiseHasTheSpreadAskedFor(t *testing.T) {
	nominal := testkit.Must(aging.FromOptimum(aging.Exponential, 3, 2, 1e8))
	m := testkit.Must(New(Config{Groups: []Group{{Nodes: 4000, Aging: nominal}}, Noise: 0.05}))
	var heat, life []float64
	for node := range m.Len() {
		drawn := m.WearModel(node)
		heat, life = append(heat, nominal.Nu()/drawn.Nu()), append(life, drawn.MTTF(0)/nominal.MTTF(0))
	}
	for _, factors := range [][]float64{heat, life} {
		if mean, sd := stat.MeanStdDev(factors, nil); math.Abs(mean-1) > 0.003 || math.Abs(sd-0.05) > 0.003 {
			t.Errorf("factors of %g ± %g, want 1 ± 0.05", mean, sd)
		}
	}
	if r := stat.Correlation(heat, life, nil); math.Abs(r) > 0.06 {
		t.Errorf("the two factors correlate by %g", r)
	}
	if m.WearModel(7).Nu() != m.WearModel(7).Nu() || m.Groups()[0].Aging != nominal {
		t.Error("a node must keep its draw, and its group the nominal model")
	}
}

func TestMistakesAreNamed(t *testing.T) {
	one := []Group{{Nodes: 1}}
	short := testkit.Must(aging.Tabulate(func(float64) (float64, error) { return 1, nil }, 2))
	for want, c := range map[string]Config{
		"at least one group":     {},
		"limit is 33,554,432":    {Groups: []Group{{Nodes: MaxNodes}, {Nodes: 1}}},
		`group "2": nodes must`:  {Groups: []Group{{Nodes: 1}, {}}},
		"two groups are named":   {Groups: []Group{{Nodes: 1, Name: "2"}, {Nodes: 1}}},
		"at least idle_power":    {Groups: []Group{{Nodes: 1, IdlePower: 9, BusyPower: 5}}},
		"need a thermal model":   {Groups: []Group{{Nodes: 1, Aging: testkit.Must(aging.NewArrhenius(1, 1, 60))}}},
		`"health" cannot be`:     {Groups: []Group{{Nodes: 1, Fields: map[string]any{"health": 1.0}}}},
		"model ends at 2 GHz":    {Groups: []Group{{Nodes: 1, Aging: short}}, Frequency: 3},
		"at least the nominal":   {Groups: one, Frequency: 2, MaxFrequency: 1},
		"pue must be":            {Groups: one, PUE: 0.5},
		"noise needs":            {Groups: one, Noise: 0.1},
		`did you mean "blocks"?`: {Groups: one, Layout: "block"},
	} {
		if _, err := New(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestStoredSample(t *testing.T) {
	watts := []float64{100, 200}
	runs := frame.Must(frame.Numbers("cap", watts), frame.Numbers("power", watts), frame.Numbers("time", []float64{3, 2}))
	codectest.Sample(t, "testdata/machine-v1.bin", testkit.Must(New(Config{Layout: Shuffled, PUE: 1.2, Seed: 7, Groups: []Group{
		{Name: "cpu", Nodes: 6, Health: 0.5, IdlePower: 40, BusyPower: 300, Fields: map[string]any{"rack": 3.0, "hall": "a", "new": true}},
		{
			Nodes: 2, Devices: 4, HostPower: 100, Profiles: testkit.Must(power.Fit(t.Context(), runs, power.FitOptions{})),
			Aging: testkit.Must(aging.NewArrhenius(0.7, 1e8, 60)), Thermal: thermal.Linear{Inlet: 20, Resistance: 0.1},
		},
	}})))
}
