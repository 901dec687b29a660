package thermal

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"patina/engine/frame"
	"patina/engine/gp"
	"patina/engine/report"
	"patina/engine/suggest"
	"patina/engine/units"
)

// A Model predicts the physical state of a node from the features of the app that it runs. Inside this package a
// Model may have several coupled nodes; the exported methods are for one node, and Models.Node gives no other.
type Model struct {
	nodes    []node
	dynamics dynamics
	samples  int     // trained on
	interval float64 // seconds between them; 0 if unknown
}

// Node names the model's node.
func (m *Model) Node() string { return m.nodes[0].Name }

// Method is the recipe that made the model.
func (m *Model) Method() Method { return m.dynamics.Method }

// Features names the columns that describe an app, in the order that Step wants them.
func (m *Model) Features() []string { return slices.Clone(m.nodes[0].Features) }

// Physical names the parts of a state, in order. The first is temp.
func (m *Model) Physical() []string { return slices.Clone(m.nodes[0].Physical) }

// Interval is the length of one step, in seconds.
func (m *Model) Interval() float64 { return m.interval }

func (m *Model) String() string {
	return fmt.Sprintf("thermal model of %s, %s method, %s %s apart\n  features  %s\n  physical  %s",
		listed(namesOf(m.nodes)), m.Method(), units.Plural(m.samples, "sample"), units.Format(m.interval, "s"),
		listed(m.nodes[0].Features), listed(m.nodes[0].Physical))
}

// offset is where the k-th node's part of a state begins, and so where its temperature is.
func (m *Model) offset(k int) int {
	offset := 0
	for _, n := range m.nodes[:k] {
		offset += len(n.Physical)
	}
	return offset
}

func (m *Model) stateSize() int { return m.offset(len(m.nodes)) }

// Step gives the state that follows state, when the app's features go from before to now.
func (m *Model) Step(ctx context.Context, now, before, state []float64) ([]float64, error) {
	n := m.nodes[0]
	if err := cmp.Or(checkValues("now", n.Features, now), checkValues("before", n.Features, before), checkValues("state", n.Physical, state)); err != nil {
		return nil, err
	}
	app := series{length: 2}
	for j := range now {
		app.features = append(app.features, []float64{before[j], now[j]})
	}
	if far := m.outside(app); far.samples > 0 {
		// The message has no figures, so that a loop of steps says the same each time.
		report.Warnf(ctx, "%q lies outside what %q was trained on: %s", far.feature, far.node, m.consequence())
	}
	next := slices.Clone(state)
	m.newStepper().advance(next, app, 1)
	return next, nil
}

func checkValues(what string, names []string, values []float64) error {
	if len(values) != len(names) {
		return fmt.Errorf("%s has %d values for %s", what, len(values), listed(names))
	}
	for j, v := range values {
		if err := gp.CheckValue(names[j], v); err != nil {
			return fmt.Errorf("%s: %w", what, err)
		}
	}
	return nil
}

// Rollout predicts each run of the telemetry from its features alone, starting from state or, if that is nil, from
// the run's first sample. Of several nodes' telemetry it takes its own node's.
func (m *Model) Rollout(ctx context.Context, t *Telemetry, state []float64) (*frame.Frame, error) {
	runs, err := t.runsFor(m.Node())
	if err == nil && state != nil {
		err = checkValues("state", m.nodes[0].Physical, state)
	}
	if err != nil {
		return nil, err
	}
	var predicted []*run
	for _, r := range runs {
		one, err := m.predict(ctx, session{r}, state)
		if err != nil {
			return nil, err
		}
		predicted = append(predicted, one...)
	}
	m.warn(ctx, runs)
	return frameOf(predicted, m.nodes[0].Physical), nil
}

// runsFor returns the runs of a node, or those of the only node there is.
func (t *Telemetry) runsFor(node string) ([]*run, error) {
	if len(t.nodes) > 1 && !slices.Contains(t.nodes, node) {
		return nil, fmt.Errorf("the telemetry is of several nodes (%s), and %q is none of them: choose one with where", listed(t.nodes), node)
	}
	return preferNode(t.runs, node), nil
}

// predict rolls a session out from start, or from its first sample, and gives each node's predicted run.
func (m *Model) predict(ctx context.Context, s session, start []float64) ([]*run, error) {
	app, err := seriesOf(m.nodes, s, start == nil)
	if err != nil {
		return nil, err
	}
	if start == nil {
		start = app.stateAt(make([]float64, m.stateSize()), 0)
	}
	columns, err := m.newStepper().rollout(ctx, app, start)
	if err != nil {
		return nil, err
	}
	runs := make([]*run, len(m.nodes))
	for k, n := range m.nodes {
		runs[k] = &run{node: n.Name, app: s[k].app, name: s[k].name, time: s[k].time[:app.length], values: map[string][]float64{}}
		for j, name := range n.Physical {
			runs[k].values[name] = columns[m.offset(k)+j]
		}
	}
	return runs, nil
}

// meanTemp is the node's mean temperature over rollouts of an app's runs, its own if it has some. A run of another
// node began in that node's state, so it is given this one's usual start.
func (m *Model) meanTemp(ctx context.Context, runs []*run) (float64, error) {
	n := m.nodes[0]
	var predicted []*run
	for _, r := range preferNode(runs, n.Name) {
		start := n.Start
		if _, err := seriesOf(m.nodes, session{r}, true); err == nil && r.node == n.Name {
			start = nil
		}
		one, err := m.predict(ctx, session{r}, start)
		if err != nil {
			return 0, err
		}
		predicted = append(predicted, one...)
	}
	return meanOf(predicted, tempColumn)
}

// Curve goes from the node's idle temperature to the mean of its rollouts of the app, which it reaches at the dynamic
// power of the app's telemetry.
func (m *Model) Curve(app string, t *Telemetry) (Curve, error) {
	// An app that is this close to idle, as a share of idle power, has a rise per watt that is mostly noise.
	const nearIdle = 0.05
	n := m.nodes[0]
	if !n.HasPower {
		return Curve{}, fmt.Errorf("the thermal model of %q was trained without power, so it cannot follow a simulated node's", n.Name)
	}
	curve := Curve{base: n.IdleTemp, perDynamicWatt: n.RisePerWatt}
	switch {
	case app == "":
		return curve, nil
	case t == nil:
		return Curve{}, fmt.Errorf("the thermal model of %q needs telemetry of app %q", n.Name, app)
	case !t.HasApp(app):
		return Curve{}, fmt.Errorf("in the telemetry: %w", suggest.Unknown("app", app, t.apps))
	}
	runs := preferNode(where(t.runs, ofApp(app)), n.Name)
	temp, err := m.meanTemp(context.Background(), runs)
	if err != nil {
		return Curve{}, err
	}
	watts, err := meanOf(runs, powerColumn)
	if dynamic := watts - n.IdlePower; dynamic > max(0, nearIdle*n.IdlePower) {
		curve.perDynamicWatt = max(0, temp-n.IdleTemp) / dynamic
	}
	curve.Doubts = m.doubts(0, runs)
	return curve, err
}

func (m *Model) warn(ctx context.Context, runs []*run) { warnAll(ctx, m.doubts(0, runs)) }

func warnAll(ctx context.Context, messages []string) {
	for _, message := range messages {
		report.Warnf(ctx, "%s", message)
	}
}
