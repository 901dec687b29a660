package codec

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

type sample struct {
	Name   string
	Values []float64
	Fields map[string]int
}

func TestRoundTripKeepsEveryBit(t *testing.T) {
	want := sample{"caf\xe9", []float64{0.1, 1, math.Inf(1), math.SmallestNonzeroFloat64}, map[string]int{"a": 1, "b": 2}}
	data, err := Marshal(1, want)
	if err != nil {
		t.Fatal(err)
	}
	var got sample
	if err := Unmarshal(data, 1, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for cut := range data {
		if err := Unmarshal(data[:cut], 1, &got); err == nil {
			t.Errorf("the first %d bytes were accepted", cut)
		}
	}
}

func TestANewerVersionIsRefused(t *testing.T) {
	data, _ := Marshal(2, sample{})
	if err := Unmarshal(data, 1, &sample{}); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("got %v", err)
	}
}
