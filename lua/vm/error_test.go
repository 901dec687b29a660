package vm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"
)

func TestMessages(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{`local total = 1; return totl + 1`, `test:1: attempt to perform arithmetic on global 'totl' (a nil value) (did you mean "total"?)`},
		{`local o = { jobs = { size = 1 } }; return "" .. o.jobs.sise`, `field 'sise' (a nil value) (did you mean "size"?)`},
		{`local s = "x"; s:uper()`, `attempt to call method 'uper' (a nil value) (did you mean "upper"?)`},
		{`local job = { limit = 1 }; return job.limt < 2`, `attempt to compare nil with number: field 'limt' is nil (did you mean "limit"?)`},
		{`require("clli")`, `module 'clli' not found (did you mean "cli"?)`},
		{`error(setmetatable({}, { __tostring = function() return "told" end }))`, "told"},
		{`error({})`, "(error object is a table value)"},
		{"\ncli.parse(1)", "test:2: cli.parse: expected a table"},
		{`local function f() return host(f) + 1 end; f()`, "stack overflow"},
		{`table.sort({ 1, 1, 1, 1, 1 }, function(a, b) return a <= b end)`, "invalid order function"},
		{`crash()`, "test:1: internal error, please report it: runtime error"},
		{`goto nowhere`, "no visible label 'nowhere'"},
		{`goto on; local x; ::on:: print(x)`, "jumps into the scope of local 'x'"},
		{`::twice:: ::twice::`, "already defined"},
		{"x = 'open\nprint(x)", "test:1: unfinished string"},
		{"if x then\n\n", "test:1: syntax error near '<eof>'"},

		// Just past each limit.
		{`local function f(n) return n == 0 or not f(n - 1) end; f(20000)`, "stack overflow"},
		{`local function f(n) return n == 0 or assert(pcall(f, n - 1)) end; f(200)`, "stack overflow"},
		{`unpack({}, 1, 1000001)`, "too many results"},
		{`("x"):rep(2 ^ 30 + 1)`, "at most 1 GiB"},
		{"local x" + strings.Repeat(", x", 250), "more than 250 locals"},
		{"return 1" + strings.Repeat(" + 1", 50_000), "nested more than 50000 levels"},
		{"while x do " + strings.Repeat("f() ", 1<<16) + "end", "longer than 131071 instructions"},
	} {
		_, err := printed(t.Context(), c.source, func(s *State) {
			withHost(s)
			s.L.Register("crash", func(L *lua.LState) int { return []int{}[L.GetTop()] })
		})
		if !errors.As(err, new(*Error)) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s\nfails with %.200v\n      want %s", c.source, err, c.want)
		}
	}
}

func TestWithinTheLimits(t *testing.T) {
	expectOutput(t, `
		local function deep(n) return n == 0 or not deep(n - 1) end
		local function nest(n) return n == 0 or assert(pcall(nest, n - 1)) end
		print(deep(19990), (nest(199)), select("#", unpack({}, 1, 200000)))`, "true\ttrue\t200000", nil)
}

func TestATracebackReachesThroughGo(t *testing.T) {
	_, err := printed(t.Context(), "local function policy()\n  error('no')\nend\nhost(function()\n  policy()\nend)", withHost)
	want := `test:2: host: no
    error('no')
          ^
stack traceback:
	test:2: in function 'policy'
	test:5: in function <test:4>
	test:4: in main chunk`
	var failure *Error
	if !errors.As(err, &failure) || failure.Position != (Position{"test", 2}) || Describe(err) != want {
		t.Errorf("got\n%s", Describe(err))
	}
	expectOutput(t, "local function f()\n  error('no')\nend\nprint(select(2, xpcall(f, debug.traceback)))",
		"test:2: no\nstack traceback:\n\ttest:2: in function <test:1>\n\ttest:4: in main chunk", nil)
}

func TestATracebackLeavesACoroutine(t *testing.T) {
	const calls = "\nlocal function steps()\n  fail()\nend\ncoroutine.wrap(function()\n  coroutine.wrap(steps)()\nend)()"
	for fault, want := range map[string]string{
		`error("no")`:                      "test:1: no",
		`local x = {} + 1`:                 "test:1: attempt to perform arithmetic on a table value",
		`host(function() error("no") end)`: "test:1: host: no",
		`error({})`:                        "(error object is a table value)",
	} {
		_, err := printed(t.Context(), "local function fail() "+fault+" end"+calls, withHost)
		const traceback = "\ttest:1: in function 'fail'\n\ttest:3: in function <test:2>\n\ttest:6: in function <test:5>\n\ttest:5: in main chunk"
		if err == nil || err.Error() != want || !strings.HasSuffix(Describe(err), traceback) {
			t.Errorf("%s gives\n%s", fault, Describe(err))
		}
	}
	expectOutput(t, "local c = coroutine.create(function()\n  return {} + 1\nend)\ncoroutine.resume(c)\nprint(debug.traceback(c))",
		"stack traceback:\n\ttest:2: in function <test:1>", nil)
}

func TestUnfinishedInputIsToldFromWrongInput(t *testing.T) {
	for source, incomplete := range map[string]bool{
		"if x then": true, "x = {1,": true, "x = [[a": true, "--[[": true, "return 1 +": true,
		"x = = 1": false, "x = 'a": false, "end": false, "break": false,
	} {
		var failure *Error
		if _, err := Compile(source, "test"); !errors.As(err, &failure) || failure.Incomplete != incomplete {
			t.Errorf("%q gives %#v", source, err)
		}
	}
}

// The libraries that touch neither files nor the process get every pair and triple of odd arguments.
func TestNoArgumentUpsetsTheStandardLibrary(t *testing.T) {
	expectOutput(t, `
		local odd, calls = { nil, false, -1, 0 / 0, 1 / 0, -2 ^ 63, "%", "ab", { 1, 2 }, function() end }, 0
		local skipped = { dofile = true, loadfile = true, print = true, require = true, module = true, collectgarbage = true, setfenv = true }
		local libraries = { _G, string, table, math, coroutine, { debug.getinfo, debug.traceback, os.date, os.time } }
		for _, library in ipairs(libraries) do
			for name, f in pairs(library) do
				for i = 0, type(f) == "function" and not skipped[name] and 299 or -1 do
					local a, b, c = odd[i % 10 + 1], odd[math.floor(i / 10) % 10 + 1], odd[math.floor(i / 100) * 2 + 1]
					local ok, problem = pcall(f, a, b, c)
					if not ok and tostring(problem):find("internal error") then print(name, a, b, c, problem) end
					calls = calls + 1
				end
			end
		end
		print(calls > 20000)`, "true", nil)
}

// confined has no way to reach files, processes or much memory.
func confined(s *State) {
	for _, name := range []string{"io", "os", "require", "dofile", "loadfile", "package", "module", "debug", "cli"} {
		s.L.G.Global.RawSetString(name, lua.LFalse)
	}
	s.library("string").RawSetString("rep", lua.LNil)
}

func runBriefly(t *testing.T, source string) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := printed(ctx, source, confined); err != nil && strings.Contains(err.Error(), "please report it: ") {
		t.Fatal(err)
	}
}

func FuzzChunk(f *testing.F) {
	f.Add("local a, b = ...; a, b = b, a; for i, v in ipairs({ a, b, x = 1 }) do print(#{} .. i or v) end")
	f.Add("local function f(...) repeat local x = ... goto e ::e:: until function() return x end return f end f()()")
	f.Add("local t = {} function t:m(a) return -a, not a, a < 1 end t[1], t.x = t:m(1) while t[1] do t[1] = nil break end")
	f.Add("print(coroutine.wrap(function(...) return pcall(select, coroutine.yield(...)) end)(1, nil))")
	f.Fuzz(runBriefly)
}

func FuzzTextFunctions(f *testing.F) {
	f.Add("a(b)c 1e5", "(%b())%f[%w]()[^%s-]-%1?$")
	f.Add("0x1p4", "%-+5.2f %#x %q %5c %i%%")
	f.Fuzz(func(t *testing.T, text, template string) {
		runBriefly(t, fmt.Sprintf(`local s, p = %s, %s
			local function try(...) local ok, problem = pcall(...); assert(ok or not problem:find("^[^']*internal error"), problem) end
			try(tonumber, s) try(string.find, s, p) try(string.gsub, s, p, s) try(string.format, p, 1.5, 2, s, 3, 4)`,
			quote(text), quote(template)))
	})
}
