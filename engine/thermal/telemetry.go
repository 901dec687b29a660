package thermal

import "slices"

// Telemetry is checked samples of nodes running apps, split into runs.
type Telemetry struct {
	apps []string // in order of first appearance
}

// HasApp reports whether the app was measured. A nil Telemetry has no apps.
func (t *Telemetry) HasApp(app string) bool { return t != nil && slices.Contains(t.apps, app) }
