package frame

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Sort orders the rows by the named columns; a minus before a name reverses it. Ties keep their order, and missing
// cells come last. In text, numbers count by their value, so that "gpu2" comes before "gpu10".
func (f *Frame) Sort(keys ...string) (*Frame, error) {
	ranks := make([][]float64, len(keys))
	for i, key := range keys {
		sign := 1.0
		if _, exact := f.Lookup(key); !exact && strings.HasPrefix(key, "-") {
			key, sign = key[1:], -1
		}
		c, err := f.Column(key)
		if err != nil {
			return nil, err
		}
		ranks[i] = mapped(c.ranks(), func(rank float64) float64 { return -sign * rank })
	}
	rows := Sequence(f.Len())
	slices.SortFunc(rows, func(a, b int) int {
		for _, rank := range ranks {
			// cmp.Compare puts NaN first, so both the ranks and the comparison are reversed.
			if order := cmp.Compare(rank[b], rank[a]); order != 0 {
				return order
			}
		}
		return a - b
	})
	return f.Take(rows), nil
}

// Sequence returns the rows from 0 to n-1.
func Sequence(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// ranks returns numbers that sort as the cells do.
func (c Column) ranks() []float64 {
	if c.Kind != Text {
		return c.numbers
	}
	codes, words := encode(c.length, c.text)
	values := mapped(words, func(word string) float64 {
		if v, err := strconv.ParseFloat(word, 64); err == nil && !math.IsNaN(v) {
			return v
		}
		return math.Inf(1)
	})
	order := Sequence(len(words))
	slices.SortFunc(order, func(a, b int) int {
		if values[a] != values[b] {
			return cmp.Compare(values[a], values[b])
		}
		return cmp.Or(compareNaturally(words[a], words[b]), strings.Compare(words[a], words[b]))
	})
	rankOf := missingNumbers(len(words))
	for rank, code := range order {
		if words[code] != "" {
			rankOf[code] = float64(rank)
		}
	}
	return mapped(codes, func(code int32) float64 { return rankOf[code] })
}

func compareNaturally(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		order := cmp.Compare(a[0], b[0])
		if len(restA) < len(a) && len(restB) < len(b) {
			x, y := strings.TrimLeft(a[:len(a)-len(restA)], "0"), strings.TrimLeft(b[:len(b)-len(restB)], "0")
			order = cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
		} else {
			restA, restB = a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(len(a), len(b))
}
