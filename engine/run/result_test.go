package run

import (
	"io"
	"math/rand/v2"
	"testing"

	"patina/engine/internal/testkit"
)

// FuzzResult checks that a damaged result which still decodes can be shown, explained and written.
func FuzzResult(f *testing.F) {
	result := testkit.Must(Run(f.Context(), Options{Workload: randomJobs(rand.New(rand.NewPCG(1, 2)), 4, 2)}))
	f.Add(testkit.Must(result.MarshalBinary()))
	f.Fuzz(func(t *testing.T, data []byte) {
		var r Result
		if r.UnmarshalBinary(data) != nil {
			return
		}
		_ = r.String()
		for index := range min(r.Jobs().Len(), 8) {
			if _, err := r.Explain(index + 1); err != nil {
				t.Error(err)
			}
		}
		if err := r.batsimJobs().Encode(io.Discard, "csv"); err != nil {
			t.Error(err)
		}
	})
}
