package resilience

import (
	"context"
	"fmt"
	"math"

	"patina/engine/frame"
	"patina/engine/units"
)

// A Task wants Size slots for each of its copies.
type Task struct {
	Size    int
	Runtime float64
	MTTF    float64 // of a whole copy: see SeriesMTTF
}

// A Plan says how many copies of each task run.
type Plan struct {
	Copies []int
	Value  float64 // (1 - weight) * Run + weight * Safe
	Run    int     // tasks with a copy
	Safe   float64 // tasks of which a copy is expected to survive
	Used   int     // slots
}

// NewPlan shares capacity among copies of the tasks. A weight of 0 runs the most tasks, and 1 expects the most to
// survive. Each further copy of a task gains less than the one before, so copies can be the items of a plain knapsack.
func NewPlan(ctx context.Context, tasks []Task, capacity int, weight float64) (Plan, error) {
	if !(weight >= 0 && weight <= 1) || capacity < 0 {
		return Plan{}, fmt.Errorf("weight must be from 0 to 1 and capacity 0 or more, not %g and %d", weight, capacity)
	}
	items, err := copiesWorthHaving(tasks, capacity, weight)
	if err == nil {
		items, err = pack(ctx, items, capacity)
	}
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Copies: make([]int, len(tasks))}
	for _, it := range items {
		plan.Copies[it.index]++
	}
	for i, copies := range plan.Copies {
		if copies > 0 {
			plan.Run++
			plan.Safe -= math.Expm1(float64(copies) * math.Log1p(-tasks[i].survival()))
			plan.Used += copies * tasks[i].Size
		}
	}
	plan.Value = (1-weight)*float64(plan.Run) + weight*plan.Safe
	return plan, nil
}

func (t Task) survival() float64 { return math.Exp(-t.Runtime / t.MTTF) }

func copiesWorthHaving(tasks []Task, capacity int, weight float64) ([]item, error) {
	const negligible, mostCopies = 1e-12, 1 << 22
	var items []item
	for i, t := range tasks {
		if t.Size < 1 || !(t.Runtime >= 0) || math.IsInf(t.Runtime, 1) || !(t.MTTF > 0) {
			return nil, fmt.Errorf("task %d needs a size of at least 1, a runtime of 0 or more and a positive mttf", i+1)
		}
		p := t.survival()
		gain, safety := 1-weight+weight*p, weight*p
		for copies := 1; copies <= capacity/t.Size && gain > negligible; copies++ {
			if len(items) == mostCopies {
				return nil, fmt.Errorf("the plan would weigh more than the limit of %s copies: use fewer tasks or less capacity", units.Count(mostCopies))
			}
			items = append(items, item{i, t.Size, gain})
			safety *= 1 - p
			gain = safety
		}
	}
	return items, nil
}

// Front returns the plan of each weight as a row: the trade between tasks run and tasks safe.
func Front(ctx context.Context, tasks []Task, capacity int, weights []float64) (*frame.Frame, error) {
	n := len(weights)
	run, copies, used, safe := make([]int, n), make([]int, n), make([]int, n), make([]float64, n)
	for i, weight := range weights {
		plan, err := NewPlan(ctx, tasks, capacity, weight)
		if err != nil {
			return nil, err
		}
		run[i], safe[i], used[i] = plan.Run, plan.Safe, plan.Used
		for _, count := range plan.Copies {
			copies[i] += count
		}
	}
	return frame.New(frame.Numbers("weight", weights), frame.Integers("run", run), frame.Numbers("safe", safe),
		frame.Integers("copies", copies), frame.Integers("used", used))
}
