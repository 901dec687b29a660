package thermal

import (
	"encoding/json"
	"os"
	"testing"

	"gonum.org/v1/gonum/stat"

	"patina/engine/internal/testkit"
	"patina/engine/realdata"
	"patina/engine/thermal/sensor"
)

func measuredTelemetry(t *testing.T, name string) *Telemetry {
	return testkit.Must(NewTelemetry(t.Context(), testkit.Must(sensor.Read(t.Context(), []string{realdata.Path(t, "thermal/"+name)}, sensor.ReadOptions{}))))
}

// The oracle comes from an independent version of the default recipe.
func TestDefaultRecipeMatchesItsOracle(t *testing.T) {
	var oracle struct {
		HeldOut map[string]struct {
			Step    float64 `json:"one_step_mae"`
			Rollout float64 `json:"rollout_mae"`
		} `json:"held_out"`
	}
	if err := json.Unmarshal(testkit.Must(os.ReadFile(realdata.Path(t, "oracles/thermal-default.json"))), &oracle); err != nil {
		t.Fatal(err)
	}
	errs := testkit.Must(Evaluate(t.Context(), measuredTelemetry(t, "rtx4060.csv"), Options{Method: Default}, nil))
	near(t, "apps", float64(errs.Len()), float64(len(oracle.HeldOut)), 0)
	for row := range errs.Len() {
		app := testkit.Must(errs.Column("app")).Text(row)
		near(t, app+", step", numbers(errs, "step_error")[row], oracle.HeldOut[app].Step, 1e-8)
		near(t, app+", rollout", numbers(errs, "rollout_error")[row], oracle.HeldOut[app].Rollout, 1e-6)
	}
}

func TestWholeRunsOfMeasuredApps(t *testing.T) {
	for name, want := range map[string]float64{"h100.csv.gz": 1.78, "odroid.csv.gz": 0.91} {
		errs := testkit.Must(Evaluate(t.Context(), measuredTelemetry(t, name), Options{Method: Default}, nil))
		near(t, name, stat.Mean(numbers(errs, "rollout_error"), nil), want, 0.02)
	}
}

func TestPlacementOnMeasuredCards(t *testing.T) {
	score := testkit.Must(ScorePlacement(t.Context(), measuredTelemetry(t, "h100.csv.gz"), Options{Method: Default}))
	near(t, "oracle", score.Oracle, 4.90, 0.02)
	near(t, "success", score.Success, 0.893, 0.007)
	near(t, "the rule's success", score.Rule.Success, 0.911, 0.007)
}
