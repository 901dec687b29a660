package thermal

import (
	"math"

	"patina/engine/thermal"
	"patina/lua/bind"
)

var place = bind.Function{
	Name: "place",
	Doc:  "Gives each app a node of its own, so that the hottest node's mean temperature is as low as can be. The result is a frame of `app, node, temp`.",
	Example: trained + `local apps = { light = telemetry:where{ app = "app01" }, heavy = telemetry:where{ app = "app02" } }
print(thermal.place(models, apps))`,
	Params: []bind.Param{
		{
			Name: "models", Kind: bind.Either(modelsKind, bind.MapOf(bind.Of[thermal.Response]().Called("a node model").Typed("userdata"))),
			Doc: "What `thermal.train` gave, or a table of trained or linear models by node.",
		},
		{Name: "apps", Kind: bind.MapOf(frameKind), Doc: "The telemetry of each app by name, from any node."},
	},
	Returns: frameKind,
	Run: func(c *bind.Call) (any, error) {
		apps, err := telemetryByName(c, "apps")
		if err != nil {
			return nil, err
		}
		if models, ok := c.Value("models").(*thermal.Models); ok {
			return models.Place(c.Context(), apps)
		}
		nodes := map[string]thermal.Response{}
		for _, pair := range c.Map("models") {
			nodes[pair.Name] = pair.Value.(thermal.Response)
		}
		return thermal.Place(c.Context(), nodes, apps)
	},
}

var assign = bind.Function{
	Name:    "assign",
	Doc:     "Places apps from known temperatures. Gives the node of each app, and the hottest temperature, which is the least possible.",
	Example: "local nodes, hottest = thermal.assign{ { 60, 64 }, { 70, 81 } }\nprint(nodes[1], nodes[2], hottest)",
	Params:  []bind.Param{{Name: "temps", Kind: bind.ListOf(bind.ListOf(bind.Number)), Doc: "For each app, its temperature on each node."}},
	Returns: bind.Tuple(bind.ListOf(bind.Count), bind.Number),
	Run: func(c *bind.Call) (any, error) {
		var temps [][]float64
		for _, row := range bind.List[[]any](c, "temps") {
			temps = append(temps, bind.Items[float64](row))
		}
		nodes, hottest, err := thermal.Assign(c.Context(), temps)
		for app := range nodes {
			nodes[app]++
		}
		return bind.Results{nodes, hottest}, err
	},
}

var recordFields = []bind.Param{
	{Name: "success", Kind: bind.Share, Doc: "The share of choices that were right."},
	{Name: "success_large", Kind: bind.Share, Doc: "The same, of those where the two placements differ by 3 °C or more."},
	{Name: "saved", Kind: bind.Number, Unit: "°C", Doc: "The mean gain over the opposite placement."},
}

var scorePlacement = bind.Function{
	Name: "score_placement",
	Doc: "Scores a method on every choice of two apps for two nodes. No model has seen the app that it predicts. " +
		"Gives `success, success_large, saved`, the `oracle`'s saving, the same three for the simple `rule`, and a frame of the `choices`.",
	Example: generated + "local score = thermal.score_placement(telemetry)\nprint(score.success, score.rule.success, score.saved, score.oracle)",
	Params:  []bind.Param{telemetryParam},
	Options: trainOptions(append(thermal.Methods(), string(thermal.HottestToCoolest))),
	Returns: bind.Record(append([]bind.Param{
		{Name: "oracle", Kind: bind.Number, Unit: "°C", Doc: "What always choosing right saves."},
		{Name: "rule", Kind: bind.Record(recordFields...), Doc: "How `hottest-to-coolest` does."},
		{Name: "choices", Kind: frameKind, Doc: "`node_a, node_b, app_a, app_b, predicted, measured, saved` for each choice."},
	}, recordFields...)...),
	Run: withTelemetry(func(c *bind.Call, t *thermal.Telemetry) (any, error) {
		score, err := thermal.ScorePlacement(c.Context(), t, readOptions(c))
		if err != nil {
			return nil, err
		}
		return append(recordTable(score.Record),
			bind.Pair{Name: "oracle", Value: score.Oracle}, bind.Pair{Name: "rule", Value: recordTable(score.Rule)},
			bind.Pair{Name: "choices", Value: score.Choices}), nil
	}),
}

// recordTable leaves out a mean of nothing.
func recordTable(r thermal.Record) bind.Ordered {
	table := bind.Ordered{}
	for i, v := range []float64{r.Success, r.SuccessLarge, r.Saved} {
		if !math.IsNaN(v) {
			table = append(table, bind.Pair{Name: recordFields[i].Name, Value: v})
		}
	}
	return table
}
