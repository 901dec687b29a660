package aging

import (
	"patina/engine/aging"
	"patina/engine/machine"
	"patina/lua/bind"
)

var paperMachine = bind.Function{
	Name:    "machine",
	Doc:     "Builds the aging paper's machine: equal groups that differ in cooling, one for each `fstar`.",
	Example: `print(aging.machine{ nodes = 384, model = "exponential", alpha = 3, fstar = { 1.5, 2, 2.5 } })`,
	Options: []bind.Param{
		{Name: "nodes", Kind: bind.Count, Default: 384, Doc: "The nodes of all groups together."},
		{
			Name: "model", Kind: bind.OneOf(string(aging.Exponential), string(aging.Polynomial)), Default: string(aging.Exponential),
			Doc: "The kind of wear.",
		},
		{Name: "alpha", Kind: bind.Positive, Default: 3, Doc: "How steeply wear rises with frequency."},
		{
			Name: "fstar", Kind: bind.Either(bind.ListOf(bind.Positive), bind.Positive), Unit: "GHz", Default: []float64{1.5, 2, 2.5},
			Doc: "The optimal frequency of each group.",
		},
		{Name: "lifetime", Kind: bind.Duration, Default: "5y", Doc: "The MTTF of a node with the median `fstar`, at that frequency."},
		{
			Name: "calibration", Kind: bind.OneOf(string(aging.Shared), string(aging.Tables)), Default: string(aging.Shared),
			Doc: "One b for all groups, as in the paper's text; or the b's that give its tables, which differ for exponential models.",
		},
		{Name: "frequency", Kind: bind.Positive, Unit: "GHz", Default: 2.5, Doc: "The frequency at which the workload's times hold."},
		{Name: "max_frequency", Kind: bind.Positive, Unit: "GHz", Default: 3, Doc: "The most that a policy may ask for."},
		{Name: "layout", Kind: bind.OneOf(machine.Layouts()...), Default: string(machine.Interleaved), Doc: "How the nodes are numbered."},
		{
			Name: "noise", Kind: bind.Share, Default: 0,
			Doc: "The standard deviation of two factors drawn for each node, on 1/nu and on its lifetimes. Policies see the nominal values.",
		},
		{Name: "seed", Kind: bind.Integer, Default: 1, Doc: "For the noise and a shuffled layout."},
	},
	Returns: bind.Of[*machine.Machine](),
	Run: func(c *bind.Call) (any, error) {
		models, err := aging.Family(aging.Kind(c.String("model")), c.Float("alpha"), c.Floats("fstar"), c.Float("lifetime"),
			aging.Calibration(c.String("calibration")))
		if err != nil {
			return nil, err
		}
		groups, err := machine.EvenGroups(c.Int("nodes"), models)
		if err != nil {
			return nil, err
		}
		config := machine.Config{
			Groups: groups, Layout: machine.Layout(c.String("layout")), Noise: c.Float("noise"), Seed: uint64(c.Int("seed")),
			Frequency: c.Float("frequency"), MaxFrequency: c.Float("max_frequency"),
		}
		return c.Await(func() (any, error) { return machine.New(config) })
	},
}
