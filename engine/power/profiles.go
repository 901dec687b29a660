package power

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"patina/engine/frame"
	"patina/engine/report"
	"patina/engine/suggest"
	"patina/engine/units"
)

// Profiles holds the profile of each app in a table of measurements. All have a single cap, or all have two.
type Profiles struct {
	names []string // sorted
	byApp map[string]*Profile
}

func newProfiles(ctx context.Context, runs map[string][]measurement) (*Profiles, error) {
	all := &Profiles{names: slices.Sorted(maps.Keys(runs)), byApp: make(map[string]*Profile, len(runs))}
	for _, app := range all.names {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		profile, err := newProfile(app, runs[app])
		if err != nil {
			return nil, err
		}
		all.byApp[app] = profile
	}
	return all, nil
}

// Len returns the number of apps.
func (s *Profiles) Len() int { return len(s.names) }

// Names returns the apps in sorted order. The caller must not change the slice.
func (s *Profiles) Names() []string { return s.names }

// Dual reports whether the CPU and the GPU have a cap each.
func (s *Profiles) Dual() bool { return s.byApp[s.names[0]].Dual() }

// Lookup returns an app's profile, if there is one.
func (s *Profiles) Lookup(app string) (*Profile, bool) {
	p, ok := s.byApp[app]
	return p, ok
}

// Get returns an app's profile, or an error that offers the nearest name.
func (s *Profiles) Get(app string) (*Profile, error) {
	if p, ok := s.byApp[app]; ok {
		return p, nil
	}
	return nil, suggest.Unknown("app", app, s.names)
}

// Frame returns a row for each app: how it runs at the top cap, and how well its profile fits.
func (s *Profiles) Frame() *frame.Frame {
	fits, tops := make([]Quality, s.Len()), make([]Choice, s.Len())
	for i, app := range s.names {
		p := s.byApp[app]
		fits[i], tops[i] = p.Quality(), p.At(p.Top())
	}
	return frame.Must(
		frame.Texts("app", s.names),
		column("runs", "", fits, func(q Quality) float64 { return float64(q.Runs) }),
		column("caps", "", fits, func(q Quality) float64 { return float64(q.Caps) }),
		column("top_power", "W", tops, func(c Choice) float64 { return c.Power }),
		column("top_time", "s", tops, func(c Choice) float64 { return c.Time }),
		column("power_error", "share", fits, func(q Quality) float64 { return q.PowerError }),
		column("worst_power_error", "share", fits, func(q Quality) float64 { return q.WorstPowerError }),
		column("time_scatter", "share", fits, func(q Quality) float64 { return q.TimeScatter }),
	)
}

// Optimize returns a row for each app with its best cap for a goal, and the interval of its saving where there are repeats.
func (s *Profiles) Optimize(ctx context.Context, goal Goal, seed uint64) (*frame.Frame, error) {
	progress := report.Start(ctx, "choosing caps", s.Len())
	defer progress.Done()
	choices, intervals, noise := make([]Choice, s.Len()), make([]Interval, s.Len()), make([]any, s.Len())
	repeats := false
	for i, app := range s.names {
		p := s.byApp[app]
		var err error
		if choices[i], err = p.Optimize(ctx, goal); err != nil {
			return nil, err
		}
		if intervals[i], err = p.SavingInterval(ctx, goal, choices[i], seed); err != nil {
			return nil, err
		}
		if p.HasRepeats() {
			noise[i], repeats = intervals[i].MayBeNoise(choices[i]), true
		}
		progress.Add(1)
	}
	columns := append([]frame.Column{frame.Texts("app", s.names)}, choiceColumns(s.Dual(), choices)...)
	if !repeats {
		return frame.New(columns...)
	}
	doubted, err := frame.Values("may_be_noise", noise)
	if err != nil {
		return nil, err
	}
	return frame.New(append(columns,
		column("saving_low", "share", intervals, func(i Interval) float64 { return i.Low }),
		column("saving_high", "share", intervals, func(i Interval) float64 { return i.High }),
		doubted)...)
}

// Curve returns the profile at enough caps to draw it, in rising order.
func (p *Profile) Curve() *frame.Frame {
	var choices []Choice
	for at := range p.points(p.coarseGrid()) {
		choices = append(choices, p.choice(at))
	}
	slices.Reverse(choices)
	return frame.Must(choiceColumns(p.Dual(), choices)...)
}

func choiceColumns(dual bool, choices []Choice) []frame.Column {
	return append(capColumns(dual, choices, func(c Choice) Cap { return c.Cap }),
		column("power", "W", choices, func(c Choice) float64 { return c.Power }),
		column("time", "s", choices, func(c Choice) float64 { return c.Time }),
		column("energy", "J", choices, func(c Choice) float64 { return c.Energy }),
		column("slowdown", "share", choices, func(c Choice) float64 { return c.Slowdown }),
		column("saving", "share", choices, func(c Choice) float64 { return c.Saving }),
	)
}

func (s *Profiles) String() string {
	const mostShown = 8
	var text strings.Builder
	fmt.Fprintf(&text, "power profiles of %s", units.Plural(s.Len(), "app"))
	shown, width := s.names[:min(s.Len(), mostShown)], 0
	for _, app := range shown {
		width = max(width, len(fmt.Sprintf("%q", app)))
	}
	for _, app := range shown {
		p := s.byApp[app]
		fit := p.Quality()
		fmt.Fprintf(&text, "\n  %-*q  %s, %s, power fits within %s",
			width, app, p.capRange(), units.Plural(fit.Runs, "run"), units.Format(fit.PowerError, "share"))
	}
	if more := s.Len() - len(shown); more > 0 {
		fmt.Fprintf(&text, "\n  and %s more", units.Count(more))
	}
	return text.String()
}
