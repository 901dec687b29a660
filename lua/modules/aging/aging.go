// Package aging is the Lua module of wear models.
package aging

import (
	"errors"
	"math"

	"patina/engine/aging"
	"patina/lua/bind"
)

var modelKind = bind.Of[*aging.Model]()

// Module declares the global aging.
var Module = &bind.Module{
	Name: "aging",
	Doc:  "How long a node lasts at a frequency or a temperature, and at which frequency it does most work in its life.",
	Example: `local model = aging.exponential{ alpha = 3, fstar = 2, lifetime = "5y" }
print(model:work(2.6) / model:work(2))`,
	Functions: []bind.Function{
		paperModel(aging.Exponential, "MTTF = exp(b - f^alpha / nu). A cooler node does best at a higher frequency"),
		paperModel(aging.Polynomial, "MTTF = b / (1/nu + f)^alpha. A cooler node does best at a lower frequency"),
		{
			Name:    "arrhenius",
			Doc:     "Makes a model that wears with temperature. The nodes that use it need a thermal model.",
			Example: `print(aging.arrhenius{ activation = 0.7, lifetime = "5y", at = 60 }:mttf(70))`,
			Options: []bind.Param{
				{Name: "activation", Kind: bind.Positive, Unit: "eV", Default: 0.7, Doc: "The activation energy."},
				{Name: "lifetime", Kind: bind.Duration, Default: "5y", Doc: "The MTTF at the temperature `at`."},
				{Name: "at", Kind: bind.Number, Unit: "°C", Required: true, Doc: "The temperature at which `lifetime` holds."},
			},
			Returns: modelKind,
			Run: func(c *bind.Call) (any, error) {
				return aging.NewArrhenius(c.Float("activation"), c.Float("lifetime"), c.Float("at"))
			},
		},
		{
			Name: "custom",
			Doc: "Makes a model from a function of frequency. The function is called at 4,001 frequencies from 0 and never again. " +
				"The model ends early if the lifetime falls to 0; at 0 GHz it may be infinite.",
			Example: `print(aging.custom(function(f) return patina.seconds("9y") / (1 + f ^ 3 / 16) end))`,
			Params: []bind.Param{
				{Name: "mttf", Kind: bind.Func.Typed("fun(f: number): number"), Doc: "Gives the MTTF in seconds at f GHz."},
			},
			Options: []bind.Param{
				{Name: "max_frequency", Kind: bind.Positive, Unit: "GHz", Default: 10, Doc: "The highest frequency to ask about."},
			},
			Returns: modelKind,
			Run: func(c *bind.Call) (any, error) {
				mttf := c.Func("mttf")
				return aging.Tabulate(func(f float64) (float64, error) { return mttf.Float(bind.AnyNumber, f) }, c.Float("max_frequency"))
			},
		},
		{
			Name: "parallel_frequency",
			Doc:  "Gives the one frequency at which a job on unlike nodes uses up least of their lifetime work.",
			Example: `local warm, cool = aging.exponential{ alpha = 3, fstar = 1.5 }, aging.exponential{ alpha = 3, fstar = 2.5 }
print(aging.parallel_frequency({ warm, cool }, { 32, 96 }))`,
			Params: []bind.Param{
				{Name: "models", Kind: bind.ListOf(modelKind), Doc: "The nodes' models."},
				{Name: "counts", Kind: bind.ListOf(bind.Natural), Doc: "How many of the job's nodes follow each."},
			},
			Options: []bind.Param{{
				Name: "price", Kind: bind.NonNegative, Unit: "GHz", Default: 0,
				Doc: "The work, in GHz·s, that a second of a node's time is worth. A price raises the frequency.",
			}},
			Returns: bind.Number,
			Run: func(c *bind.Call) (any, error) {
				return aging.PriceFrequency(bind.List[*aging.Model](c, "models"), c.Ints("counts"), c.Float("price"), math.Inf(1))
			},
		},
		paperMachine,
	},
	Classes: []bind.AnyClass{modelClass},
}

func paperModel(kind aging.Kind, formula string) bind.Function {
	return bind.Function{
		Name:    string(kind),
		Doc:     "Makes the paper's " + string(kind) + " model, " + formula + ". Give `fstar` and `lifetime`, or else `nu` and `b`.",
		Example: "print(aging." + string(kind) + `{ alpha = 3, fstar = 2, lifetime = "5y" })`,
		Options: []bind.Param{
			{Name: "alpha", Kind: bind.Positive, Required: true, Doc: "How steeply wear rises with frequency."},
			{Name: "fstar", Kind: bind.Positive, Unit: "GHz", Doc: "The frequency at which a node does most work in its life."},
			{Name: "lifetime", Kind: bind.Duration, Default: "5y", Doc: "The MTTF at `fstar`."},
			{Name: "nu", Kind: bind.Positive, Doc: "The paper's cooling parameter; larger is cooler."},
			{Name: "b", Kind: bind.Number, Doc: "The paper's constant, for an MTTF in years."},
		},
		Returns: modelKind,
		Run: func(c *bind.Call) (any, error) {
			switch {
			case c.Has("fstar") && !c.Has("nu") && !c.Has("b"):
				return aging.FromOptimum(kind, c.Float("alpha"), c.Float("fstar"), c.Float("lifetime"))
			case c.Has("nu") && c.Has("b") && !c.Has("fstar") && !c.Has("lifetime"):
				return aging.FromConstants(kind, c.Float("alpha"), c.Float("nu"), c.Float("b"))
			}
			return nil, errors.New("give either fstar and lifetime, or nu and b")
		},
	}
}

var modelClass = &bind.Class[*aging.Model]{
	Name: "aging.Model",
	Noun: "an aging model",
	Doc:  "A wear model. A node starts with health 1, loses time / MTTF as it runs, and dies at 0.",
	Fields: []bind.Field[*aging.Model]{
		{
			Name: "kind", Kind: bind.String, Doc: `"exponential", "polynomial", "arrhenius" or "custom".`,
			Get: func(m *aging.Model) any { return string(m.Kind()) },
		},
		{Name: "fstar", Unit: "GHz", Doc: "The frequency at which `work` peaks; nil if there is none.", Number: (*aging.Model).FStar},
		{Name: "nu", Doc: "The cooling parameter of the paper's models; else nil.", Number: (*aging.Model).Nu},
		{Name: "alpha", Doc: "The exponent of the paper's models; else nil.", Number: (*aging.Model).Alpha},
	},
	Methods: []bind.Method[*aging.Model]{
		{
			Name:    "mttf",
			Doc:     "Gives the seconds that a new node lasts at a constant frequency, or temperature for an Arrhenius model.",
			Example: `print(aging.exponential{ alpha = 3, fstar = 2 }:mttf(2.6))`,
			Params:  []bind.Param{{Name: "at", Kind: bind.Number, Doc: "GHz, with 0 for an idle node; or °C."}},
			Returns: bind.Number,
			Run: func(c *bind.Call, m *aging.Model) (any, error) {
				return m.MTTF(c.Float("at")), m.Check(c.Float("at"))
			},
		},
		{
			Name:    "work",
			Doc:     "Gives the GHz·s that a new node does in its life at a constant frequency.",
			Example: `print(aging.exponential{ alpha = 3, fstar = 2 }:work(2.6))`,
			Params:  []bind.Param{{Name: "f", Kind: bind.NonNegative, Unit: "GHz", Doc: "The frequency."}},
			Returns: bind.Number,
			Run: func(c *bind.Call, m *aging.Model) (any, error) {
				if m.ReadsTemperature() {
					return nil, errors.New("an Arrhenius model knows no frequency: multiply mttf(temperature) by one")
				}
				return m.Work(c.Float("f")), m.Check(c.Float("f"))
			},
		},
	},
}
