package bind

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"
)

// NumbersByName reads a finite number for each name from a table that may hold more, such as a frame's row. As in a
// frame, true is 1 and false is 0. Errors call the table what.
func NumbersByName(what string, table *lua.LTable, names []string) ([]float64, error) {
	values := make([]float64, len(names))
	for i, name := range names {
		cell := table.RawGetString(name)
		number, ok := cell.(lua.LNumber)
		switch {
		case ok && math.Abs(float64(number)) <= math.MaxFloat64:
			values[i] = float64(number)
		case cell == lua.LTrue:
			values[i] = 1
		case cell != lua.LFalse:
			return nil, fmt.Errorf("%q of %s must be a finite number, got %s", name, what, Describe(cell))
		}
	}
	return values, nil
}
