// Package globals declares help and inspect, the functions that need no module's name.
package globals

import (
	"io"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/bind"
	"patina/lua/inspect"
	"patina/lua/manual"
)

// Module holds the global functions.
var Module = &bind.Module{
	Name:   "globals",
	Doc:    "The functions `help` and `inspect`, which are globals themselves.",
	Global: true,
	Functions: []bind.Function{
		{
			Name: "help",
			Doc: "Describes a function, a module or any other value. Given text, it shows the topic or the page of " +
				"the manual with that name, and otherwise searches both. Given nothing, it lists the modules.",
			Example: "help(inspect)\nhelp \"inspect.depth\"\nhelp \"cycle\"",
			Params:  []bind.Param{{Name: "topic", Kind: bind.Any, Optional: true, Doc: "A value, a name or words to look for."}},
			Run:     help,
		},
		{
			Name: "inspect",
			Doc: "Writes any value as readable text. A table shows its list first and then its keys in order; " +
				"one that contains itself shows `<cycle>`. Plain data comes out as Lua that would make it again.",
			Example: `print(inspect({ 1, 2, name = "mira", racks = { 48 } }))`,
			Params:  []bind.Param{{Name: "value", Kind: bind.Any, Optional: true, Doc: "What to show."}},
			Options: []bind.Param{
				{
					Name: "depth", Kind: bind.Whole("a whole number from 0 to 1000", 0, inspect.MaxDepth), Default: 20,
					Doc: "Tables nested deeper show as `{...}`.",
				},
				{Name: "items", Kind: bind.Count, Doc: "The most entries shown of each table. All, if left out."},
				{Name: "width", Kind: bind.Count, Default: 100, Doc: "A table wider than this many columns is broken into lines."},
			},
			Returns: bind.String,
			Run: func(c *bind.Call) (any, error) {
				options := inspect.Options{Depth: c.Int("depth"), Items: c.Int("items"), Width: c.Int("width")}
				return inspect.Format(c.State(), c.Raw("value"), options)
			},
		},
	},
}

func help(c *bind.Call) (any, error) {
	topic := c.Raw("topic")
	if topic == lua.LNil {
		topic = lua.LString("")
	}
	out := c.State().Stdout()
	text, err := manual.New(bind.Installed(c.State())).HelpOn(c.State(), topic, inspect.ScreenOf(out))
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return nil, err
}
