package thermal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"patina/engine/frame"
)

// maxCoupledNodes limits placement by a coupled model, which has to try every order.
const maxCoupledNodes = 8

// Place gives each app a node of its own so that the hottest node's mean temperature is as low as can be. The result
// has a row for each app, in order of name: app, node, temp.
func Place(ctx context.Context, nodes map[string]Response, apps map[string]*Telemetry) (*frame.Frame, error) {
	appNames, nodeNames := slices.Sorted(maps.Keys(apps)), slices.Sorted(maps.Keys(nodes))
	if err := checkApps(appNames, apps, len(nodes)); err != nil {
		return nil, err
	}
	temps := make([][]float64, len(apps))
	err := forEach(ctx, "predicting", len(apps), func(ctx context.Context, a int) error {
		temps[a] = make([]float64, len(nodes))
		for n, name := range nodeNames {
			var err error
			if temps[a][n], err = meanTempOn(ctx, nodes[name], apps[appNames[a]].runs); err != nil {
				return fmt.Errorf("app %q on node %q: %w", appNames[a], name, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	chosen, _, err := Assign(ctx, temps)
	if err != nil {
		return nil, err
	}
	names, reached := make([]string, len(apps)), make([]float64, len(apps))
	for a, n := range chosen {
		names[a], reached[a] = nodeNames[n], temps[a][n]
		if m, trained := nodes[names[a]].(*Model); trained {
			warnAll(ctx, m.doubts(0, preferNode(apps[appNames[a]].runs, m.Node())))
		}
	}
	return placementFrame(appNames, names, reached), nil
}

func checkApps(names []string, apps map[string]*Telemetry, nodes int) error {
	if len(names) == 0 {
		return errors.New("there are no apps to place")
	}
	for _, name := range names {
		if held := apps[name].apps; len(held) > 1 {
			return fmt.Errorf("the telemetry for %q holds several apps (%s): choose one with where", name, listed(held))
		}
	}
	return checkRoom(len(names), nodes)
}

func meanTempOn(ctx context.Context, node Response, runs []*run) (float64, error) {
	if m, trained := node.(*Model); trained {
		return m.meanTemp(ctx, runs)
	}
	watts, err := meanOf(runs, powerColumn)
	if err != nil {
		return 0, err
	}
	curve, err := node.Curve("", nil)
	return curve.At(watts, 0), err
}

func placementFrame(apps, nodes []string, temps []float64) *frame.Frame {
	return frame.Must(frame.Texts(appColumn, apps), frame.Texts(nodeColumn, nodes), frame.Numbers(tempColumn, temps).WithUnit("°C"))
}

// Place is the function Place for these models. A coupled one needs an app for every node.
func (ms *Models) Place(ctx context.Context, apps map[string]*Telemetry) (*frame.Frame, error) {
	if ms.Coupled() {
		return ms.models[0].placeCoupled(ctx, apps)
	}
	nodes := map[string]Response{}
	for _, m := range ms.models {
		nodes[m.Node()] = m
	}
	return Place(ctx, nodes, apps)
}

func (m *Model) placeCoupled(ctx context.Context, apps map[string]*Telemetry) (*frame.Frame, error) {
	names, count := slices.Sorted(maps.Keys(apps)), len(m.nodes)
	switch err := checkApps(names, apps, count); {
	case err != nil:
		return nil, err
	case len(names) < count:
		return nil, fmt.Errorf("a coupled model needs an app for each of its %d nodes, not %d: add the telemetry of an idle node, or train without coupled", count, len(names))
	case count > maxCoupledNodes:
		return nil, fmt.Errorf("placement by a coupled model tries every order, and is limited to %d nodes, not %d: train without coupled", maxCoupledNodes, count)
	}
	var start []float64
	runs := make([][][]*run, count) // of each app, as each node is given it
	for k, n := range m.nodes {
		start = append(start, n.Start...)
		for _, name := range names {
			runs[k] = append(runs[k], preferNode(apps[name].runs, n.Name))
		}
	}
	orders := combin.Permutations(count, count)
	temps := make([][]float64, len(orders))
	err := forEach(ctx, "trying placements", len(orders), func(ctx context.Context, i int) (err error) {
		given := make([][]*run, count)
		for k, app := range orders[i] {
			given[k] = runs[k][app]
		}
		temps[i], err = m.meanTemps(ctx, given, start)
		return err
	})
	if err != nil {
		return nil, err
	}
	best, coolest := 0, math.Inf(1)
	for i := range orders {
		if hottest := slices.Max(temps[i]); hottest < coolest {
			best, coolest = i, hottest
		}
	}
	nodes, reached := make([]string, count), make([]float64, count)
	for k, app := range orders[best] {
		nodes[app], reached[app] = m.nodes[k].Name, temps[best][k]
		warnAll(ctx, m.doubts(k, runs[k][app]))
	}
	return placementFrame(names, nodes, reached), nil
}

// meanTemps gives each node's mean temperature over rollouts in which the k-th node is given runs[k]: all their first
// runs together, then their second, and so on for as long as every node has one.
func (m *Model) meanTemps(ctx context.Context, runs [][]*run, start []float64) ([]float64, error) {
	count := len(slices.MinFunc(runs, func(a, b []*run) int { return len(a) - len(b) }))
	temps, s := make([]float64, len(m.nodes)), make(session, len(m.nodes))
	for i := range count {
		for k := range s {
			s[k] = runs[k][i]
		}
		predicted, err := m.predict(ctx, s, start, fromPrediction)
		if err != nil {
			return nil, err
		}
		for k, r := range predicted {
			temps[k] += meanAfterFirst(r.values[tempColumn]) / float64(count)
		}
	}
	return temps, nil
}
