package thermal

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"patina/engine/frame"
	"patina/engine/units"
)

// An average is a running mean. That of nothing is NaN, a missing value.
type average struct {
	sum   float64
	count int
}

func (a *average) add(v float64) { a.sum, a.count = a.sum+v, a.count+1 }
func (a average) mean() float64  { return a.sum / float64(a.count) }

// A contest holds the absolute errors of a model and of persistence, which says that the temperature stays as it is.
type contest struct{ model, persistence average }

func (c *contest) add(measured, predicted, start float64) {
	c.model.add(math.Abs(predicted - measured))
	c.persistence.add(math.Abs(start - measured))
}

// A verdict is how well one node's model predicted one app that it had not seen.
type verdict struct {
	node, app     string
	interval      float64   // seconds between samples
	horizons      []float64 // seconds
	ahead         []contest // at each horizon
	rollout, peak contest
	outside       float64 // share of the samples
}

// Evaluate leaves out each app in turn, and predicts it with models trained on the rest. It gives a row for each node,
// app and horizon, in seconds; no horizons means one sample ahead.
func Evaluate(ctx context.Context, t *Telemetry, o Options, horizons []float64) (*frame.Frame, error) {
	for _, horizon := range horizons {
		if !(horizon > 0 && finite(horizon)) {
			return nil, fmt.Errorf("a horizon must be a positive time, not %g", horizon)
		}
	}
	plans, err := o.plan(ctx, t)
	if err != nil {
		return nil, err
	}
	verdicts := make([][]*verdict, len(plans)*len(t.apps))
	err = forEach(ctx, "leaving out apps", len(verdicts), func(ctx context.Context, i int) (err error) {
		verdicts[i], err = plans[i/len(t.apps)].judge(ctx, t.apps[i%len(t.apps)], horizons)
		return err
	})
	if err != nil {
		return nil, err
	}
	all := slices.Concat(verdicts...)
	if o.Coupled {
		slices.SortStableFunc(all, func(a, b *verdict) int { return slices.Index(t.nodes, a.node) - slices.Index(t.nodes, b.node) })
	}
	warnOfHorizons(ctx, all, horizons)
	return verdictFrame(all), nil
}

// judge gives a verdict for each of the plan's nodes that ran the app.
func (p plan) judge(ctx context.Context, app string, horizons []float64) ([]*verdict, error) {
	tests := slices.DeleteFunc(slices.Clone(p.sessions), func(s session) bool { return !s.hasApp(app) })
	if len(tests) == 0 {
		return nil, nil
	}
	m, err := p.train(ctx, app)
	if err != nil {
		return nil, err
	}
	// The pace is that of all the runs, so that a horizon is the same for every app.
	interval := cmp.Or(usualInterval(runsAt(p.sessions, 0)), 1)
	if len(horizons) == 0 {
		horizons = []float64{interval}
	}
	steps := mapped(horizons, func(horizon float64) int { return stepsTo(horizon, interval) })
	verdicts := make([]*verdict, len(p.nodes))
	for k, n := range p.nodes {
		if runs := where(runsAt(tests, k), ofApp(app)); runs != nil {
			outside := float64(m.excursionOf(k, runs).samples) / float64(samplesIn(runs))
			verdicts[k] = &verdict{node: n.Name, app: app, interval: interval, horizons: horizons, ahead: make([]contest, len(steps)), outside: outside}
		}
	}
	for _, s := range tests {
		test := trial{stepper: m.newStepper()}
		if test.series, err = seriesOf(m.nodes, s, true); err != nil {
			return nil, err
		}
		for k, r := range s {
			if r.app == app {
				test.watched = append(test.watched, watch{m.offset(k), verdicts[k]})
			}
		}
		if err := cmp.Or(test.wholeRun(ctx), test.lookAhead(ctx, steps)); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(verdicts, func(v *verdict) bool { return v == nil }), nil
}

// stepsTo rounds a horizon to a whole number of steps, at least one.
func stepsTo(horizon, interval float64) int {
	return int(min(max(1, math.Round(horizon/interval)), math.MaxInt32))
}

// A trial is one session, predicted for the nodes that run the left-out app in it.
type trial struct {
	stepper *stepper
	series  series
	watched []watch
}

type watch struct {
	temp    int // its place in the state
	verdict *verdict
}

func (t trial) wholeRun(ctx context.Context) error {
	if t.series.length < 2 {
		return nil
	}
	columns, err := t.stepper.rollout(ctx, t.series, t.series.stateAt(make([]float64, len(t.series.states)), 0), fromPrediction)
	for _, w := range t.watched {
		measured, predicted := t.series.states[w.temp], columns[w.temp]
		for i := 1; i < len(predicted); i++ {
			w.verdict.rollout.add(measured[i], predicted[i], measured[0])
		}
		w.verdict.peak.add(slices.Max(measured[1:]), slices.Max(predicted[1:]), measured[0])
	}
	return err
}

// lookAhead starts from the measured state at every sample, and predicts as far as the longest horizon that fits.
func (t trial) lookAhead(ctx context.Context, steps []int) error {
	state := make([]float64, len(t.series.states))
	for from := 0; from < t.series.length && ctx.Err() == nil; from++ {
		reach := 0
		for _, count := range steps {
			if count < t.series.length-from {
				reach = max(reach, count)
			}
		}
		t.series.stateAt(state, from)
		for taken := 1; taken <= reach; taken++ {
			t.stepper.advance(state, t.series, from+taken)
			for h, count := range steps {
				if count != taken {
					continue
				}
				for _, w := range t.watched {
					measured := t.series.states[w.temp]
					w.verdict.ahead[h].add(measured[from+taken], state[w.temp], measured[from])
				}
			}
		}
	}
	return ctx.Err()
}

func warnOfHorizons(ctx context.Context, verdicts []*verdict, horizons []float64) {
	const closeEnough = 0.1
	var tooFar, rounded string
	for _, v := range verdicts {
		for h, horizon := range horizons {
			asked, taken := units.Format(horizon, "s"), v.interval*float64(stepsTo(horizon, v.interval))
			if v.ahead[h].model.count == 0 {
				tooFar = cmp.Or(tooFar, "some apps have no run as long as the horizon of "+asked+", and so no step_error")
			} else if math.Abs(taken/horizon-1) > closeEnough {
				rounded = cmp.Or(rounded, "the samples are "+units.Format(v.interval, "s")+" apart, so the horizon of "+asked+" is really "+units.Format(taken, "s"))
			}
		}
	}
	warnAll(ctx, slices.DeleteFunc([]string{tooFar, rounded}, func(message string) bool { return message == "" }))
}

func verdictFrame(verdicts []*verdict) *frame.Frame {
	var nodes, apps []string
	var horizons, outside []float64
	var errs [2][3][]float64 // of the model and of persistence: step, rollout and peak
	for _, v := range verdicts {
		for h, horizon := range v.horizons {
			nodes, apps = append(nodes, v.node), append(apps, v.app)
			horizons, outside = append(horizons, horizon), append(outside, v.outside)
			for i, c := range []contest{v.ahead[h], v.rollout, v.peak} {
				errs[0][i], errs[1][i] = append(errs[0][i], c.model.mean()), append(errs[1][i], c.persistence.mean())
			}
		}
	}
	columns := []frame.Column{frame.Texts(nodeColumn, nodes), frame.Texts(appColumn, apps), frame.Numbers("horizon", horizons).WithUnit("s")}
	for who, prefix := range []string{"", "persistence_"} {
		for i, name := range []string{"step_error", "rollout_error", "peak_error"} {
			columns = append(columns, frame.Numbers(prefix+name, errs[who][i]).WithUnit("°C"))
		}
	}
	return frame.Must(append(columns, frame.Numbers("outside", outside).WithUnit("share"))...)
}
