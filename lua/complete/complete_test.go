package complete_test

import (
	"os"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/bind"
	"patina/lua/complete"
	"patina/lua/luatest"
	"patina/lua/manual"
)

type sheet struct{}

func (*sheet) Names() []string { return []string{"wait", "width", "two words"} }

func neverCalled(*bind.Call) (any, error) { panic("completion called a function") }

var lab = &bind.Module{
	Name: "lab",
	Functions: []bind.Function{
		{Name: "read", Params: []bind.Param{{Name: "path", Kind: bind.Path}}, Returns: bind.Of[*sheet](), Run: neverCalled},
		{
			Name:   "run",
			Params: []bind.Param{{Name: "data", Kind: bind.Of[*sheet](), Optional: true}},
			Options: []bind.Param{
				{Name: "scheduler", Kind: bind.Either(bind.OneOf("easy", "easy-nodes", "fcfs"), bind.Func.Typed("fun(n: number, s: lab.Sheet)"))},
				{Name: "seed", Kind: bind.Count},
				{Name: "by", Kind: bind.String},
				{Name: "groups", Kind: bind.ListOf(bind.Record(bind.Param{Name: "idle", Kind: bind.Bool}))},
			},
			Run: neverCalled,
		},
	},
	Classes: []bind.AnyClass{&bind.Class[*sheet]{
		Name:   "lab.Sheet",
		Fields: []bind.Field[*sheet]{{Name: "first", Kind: bind.Of[*sheet](), Get: func(s *sheet) any { return s }}},
		Methods: []bind.Method[*sheet]{
			{Name: "sort", Params: []bind.Param{{Name: "by", Kind: bind.String, Variadic: true}}, Returns: bind.Of[*sheet]()},
			{Name: "where", Params: []bind.Param{{Name: "equal", Kind: bind.MapOf(bind.Any)}}},
		},
	}},
}

func newCompleter(t testing.TB) *complete.Completer {
	s := luatest.New(t, lab)
	const globals = `config = { deep = { list = { { leaf = 1 } } }, ["odd key"] = 1 }
		child = setmetatable({ own = 1 }, { __index = { greet = print } }); text = "x"`
	if err := s.Run(t.Context(), globals, "globals"); err != nil {
		t.Fatal(err)
	}
	locals := map[string]lua.LValue{"data": bind.MustLua(s.L, &sheet{})}
	return &complete.Completer{State: s, Manual: manual.New(bind.Installed(s)), Locals: func() map[string]lua.LValue { return locals }}
}

func TestComplete(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("logs/kth", 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"logs/a.swf", "logs/.hidden"} {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	c := newCompleter(t)
	for source, want := range map[string]string{ // | marks where the replacement starts
		`x = |la`:                      `lab`,
		`|dat`:                         `data`,
		`|whi`:                         `while`,
		`lab.|r`:                       `read,run`,
		`?lab.|ru`:                     `run`,
		`config.|`:                     `deep`,
		`config.deep.list[1].|`:        `leaf`,
		`config["|od`:                  `odd key"`,
		`child:|`:                      `greet`,
		`text:|up`:                     `upper`,
		`data.first:|`:                 `sort,where`,
		`lab.read("x").first.|`:        `first`,
		`nothing.here.|`:               ``,
		`lab.run{ |s`:                  `scheduler = ,seed = `,
		"lab.run({ seed = f(1),\n|s":   `scheduler = `,
		`lab.run{ scheduler = |`:       `"easy","easy-nodes","fcfs"`,
		`lab.run{ scheduler = '|f`:     `fcfs'`,
		`lab.run{ seed = |dat`:         `data`,
		`lab.run{ groups = { {}, { |`:  `idle = `,
		`lab.run{ groups = {{ idle =|`: `false,true`,
		`lab.run(data, { by = "|w`:     `wait,width`,
		`data:sort("wait", "-|wi`:      `width"`,
		`data:sort"wait":sort("|t`:     `two words"`,
		`data:where{ |wa`:              `wait = `,
		`lab.read("|l`:                 `logs/`,
		`dofile "logs/|`:               `a.swf,kth/`,
		`help "|lab.ru`:                `lab.run"`,

		`lab.run{ scheduler = function(n, s) if n then s:|so`:     `sort`,
		`lab.run{ scheduler = function() return 1, 2 end, |gro`:   `groups = `,
		`lab.run{ scheduler = function() return 1, |schedule`:     ``,
		`for _, row in ipairs(config.deep.list) do print(data:|w`: `where`,
	} {
		wantStart := strings.Index(source, "|")
		start, words := c.Complete(strings.Replace(source, "|", "", 1))
		if got := strings.Join(words, ","); got != want || start != wantStart {
			t.Errorf("%s: got %q from %d, want %q", source, got, start, want)
		}
	}
}

func FuzzComplete(f *testing.F) {
	f.Add(`lab.run(data:sort"a"[1], { scheduler = function(a, s) s.first:where{ x = "`)
	f.Add(`)]}.:"x".`)
	c := newCompleter(f)
	f.Fuzz(func(t *testing.T, source string) {
		if start, _ := c.Complete(source); start < 0 || start > len(source) {
			t.Fatalf("start %d", start)
		}
		c.Peek(source)
	})
}
