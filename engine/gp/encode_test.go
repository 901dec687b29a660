package gp

import (
	"os"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func mustEncode(tb testing.TB, m *Model) []byte {
	tb.Helper()
	data, err := m.MarshalBinary()
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func smallModels(tb testing.TB) []*Model {
	x, y := sample(1, 9, 2, 2, 0.1)
	exact := mustFit(tb, x, y, Config{Kernel: Cubic, Lengths: []float64{9}, Variance: 2, Noise: 0.1, Scale: true})
	return []*Model{mustFit(tb, x, y, Config{Kernel: Matern52, Variance: 2, Noise: 0.1, Inducing: 5}), exact, exact.WithoutStd()}
}

func TestSavedModelsPredictTheSame(t *testing.T) {
	at, _ := sample(2, 5, 2, 1, 0)
	for _, m := range smallModels(t) {
		loaded := new(Model)
		if err := loaded.UnmarshalBinary(mustEncode(t, m)); err != nil {
			t.Fatal(err)
		}
		mean, std := mustPredict(t, m, at)
		loadedMean, loadedStd := mustPredict(t, loaded, at)
		if !mat.Equal(mean, loadedMean) || m.HasStd() && !mat.Equal(std, loadedStd) || m.String() != loaded.String() {
			t.Errorf("saving changed\n%v\ninto\n%v", m, loaded)
		}
	}
}

// The sample is the first of smallModels, as version 1 wrote it.
func TestVersion1Opens(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.gp")
	m := new(Model)
	if err == nil {
		err = m.UnmarshalBinary(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	at, _ := sample(2, 1, 2, 1, 0)
	mean, std := mustPredict(t, m, at)
	wantMean, wantStd := mustPredict(t, smallModels(t)[0], at)
	near(t, "mean", mean.At(0, 1), wantMean.At(0, 1), 1e-9)
	near(t, "std", std.At(0, 1), wantStd.At(0, 1), 1e-9)
}

func FuzzUnmarshal(f *testing.F) {
	for _, m := range smallModels(f) {
		f.Add(mustEncode(f, m))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m := new(Model); m.UnmarshalBinary(data) == nil {
			inputs, _ := m.Dims()
			mustPredict(t, m, mat.NewDense(1, inputs, nil))
			mustEncode(t, m)
		}
	})
}
