package power

import (
	"slices"

	"patina/engine/power"
	"patina/lua/bind"
	"patina/lua/modules/internal/caps"
)

var appParam = []bind.Param{{Name: "app", Kind: bind.String, Doc: "The name of an app."}}

var profilesClass = &bind.Class[*power.Profiles]{
	Name: "power.Profiles",
	Noun: "a set of power profiles",
	Doc:  "The profiles of several apps. `profiles[app]` is one of them, and `#profiles` counts them.",
	Methods: []bind.Method[*power.Profiles]{
		{
			Name: "names", Doc: "Lists the apps, sorted.", Example: sweep + `print(profiles:names()[1])`, Returns: bind.ListOf(bind.String),
			Run: func(_ *bind.Call, s *power.Profiles) (any, error) { return s.Names(), nil },
		},
		{
			Name: "find", Doc: "Gives an app's profile or nil, where `profiles[app]` would raise an error or give a method.",
			Example: sweep + `print(profiles:find("fft"))`, Params: appParam, Returns: profileKind,
			Run: func(c *bind.Call, s *power.Profiles) (any, error) {
				p, _ := s.Lookup(c.String("app"))
				return p, nil
			},
		},
		{
			Name: "frame", Doc: "Gives a row for each app: its power and time at the top cap, and how well its profile fits.",
			Example: sweep + `print(profiles:frame())`, Returns: frameKind,
			Run: func(_ *bind.Call, s *power.Profiles) (any, error) { return s.Frame(), nil },
		},
		{
			Name: "optimize", Doc: "Gives a frame with the best cap of each app, as each profile's `optimize` would.",
			Example: sweep + `print(profiles:optimize{ max_slowdown = 0.05 })`, Options: goalOptions, Returns: frameKind,
			Run: func(c *bind.Call, s *power.Profiles) (any, error) {
				return s.Optimize(c.Context(), readGoal(c), uint64(c.Int("seed")))
			},
		},
	},
	Len:    func(s *power.Profiles) (int, error) { return s.Len(), nil },
	Lookup: func(s *power.Profiles, app string) (any, bool) { return s.Lookup(app) },
	Names:  (*power.Profiles).Names,
	Entry:  profileKind,
	Keyed:  true,
}

var profileClass = &bind.Class[*power.Profile]{
	Name: "power.Profile",
	Noun: "a power profile",
	Doc:  "One app's power and run time under any cap in the measured range. Power is a cubic in the cap, and time is interpolated.",
	Fields: []bind.Field[*power.Profile]{
		{Name: "app", Kind: bind.String, Doc: "The app's name.", Get: func(p *power.Profile) any { return p.App() }},
		{Name: "dual", Kind: bind.Bool, Doc: "Whether the CPU and the GPU have a cap each.", Get: func(p *power.Profile) any { return p.Dual() }},
		{Name: "min_cap", Kind: capKind, Unit: "W", Doc: "The lowest measured cap.", Get: func(p *power.Profile) any { return capValue(p.Bottom()) }},
		{Name: "max_cap", Kind: capKind, Unit: "W", Doc: "The highest measured cap.", Get: func(p *power.Profile) any { return capValue(p.Top()) }},
		{Name: "runs", Doc: "The number of measurements.", Number: func(p *power.Profile) float64 { return float64(p.Quality().Runs) }},
		{
			Name: "power_error", Doc: "The share by which the cubic misses the measured powers (root mean square).",
			Number: func(p *power.Profile) float64 { return p.Quality().PowerError },
		},
		{
			Name: "time_scatter", Doc: "The standard deviation of repeated run times, as a share; nil without repeats.",
			Number: func(p *power.Profile) float64 { return p.Quality().TimeScatter },
		},
	},
	Methods: []bind.Method[*power.Profile]{
		atCap("power", "the mean watts", (*power.Profile).Power),
		atCap("time", "the seconds of one run", (*power.Profile).Time),
		atCap("energy", "the joules of one run", (*power.Profile).Energy),
		{
			Name: "optimize",
			Doc: "Finds the best of all caps, in steps of 0.1 W (1 W for two caps). Where runs were repeated it also gives an " +
				"interval for the saving, and warns if the saving may be noise.",
			Example: sweep + `local best = profiles.solver:optimize{ objective = "edp" }
print(best.cap, best.saving, best.slowdown)`,
			Options: append(slices.Clone(goalOptions),
				bind.Param{Name: "interval", Kind: bind.Bool, Default: true, Doc: "False skips the bootstrap, which takes most of the time."}),
			Returns: choiceKind,
			Run:     optimize,
		},
		{
			Name: "curve", Doc: "Gives a frame of the profile at enough caps to draw it.",
			Example: sweep + `print(profiles.solver:curve())`, Returns: frameKind,
			Run: func(_ *bind.Call, p *power.Profile) (any, error) { return p.Curve(), nil },
		},
		{
			Name: "measurements", Doc: "Gives a frame of the measured runs beside the fit. `suspect` marks those five times too high or low.",
			Example: sweep + `print(profiles.solver:measurements())`, Returns: frameKind,
			Run: func(_ *bind.Call, p *power.Profile) (any, error) { return p.Measurements(), nil },
		},
	},
}

var capKind = bind.Either(bind.Number, caps.Pair)

func capValue(c power.Cap) any {
	if c.GPU == 0 {
		return c.CPU
	}
	return bind.Ordered{{Name: "cpu", Value: c.CPU}, {Name: "gpu", Value: c.GPU}}
}

func atCap(name, what string, read func(*power.Profile, power.Cap) float64) bind.Method[*power.Profile] {
	return bind.Method[*power.Profile]{
		Name:    name,
		Doc:     "Gives " + what + " under a cap, which must be in the measured range.",
		Example: sweep + "print(profiles.solver:" + name + "(175))",
		Params: []bind.Param{
			{Name: "cap", Kind: capKind, Unit: "W", Doc: "The cap; or the CPU's; or a table of both."},
			{Name: "gpu_cap", Kind: bind.Positive, Unit: "W", Optional: true, Doc: "The GPU's cap, after the CPU's."},
		},
		Returns: bind.Number,
		Run: func(c *bind.Call, p *power.Profile) (any, error) {
			var limit power.Cap
			if both, isTable := c.Value("cap").(*bind.Args); isTable {
				limit = power.Cap{CPU: both.Float("cpu"), GPU: both.Float("gpu")}
			} else {
				limit.CPU = c.Float("cap")
			}
			if c.Has("gpu_cap") {
				limit.GPU = c.Float("gpu_cap")
			}
			return read(p, limit), p.Check(limit)
		},
	}
}
