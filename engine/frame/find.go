package frame

import "patina/engine/frame/table"

// Find returns the column that goes by the earliest of the names, in any letter case and spacing. If its name ends in
// a unit, as "power_kw" does for "power", its numbers are converted to that unit's base.
func (f *Frame) Find(names ...string) (Column, bool) {
	i, unit := table.Match(f.Names(), names...)
	if i < 0 {
		return Column{}, false
	}
	c := f.columns[i]
	if c.Kind == Number && c.Unit == "" && unit.Base != "" {
		return c.Convert(unit), true
	}
	return c, true
}

// Require is Find for a column that must be there. Its error lists the names tried and the columns found.
func (f *Frame) Require(names ...string) (Column, error) {
	c, ok := f.Find(names...)
	if !ok {
		return c, table.MissingColumn(f.Names(), names...)
	}
	return c, nil
}

// Convert takes the column's numbers to be in unit, and returns them in its base.
func (c Column) Convert(unit table.Unit) Column {
	values := make([]float64, len(c.numbers))
	for row, v := range c.numbers {
		values[row] = unit.Convert(v)
	}
	return Numbers(c.Name, values).WithUnit(unit.Base)
}
