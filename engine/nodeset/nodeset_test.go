package nodeset

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// The oracle is a machine word with one bit for each node.
func fromWord(word uint64) Set {
	var nodes []int32
	for node := range int32(64) {
		if word>>node&1 == 1 {
			nodes = append(nodes, node)
		}
	}
	return Of(nil, nodes)
}

func randomWord(random *rand.Rand) uint64 {
	word := random.Uint64()
	for range random.IntN(4) {
		word &= word << 1
	}
	return word<<random.IntN(64)>>random.IntN(64) ^ -random.Uint64N(2)
}

func TestOperationsAgreeWithBitWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		x, y := randomWord(random), randomWord(random)
		if random.IntN(4) == 0 {
			y = x & (1<<random.IntN(64) - 1) // its lowest nodes
		}
		a, b := fromWord(x), fromWord(y)
		var added, removed Pool
		added.Reset(a)
		added.Add(b)
		removed.Reset(a)
		removed.Remove(b)
		parsed, _ := Parse(a.String() + "," + b.String())
		for i, c := range []struct {
			got  Set
			want uint64
		}{
			{Union(nil, a, b), x | y}, {Intersection(nil, a, b), x & y}, {Difference(nil, a, b), x &^ y},
			{added.Set(), x | y}, {removed.Set(), x &^ y}, {parsed, x | y},
		} {
			if !slices.Equal(c.got, fromWord(c.want)) {
				t.Fatalf("operation %d of {%v} and {%v} gave {%v}", i, a, b, c.got)
			}
		}
		node := random.Int32N(64)
		if a.Covers(b) != (y&^x == 0) || a.Overlaps(b) != (x&y != 0) ||
			a.Contains(node) != (x>>node&1 == 1) || int(a.Len()) != bits.OnesCount64(x) {
			t.Fatalf("a question about {%v}, {%v} or node %d got the wrong answer", a, b, node)
		}
		skip, count := random.Int32N(a.Len()+1), random.Int32N(64)
		want := slices.Collect(a.All())[skip:min(skip+count, a.Len())]
		if got := Slice(nil, a, skip, count); !slices.Equal(got, Of(nil, want)) {
			t.Fatalf("Slice({%v}, %d, %d) = {%v}", a, skip, count, got)
		}
	}
}

func TestTallyAgreesWithAPlainArray(t *testing.T) {
	const nodes = 320
	random := rand.New(rand.NewPCG(1, 2))
	tally, want := NewTally(nodes), make([]float64, nodes)
	for amount := range 500 {
		a, b := random.Int32N(nodes+1), random.Int32N(nodes+1)
		tally.Add(Run{min(a, b), max(a, b)}, float64(amount))
		for node := min(a, b); node < max(a, b); node++ {
			want[node] += float64(amount)
		}
	}
	for node := range int32(nodes) {
		if tally.At(node) != want[node] {
			t.Fatalf("node %d has %v, want %v", node, tally.At(node), want[node])
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"1-4 9", "0", "3-1", "2147483647", "1-,", "9,1-9"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := Parse(text)
		if again, _ := Parse(set.String()); err == nil && !slices.Equal(set, again) {
			t.Errorf("%q reads as {%v}, then as {%v}", text, set, again)
		}
	})
}
