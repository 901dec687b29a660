package globals_test

import (
	"strings"
	"testing"

	"patina/lua/luatest"
	"patina/lua/modules/globals"
)

func TestInspect(t *testing.T) { luatest.Files(t, "testdata/*.lua", globals.Module) }

func TestHelp(t *testing.T) {
	for code, want := range map[string]string{
		`help()`:               "Modules\n  globals  The functions",
		`help(inspect)`:        "inspect(value?, options?) -> string",
		`help "inspect"`:       "depth  whole number from 0 to 1000; default 20\n",
		`help "inspect.width"`: "is broken into lines",
		`help "NESTED deeper"`: "inspect.depth  Tables nested deeper",
		`help({ 1, 2 })`:       "A Lua table: { 1, 2 }",
		"--- Doubles.\nlocal function twice(x) end help(twice)": "function(x), defined at test:2\n--- Doubles.",
		`print(pcall(help, "inspcet"))`:                         `did you mean "inspect"`,
	} {
		if got := luatest.Run(t, code, globals.Module); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", code, want, got)
		}
	}
}
