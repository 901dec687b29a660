package workload

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/frame"
	"patina/engine/units"
	"patina/engine/workload"
	"patina/lua/bind"
)

// rowGatherer turns rows into columns, in the order in which their names first come.
type rowGatherer struct {
	rows  int
	names []string
	cells map[string][]any
}

func columnsOf(rows any) ([]frame.Column, error) {
	list, ok := rows.(*lua.LTable)
	if !ok {
		return rows.(*frame.Frame).Columns(), nil
	}
	g := rowGatherer{rows: list.Len(), cells: map[string][]any{}}
	for key, _ := list.Next(lua.LNil); key != lua.LNil; key, _ = list.Next(key) {
		if n, ok := key.(lua.LNumber); !ok || n < 1 || int(n) > g.rows {
			return nil, fmt.Errorf("want a list of jobs, as in { { submit = 0, size = 1, runtime = 60 } }, but it has the key %s", bind.Describe(key))
		}
	}
	if g.rows == 0 {
		g.names = []string{workload.SubmitColumn, workload.SizeColumn, workload.RuntimeColumn}
	}
	for i := range g.rows {
		if err := g.addRow(i, list.RawGetInt(i+1)); err != nil {
			return nil, fmt.Errorf("job %d: %w", i+1, err)
		}
	}
	columns := make([]frame.Column, len(g.names))
	for i, name := range g.names {
		var err error
		if columns[i], err = frame.Values(name, g.cells[name]); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (g *rowGatherer) addRow(i int, row lua.LValue) error {
	if handle, ok := row.(*lua.LUserData); ok {
		if j, ok := handle.Value.(job); ok {
			for _, pair := range j.fields() {
				if pair.Name != workload.LimitColumn || j.of.HasLimit(j.row) {
					g.set(i, pair.Name, pair.Value)
				}
			}
			return nil
		}
	}
	fields, ok := row.(*lua.LTable)
	if !ok {
		return fmt.Errorf("want a table of named fields, got %s", bind.Describe(row))
	}
	for key, value := fields.Next(lua.LNil); key != lua.LNil; key, value = fields.Next(key) {
		name, ok := key.(lua.LString)
		if !ok || name == "" {
			return fmt.Errorf("%s has no name: write { submit = 0, size = 1, runtime = 60 }", bind.Describe(value))
		}
		cell, err := cellOf(string(name), value)
		if err != nil {
			return err
		}
		g.set(i, string(name), cell)
	}
	return nil
}

func (g *rowGatherer) set(i int, name string, cell any) {
	if g.cells[name] == nil {
		g.names, g.cells[name] = append(g.names, name), make([]any, g.rows)
	}
	g.cells[name][i] = cell
}

// cellOf converts a value for the field of that name. Ids become text, and times may be written as durations.
func cellOf(name string, value lua.LValue) (any, error) {
	isTime := name == workload.SubmitColumn || name == workload.RuntimeColumn || name == workload.LimitColumn || name == workload.StartColumn
	switch value := value.(type) {
	case *lua.LNilType:
		return nil, nil //nolint:nilnil // a missing cell
	case lua.LNumber:
		if name == workload.IDColumn {
			return frame.FormatNumber(float64(value)), nil
		}
		if name == workload.LimitColumn && math.IsNaN(float64(value)) {
			return nil, fmt.Errorf("%s is NaN", name)
		}
		return float64(value), nil
	case lua.LString:
		if !isTime {
			return string(value), nil
		}
		seconds, err := units.Seconds(string(value))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return seconds, nil
	case lua.LBool:
		return bool(value), nil
	}
	return nil, fmt.Errorf("%s must be a number, text or boolean, got %s", name, bind.Describe(value))
}
