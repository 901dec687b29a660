package resilience

import (
	"patina/engine/frame"
	"patina/engine/resilience"
	"patina/lua/bind"
)

var (
	capacity = bind.Param{Name: "capacity", Kind: bind.Natural, Required: true, Doc: "The room there is."}
	tasks    = bind.Param{Name: "tasks", Doc: "The tasks.", Kind: bind.ListOf(bind.Record(
		bind.Param{Name: "size", Kind: bind.Count, Default: 1, Doc: "The room that one copy takes."},
		runtime,
		bind.Param{Name: "mttf", Kind: bind.PositiveDuration, Required: true, Doc: "The MTTF of a whole copy; `series_mttf` gives it from a node's."},
	))}
)

const threeTasks = `local tasks = {
  { size = 1, runtime = "1h", mttf = "2h" },
  { size = 2, runtime = "4h", mttf = "2h" },
  { size = 1, runtime = "10m", mttf = "2h" },
}
`

var plans = []bind.Function{
	{
		Name: "knapsack",
		Doc:  "Chooses the most valuable items that fit, exactly. Gives their indices in ascending order, and their total value.",
		Example: `local chosen, total = resilience.knapsack({ 7, 9, 13 }, { 2, 3, 5 }, 7)
print(table.concat(chosen, " "), total)`,
		Params: []bind.Param{
			{Name: "values", Kind: bind.ListOf(bind.Number), Doc: "What each item is worth."},
			{Name: "weights", Kind: bind.ListOf(bind.Natural), Doc: "The room that each takes."},
			capacity,
		},
		Returns: bind.Tuple(bind.ListOf(bind.Count), bind.Number),
		Run: func(c *bind.Call) (any, error) {
			chosen, total, err := resilience.Knapsack(c.Context(), c.Floats("values"), c.Ints("weights"), c.Int("capacity"))
			for i := range chosen {
				chosen[i]++
			}
			return bind.Results{chosen, total}, err
		},
	},
	{
		Name: "plan",
		Doc: "Chooses how many copies of each task to run. Gives that list, and the plan's value: (1 - weight) times the tasks that run, " +
			"plus weight times those of which a copy is expected to survive.",
		Example: threeTasks + `print(unpack((resilience.plan(tasks, { capacity = 4, weight = 1 }))))`,
		Params:  []bind.Param{tasks},
		Options: []bind.Param{capacity, {Name: "weight", Kind: bind.Share, Default: 0.5, Doc: "0 runs the most tasks, and 1 makes the most safe."}},
		Returns: bind.Tuple(bind.ListOf(bind.Natural), bind.Number),
		Run: func(c *bind.Call) (any, error) {
			plan, err := resilience.NewPlan(c.Context(), readTasks(c), c.Int("capacity"), c.Float("weight"))
			return bind.Results{plan.Copies, plan.Value}, err
		},
	},
	{
		Name:    "front",
		Doc:     "Plans for several weights, to show the trade between tasks run and tasks safe. Gives a frame `weight, run, safe, copies, used`.",
		Example: threeTasks + `print(resilience.front(tasks, { capacity = 4 }))`,
		Params:  []bind.Param{tasks},
		Options: []bind.Param{capacity, {
			Name: "weights", Kind: bind.ListOf(bind.Share), Default: []float64{0, 0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 1}, Doc: "The weights to try.",
		}},
		Returns: bind.Of[*frame.Frame](),
		Run: func(c *bind.Call) (any, error) {
			return resilience.Front(c.Context(), readTasks(c), c.Int("capacity"), c.Floats("weights"))
		},
	},
}

func readTasks(c *bind.Call) []resilience.Task {
	var list []resilience.Task
	for _, t := range bind.List[*bind.Args](c, "tasks") {
		list = append(list, resilience.Task{Size: t.Int("size"), Runtime: t.Float("runtime"), MTTF: t.Float("mttf")})
	}
	return list
}
