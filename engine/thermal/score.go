package thermal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"patina/engine/frame"
)

// HottestToCoolest is the rule for ScorePlacement to beat: the app of higher power goes on the node that ran the other
// apps cooler.
const HottestToCoolest Method = "hottest-to-coolest"

// largeDifference is the gap between two placements, in °C, from which the choice is said to matter.
const largeDifference = 3

// A Record says how well a way of choosing between two placements did. A mean of nothing is NaN.
type Record struct {
	Success      float64 // share of choices in which the hotter node was no hotter than it would otherwise have been
	SuccessLarge float64 // the same, where the two placements differ by 3 °C or more
	Saved        float64 // °C, the mean gain over the opposite placement
}

// A Score is the record of a method over every two nodes and two apps, beside the best possible and the simple rule's.
type Score struct {
	Record
	Oracle float64 // °C saved by always choosing right
	Rule   Record

	// Choices has node_a, node_b, app_a, app_b, predicted, measured and saved. The middle two are how much hotter the
	// hotter node is with app_a on node_a than the other way round.
	Choices *frame.Frame
}

// A choice is between app[0] on node[0] with app[1] on node[1], and the reverse. Each figure is by how much the first
// placement is the hotter; the rule's has only a sign.
type choice struct {
	node, app                 [2]string
	measured, predicted, rule float64
}

// ScorePlacement repeats the paper's experiment. No model has seen an app that it predicts, and it is given the
// features that the other node measured.
func ScorePlacement(ctx context.Context, t *Telemetry, o Options) (*Score, error) {
	e, err := newExperiment(t)
	if err != nil {
		return nil, err
	}
	choices := e.choices()
	if choices == nil {
		return nil, errors.New("scoring placements needs two nodes that both ran the same two apps")
	}
	switch {
	case o.Method == HottestToCoolest && o.Coupled:
		err = fmt.Errorf("the rule %q has no model, and so cannot be coupled", o.Method)
	case o.Method == HottestToCoolest:
		if slices.ContainsFunc(choices, func(c *choice) bool { return math.IsNaN(c.rule) }) {
			err = fmt.Errorf("the rule %q needs power, and a third app on both nodes of each pair", o.Method)
		}
	case o.Coupled:
		err = e.predictCoupled(ctx, o, choices)
	default:
		err = e.predictDecoupled(ctx, o, choices)
	}
	if err != nil {
		return nil, err
	}
	return scoreOf(choices, o.Method == HottestToCoolest), nil
}

// gain is what going by a belief about the difference saves. Without a preference the first placement stands.
func (c *choice) gain(belief float64) float64 {
	if belief > 0 {
		return c.measured
	}
	return 0 - c.measured // never a negative zero
}

func recordOf(choices []*choice, belief func(*choice) float64) Record {
	var success, successLarge, saved average
	for _, c := range choices {
		if math.IsNaN(belief(c)) {
			continue
		}
		gain, right := c.gain(belief(c)), 0.0
		if gain >= 0 {
			right = 1
		}
		success.add(right)
		saved.add(gain)
		if math.Abs(gain) >= largeDifference {
			successLarge.add(right)
		}
	}
	return Record{success.mean(), successLarge.mean(), saved.mean()}
}

func scoreOf(choices []*choice, byRule bool) *Score {
	rule := func(c *choice) float64 { return c.rule }
	belief := func(c *choice) float64 { return c.predicted }
	if byRule {
		belief = rule
	}
	texts := func(name string, cell func(*choice) string) frame.Column {
		return frame.Texts(name, mapped(choices, cell))
	}
	degrees := func(name string, cell func(*choice) float64) frame.Column {
		return frame.Numbers(name, mapped(choices, cell)).WithUnit("°C")
	}
	measured := func(c *choice) float64 { return c.measured }
	return &Score{
		Record: recordOf(choices, belief),
		Oracle: recordOf(choices, measured).Saved,
		Rule:   recordOf(choices, rule),
		Choices: frame.Must(
			texts("node_a", func(c *choice) string { return c.node[0] }), texts("node_b", func(c *choice) string { return c.node[1] }),
			texts("app_a", func(c *choice) string { return c.app[0] }), texts("app_b", func(c *choice) string { return c.app[1] }),
			degrees("predicted", func(c *choice) float64 { return c.predicted }), degrees("measured", measured),
			degrees("saved", func(c *choice) float64 { return c.gain(belief(c)) }),
		),
	}
}

func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
