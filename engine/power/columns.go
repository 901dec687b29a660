package power

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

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

// app returns the columns that name the app. A table with nothing but the used numbers is about one, called "app".
func (f finder) app(used int) ([]frame.Column, error) {
	if !f.has("app") && len(f.table.Names()) == used {
		return []frame.Column{frame.LazyTexts("app", f.table.Len(), func(int) string { return "app" })}, nil
	}
	var columns []frame.Column
	for _, name := range f.namesOf("app") {
		c, err := f.column("app", name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, nil
}

func (f finder) namesOf(field string) []string {
	if names := f.given[field]; names != nil {
		return names
	}
	return []string{field}
}

func (f finder) has(field string) bool {
	_, err := f.column(field, field)
	return err == nil || f.given[field] != nil
}

func (f finder) numbers(field, unit string) (frame.Column, error) {
	c, err := f.column(field, f.namesOf(field)[0])
	if err != nil {
		return c, err
	}
	if c.Unit != "" && c.Unit != unit {
		return c, fmt.Errorf("column %q is in %s, but %s must be in %s", c.Name, c.Unit, field, unit)
	}
	return c.Numeric()
}

// column finds a name as it is, or else in any letter case and spacing.
func (f finder) column(field, name string) (frame.Column, error) {
	if c, ok := f.table.Lookup(name); ok {
		return c, nil
	}
	for _, c := range f.table.Columns() {
		if fold(c.Name) == fold(name) {
			return c, nil
		}
	}
	return frame.Column{}, fmt.Errorf("no column %q among %.400q: say which holds the %s with columns = { %s = NAME }",
		name, strings.Join(f.table.Names(), ", "), field, field)
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
