package power

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"patina/engine/frame"
	"patina/engine/suggest"
)

// Fields lists what the columns of a table of measurements may hold.
func Fields() []string {
	return strings.Fields("app time cap power energy cpu_cap cpu_power cpu_energy gpu_cap gpu_power gpu_energy")
}

type tableColumns struct {
	app     []frame.Column
	time    frame.Column
	devices []deviceColumns // one, or the CPU and the GPU
}

type deviceColumns struct {
	limit, use frame.Column
	isEnergy   bool // use is in joules, not watts
}

// A finder looks for fields in a table: under the name the user gave, or else under their own.
type finder struct {
	table *frame.Frame
	given map[string][]string
}

func findColumns(table *frame.Frame, given map[string][]string) (t tableColumns, err error) {
	for _, field := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(Fields(), field) {
			return t, suggest.Unknown("field of columns", field, Fields())
		}
		if count := len(given[field]); count != 1 && (field != "app" || count == 0) {
			return t, fmt.Errorf("columns.%s must name one column, not %d", field, count)
		}
	}
	f := finder{table, given}
	if t.time, err = f.numbers("time", "s"); err != nil {
		return t, err
	}
	prefixes := []string{""}
	if given["cap"] == nil && (f.has("cpu_cap") && f.has("gpu_cap") || !f.has("cap") && (f.has("cpu_cap") || f.has("gpu_cap"))) {
		prefixes = []string{"cpu_", "gpu_"}
	}
	for _, prefix := range prefixes {
		device, err := f.device(prefix)
		if err != nil {
			return t, err
		}
		t.devices = append(t.devices, device)
	}
	t.app, err = f.app(1 + 2*len(t.devices))
	return t, err
}

func (f finder) device(prefix string) (d deviceColumns, err error) {
	if d.limit, err = f.numbers(prefix+"cap", "W"); err != nil {
		return d, err
	}
	watts, joules := prefix+"power", prefix+"energy"
	if d.isEnergy = f.given[watts] == nil && (f.given[joules] != nil || !f.has(watts) && f.has(joules)); d.isEnergy {
		d.use, err = f.numbers(joules, "J")
	} else {
		d.use, err = f.numbers(watts, "W")
	}
	return d, err
}

// app returns the columns that name the app. A table with nothing but the used numbers is about one, and needs none.
func (f finder) app(used int) ([]frame.Column, error) {
	if !f.has("app") && len(f.table.Names()) == used {
		return nil, nil
	}
	return f.columns("app")
}

func (f finder) has(field string) bool {
	_, ok := f.table.Find(usualNames(field)...)
	return ok || f.given[field] != nil
}

func (f finder) numbers(field, unit string) (frame.Column, error) {
	columns, err := f.columns(field)
	if err != nil {
		return frame.Column{}, err
	}
	c := columns[0]
	if c.Unit != "" && c.Unit != unit {
		return c, fmt.Errorf("column %q is in %s, but %s must be in %s", c.Name, c.Unit, field, unit)
	}
	return c.Numeric()
}

func (f finder) columns(field string) ([]frame.Column, error) {
	if f.given[field] == nil {
		c, err := f.table.Require(usualNames(field)...)
		if err != nil {
			return nil, fmt.Errorf("%w; name the right one with columns = { %s = NAME }", err, field)
		}
		return []frame.Column{c}, nil
	}
	columns := make([]frame.Column, len(f.given[field]))
	for i, name := range f.given[field] {
		var err error
		if columns[i], err = f.table.Require(name); err != nil {
			return nil, fmt.Errorf("columns.%s: %w", field, err)
		}
	}
	return columns, nil
}

func usualNames(field string) []string {
	switch field {
	case "app":
		return []string{field, "application"}
	case "time":
		return []string{field, "runtime", "elapsed"}
	case "cap":
		return []string{field, "power_cap", "power_limit"}
	case "power":
		return []string{field, "average_power", "mean_power"}
	}
	return []string{field}
}
