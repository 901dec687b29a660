package resilience

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// maxKnapsackBits limits the table of a knapsack, which has a bit for each item and each unit of capacity.
const maxKnapsackBits = 4e9

// An item is one that might be worth taking.
type item struct {
	index, weight int
	value         float64
}

// Knapsack returns the ascending indices of the most valuable items that fit in capacity together, and their value.
// It is exact. Items worth 0 or less are never taken.
func Knapsack(ctx context.Context, values []float64, weights []int, capacity int) (chosen []int, total float64, err error) {
	items, err := worthTaking(values, weights, capacity)
	if err != nil {
		return nil, 0, err
	}
	if items, err = pack(ctx, items, capacity); err != nil {
		return nil, 0, err
	}
	for _, it := range items {
		chosen, total = append(chosen, it.index), total+it.value
	}
	slices.Sort(chosen)
	return chosen, total, nil
}

func worthTaking(values []float64, weights []int, capacity int) ([]item, error) {
	if len(values) != len(weights) {
		return nil, fmt.Errorf("there must be a weight for each value, but there are %d weights for %d values", len(weights), len(values))
	}
	if capacity < 0 {
		return nil, fmt.Errorf("capacity must be 0 or more, not %d", capacity)
	}
	var items []item
	for i, value := range values {
		switch {
		case math.IsNaN(value) || math.IsInf(value, 0):
			return nil, fmt.Errorf("value %d must be finite, not %g", i+1, value)
		case weights[i] < 0:
			return nil, fmt.Errorf("weight %d must be 0 or more, not %d", i+1, weights[i])
		case value > 0 && weights[i] <= capacity:
			items = append(items, item{i, weights[i], value})
		}
	}
	return items, nil
}

// pack returns the best of items, each of which fits alone. It may change their weights.
func pack(ctx context.Context, items []item, capacity int) ([]item, error) {
	left, divisor := capacity, 0
	for _, it := range items {
		left, divisor = max(left-it.weight, -1), gcd(divisor, it.weight)
	}
	if left >= 0 {
		return items, nil
	}
	// Allocations come in multiples, such as 512 nodes, and then the table needs only those.
	capacity /= divisor
	for i := range items {
		items[i].weight /= divisor
	}
	const fewItems = 26
	switch bits := float64(len(items)) * float64(capacity); {
	case bits > maxKnapsackBits:
		return nil, fmt.Errorf("the knapsack table would take %.3g bits, and the limit is 4e9: use fewer items or coarser weights", bits)
	case len(items) <= fewItems && 1<<len(items) < capacity:
		best, _ := tryAll(items, capacity)
		return slices.DeleteFunc(items, func(item) bool { left := best&1 == 0; best >>= 1; return left }), nil
	}
	return fillTable(ctx, items, capacity)
}

// tryAll returns the best subset as a bit for each item. It serves a few heavy items, whose table would be vast.
func tryAll(items []item, capacity int) (subset uint32, value float64) {
	if len(items) == 0 {
		return 0, 0
	}
	subset, value = tryAll(items[1:], capacity)
	if first := items[0]; first.weight <= capacity {
		if rest, worth := tryAll(items[1:], capacity-first.weight); worth+first.value > value {
			return rest<<1 | 1, worth + first.value
		}
	}
	return subset << 1, value
}

// fillTable is the textbook dynamic program. It keeps one row of values, and a bit wherever an item improved it.
func fillTable(ctx context.Context, items []item, capacity int) ([]item, error) {
	words := capacity/64 + 1
	best, taken := make([]float64, capacity+1), make([]uint64, len(items)*words)
	for i, it := range items {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row := taken[i*words:]
		for room := capacity; room >= it.weight; room-- {
			if with := best[room-it.weight] + it.value; with > best[room] {
				best[room] = with
				row[room>>6] |= 1 << (room & 63)
			}
		}
	}
	var chosen []item
	for i, it := range slices.Backward(items) {
		if taken[i*words+capacity>>6]>>(capacity&63)&1 == 1 {
			chosen, capacity = append(chosen, it), capacity-it.weight
		}
	}
	return chosen, nil
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
