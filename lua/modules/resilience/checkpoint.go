package resilience

import (
	"patina/engine/resilience"
	"patina/lua/bind"
)

var (
	cost    = bind.Param{Name: "cost", Kind: bind.Duration, Required: true, Doc: "The time that a checkpoint takes."}
	restart = bind.Param{Name: "restart", Kind: bind.Duration, Default: 0, Doc: "The time that a restart takes."}
	order   = bind.Param{Name: "order", Kind: bind.Whole("1 or 2", 1, 2), Default: 1, Doc: "The order of Daly's estimate of the best interval."}
)

func seconds(name, doc string) bind.Param {
	return bind.Param{Name: name, Kind: bind.Number, Unit: "s", Required: true, Doc: doc}
}

var checkpoints = []bind.Function{
	{
		Name:    "checkpoint_interval",
		Doc:     "Gives Daly's best amount of work between two checkpoints, in seconds.",
		Example: `print(resilience.checkpoint_interval("5m", "1d", { order = 2 }))`,
		Params:  []bind.Param{cost, mttf},
		Options: []bind.Param{order},
		Returns: bind.Number,
		Run: func(c *bind.Call) (any, error) {
			return resilience.CheckpointInterval(c.Float("cost"), c.Float("mttf"), resilience.Order(c.Int("order"))), nil
		},
	},
	{
		Name: "walltime",
		Doc:  "Gives the expected seconds of a job with checkpoints under exponential failures, and then a table of their parts.",
		Example: `local total, parts = resilience.walltime{ solve = "1d", cost = "5m", restart = "10m", mttf = "6h" }
print(total, parts.rework)`,
		Options: []bind.Param{
			{Name: "solve", Kind: bind.Duration, Required: true, Doc: runtime.Doc},
			cost, restart, mttf,
			{
				Name: "interval", Default: "daly", Doc: "The work between two checkpoints; `math.huge` for none.",
				Kind: bind.Either(bind.PositiveDuration, bind.Numeric("math.huge", func(x float64) bool { return x > 0 }), bind.OneOf("daly")),
			},
		},
		Returns: bind.Tuple(bind.Number, bind.Record(
			seconds("solve", "The useful work."), seconds("dump", "The checkpoints that were completed."),
			seconds("rework", "The work and checkpoints lost to failures."), seconds("restart", "The restarts."),
		)),
		Run: func(c *bind.Call) (any, error) {
			job := readJob(c, "solve")
			interval, given := c.Value("interval").(float64)
			if !given {
				interval = resilience.CheckpointInterval(job.Cost, job.MTTF, resilience.FirstOrder)
			}
			w := job.Walltime(interval)
			return bind.Results{w.Total, map[string]float64{"solve": w.Solve, "dump": w.Dump, "rework": w.Rework, "restart": w.Restart}}, nil
		},
	},
	{
		Name:    "task",
		Doc:     "Gives the resilience of a task that takes checkpoints at Daly's interval: the paper's algorithm 1.",
		Example: `print(resilience.task{ runtime = "2h", mttf = "4h", cost = "1m" }.index)`,
		Options: []bind.Param{runtime, mttf, cost, restart, order},
		Returns: bind.Record(
			seconds("interval", "Daly's interval."), seconds("walltime", "The expected walltime at that interval."),
			bind.Param{Name: "index", Kind: bind.Number, Required: true, Doc: "The MTTF over the walltime."},
			bind.Param{Name: "survival", Kind: bind.Number, Required: true, Doc: "The chance of no failure in that time, exp(-1/index)."},
		),
		Run: func(c *bind.Call) (any, error) {
			o := readJob(c, "runtime").Outlook(resilience.Order(c.Int("order")))
			return map[string]float64{"interval": o.Interval, "walltime": o.Walltime, "index": o.Index, "survival": o.Survival}, nil
		},
	},
}

func readJob(c *bind.Call, solve string) resilience.Job {
	return resilience.Job{Solve: c.Float(solve), Cost: c.Float("cost"), Restart: c.Float("restart"), MTTF: c.Float("mttf")}
}
