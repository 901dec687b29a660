package patina

import (
	"patina/lua/bind"
	"patina/lua/ship"
)

const savingExample = `patina.save("trial.patina", { note = "first try", waits = { 12, 40 } })
print(patina.load("trial.patina").waits[2])`

var save = bind.Function{
	Name: "save",
	Doc: "Writes a value to a file, for patina.load to read. It may hold numbers, text, booleans, tables, workloads, " +
		"machines, models, frames and results, but no functions. A name that ends in .gz, .zst or .xz is compressed.",
	Example: savingExample,
	Params: []bind.Param{
		{Name: "path", Kind: bind.Path, Doc: "The file, which is replaced whole or not at all."},
		{Name: "value", Kind: bind.Any, Doc: "What to keep."},
	},
	Run: func(c *bind.Call) (any, error) {
		return nil, ship.Save(c.Context(), c.L, c.String("path"), c.Raw("value"))
	},
}

var load = bind.Function{
	Name:    "load",
	Doc:     "Reads the value that patina.save wrote. It runs no code.",
	Example: savingExample,
	Params:  []bind.Param{{Name: "path", Kind: bind.Path, Doc: "The file."}},
	Returns: bind.Any,
	Run:     func(c *bind.Call) (any, error) { return ship.Load(c.Context(), c.L, c.String("path")) },
}
