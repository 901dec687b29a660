package suggest

import "testing"

func TestUnknownOffersTheNearestNameOrListsThem(t *testing.T) {
	valid := []string{"nodes", "node_order", "mode", "seed"}
	for name, want := range map[string]string{
		"nodse":     `unknown option "nodse" (did you mean "nodes"?)`,
		"NodeOrder": `unknown option "NodeOrder" (did you mean "node_order"?)`,
		"sede":      `unknown option "sede" (did you mean "seed"?)`,
		"x":         `unknown option "x" (valid: nodes, node_order, mode, seed)`,
		"":          `unknown option "" (valid: nodes, node_order, mode, seed)`,
		"frequency": `unknown option "frequency" (valid: nodes, node_order, mode, seed)`,
	} {
		if got := Unknown("option", name, valid).Error(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNearestDoesNotDependOnTheOrderOfNames(t *testing.T) {
	if a, b := Nearest("cat", []string{"cap", "car"}), Nearest("cat", []string{"car", "cap"}); a != "cap" || b != "cap" {
		t.Errorf("got %q and %q, want cap twice", a, b)
	}
}

func TestVariableOffersOnlySlips(t *testing.T) {
	known := []string{"io", "math", "time", "json", "total", "workload"}
	for name, want := range map[string]string{
		"sim": "", "data": "", "jobs": "", "is": "", "math": "", "mtah": "math", "totl": "total", "Time": "time", "wrkloads": "workload",
	} {
		if got := Variable(name, known); got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}
