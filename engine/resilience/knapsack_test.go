package resilience

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"patina/engine/internal/testkit"
	"patina/engine/stats"
)

func TestKnapsackEqualsBruteForce(t *testing.T) {
	random := stats.NewStream(1, "test", 0)
	for trial := range 400 {
		n, heaviest, unit := random.IntN(11), []int{8, 90, 1e7}[trial%3], 1+trial%2*511
		values, weights, capacity := make([]float64, n), make([]int, n), random.IntN(3*heaviest*unit)
		for i := range n {
			values[i], weights[i] = 10*random.Float64()-1, unit*random.IntN(heaviest)
		}
		want := 0.0
		for subset := range 1 << n {
			value, weight := 0.0, 0
			for i := range n {
				value, weight = value+values[i]*float64(subset>>i&1), weight+weights[i]*(subset>>i&1)
			}
			if weight <= capacity {
				want = max(want, value)
			}
		}
		chosen, total, err := Knapsack(t.Context(), values, weights, capacity)
		for _, i := range chosen {
			capacity -= weights[i]
		}
		if err != nil || capacity < 0 || !slices.IsSorted(chosen) || math.Abs(total-want) > 1e-9 {
			t.Fatalf("trial %d: %v is worth %g and leaves %d (error %v), want %g", trial, chosen, total, capacity, err, want)
		}
	}
}

func TestKnapsackLimit(t *testing.T) {
	values, weights := []float64{1, 2, 3, 4}, []int{5e8, 5e8 + 1, 5e8, 5e8 - 1}
	if chosen, _, err := Knapsack(t.Context(), values, weights, 1e9); err != nil || !slices.Equal(chosen, []int{2, 3}) {
		t.Errorf("at the limit: got %v and error %v", chosen, err)
	}
	if _, _, err := Knapsack(t.Context(), values, weights, 1e9+1); err == nil || !strings.Contains(err.Error(), "limit is 4e9") {
		t.Errorf("past the limit: got error %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Knapsack(ctx, values, []int{1, 2, 3, 4}, 5); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got error %v", err)
	}
}

func bestPlan(tasks []Task, capacity int, weight float64) float64 {
	if len(tasks) == 0 {
		return 0
	}
	first, best := tasks[0], bestPlan(tasks[1:], capacity, weight)
	for r := 1; r*first.Size <= capacity; r++ {
		safe := 1 - math.Pow(1-math.Exp(-first.Runtime/first.MTTF), float64(r))
		best = max(best, 1-weight+weight*safe+bestPlan(tasks[1:], capacity-r*first.Size, weight))
	}
	return best
}

func TestPlanEqualsBruteForce(t *testing.T) {
	random := stats.NewStream(2, "test", 0)
	for trial := range 300 {
		tasks, capacity, weight := make([]Task, 1+random.IntN(5)), random.IntN(16), float64(trial%5)/4
		for i := range tasks {
			tasks[i] = Task{1 + random.IntN(4), 3 * random.Float64(), 1}
		}
		plan := testkit.Must(NewPlan(t.Context(), tasks, capacity, weight))
		if want := bestPlan(tasks, capacity, weight); plan.Used > capacity || math.Abs(plan.Value-want) > 1e-9 {
			t.Fatalf("%v within %d at weight %g: got %+v, want the value %g", tasks, capacity, weight, plan, want)
		}
	}
}

func TestPlanRefusesEndlessCopies(t *testing.T) {
	if _, err := NewPlan(t.Context(), []Task{{1, 20, 1}}, 1e15, 1); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got error %v", err)
	}
}
