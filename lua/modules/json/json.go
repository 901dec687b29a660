// Package json is the Lua module that converts between JSON text and Lua values.
package json

import (
	lua "github.com/yuin/gopher-lua"

	"patina/lua/bind"
)

const maxNesting = 1000

// markField is where a metatable says that its empty table is an object, or null.
// Being plain data, the mark survives saving and sweeps.
const (
	markField  = "__json"
	markObject = lua.LString("object")
	markNull   = lua.LString("null")
)

func marked(L *lua.LState, mark lua.LString) *lua.LTable {
	table, metatable := L.CreateTable(0, 0), L.CreateTable(0, 1)
	metatable.RawSetString(markField, mark)
	table.Metatable = metatable
	return table
}

// Module declares the module.
var Module = &bind.Module{
	Name: "json",
	Doc:  "Converts between JSON text and Lua values.",
	Members: []bind.Member{{
		Name: "null", Kind: bind.Table, Doc: "Stands for null where nil cannot.",
		Example: `print(json.encode({ owner = json.null }))`,
		Value:   func(c *bind.Call) (any, error) { return marked(c.L, markNull), nil },
	}},
	Functions: []bind.Function{
		{
			Name:    "decode",
			Doc:     "Reads JSON text. Arrays become lists, and objects tables whose keys keep their order.",
			Example: `print(json.decode('{"nodes": [4, 8]}').nodes[2])`,
			Params:  []bind.Param{{Name: "text", Kind: bind.String, Doc: "One JSON value."}},
			Options: []bind.Param{{Name: "null", Kind: bind.Any, Doc: "What null becomes, such as json.null; nil if left out."}},
			Returns: bind.Any,
			Run:     func(c *bind.Call) (any, error) { return decode(c.L, c.String("text"), c.Raw("null")) },
		},
		{
			Name: "encode",
			Doc: "Writes a value as JSON text. A table is an array if its keys are 1, 2, 3 and so on, or if it is empty, " +
				"and else an object with sorted keys. Numbers keep all their digits.",
			Example: `print(json.encode({ nodes = { 4, 8 }, name = "mira" }, { indent = 2 }))`,
			Params:  []bind.Param{{Name: "value", Kind: bind.Any, Optional: true, Doc: "Tables, strings, finite numbers and booleans."}},
			Options: []bind.Param{{
				Name: "indent", Kind: bind.Whole("a whole number from 0 to 16", 0, 16), Default: 0,
				Doc: "Spaces for each level; 0 puts everything on one line.",
			}},
			Returns: bind.String,
			Run:     func(c *bind.Call) (any, error) { return encode(c.L, c.Raw("value"), c.Int("indent")) },
		},
	},
}
