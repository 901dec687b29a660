package task

import (
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/replica/protocol"
	"patina/lua/ship"
	"patina/lua/vm"
)

// encoded returns the value of a Lua expression as a client would send it.
func encoded(t testing.TB, expression string) []byte {
	t.Helper()
	s := vm.New(vm.Config{})
	defer s.Close()
	if err := s.Run(t.Context(), "value = "+expression, "test"); err != nil {
		t.Fatal(err)
	}
	data, err := ship.Encode(s.L, "value", s.L.GetGlobal("value"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func defaultRules(t testing.TB) *rules {
	loaded, err := newRules(vm.Config{}, &protocol.Spec{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(loaded.Close)
	return loaded.(*rules)
}

func TestResultsAgreeByContent(t *testing.T) {
	rules := defaultRules(t)
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`{ a = 1, b = { 0/0 } }`, `{ b = { 0/0 }, a = 1 }`, true},
		{`{ a = 1 }`, `{ a = 1, b = 2 }`, false},
		{`{ a = 1, b = 2 }`, `{ a = 1, c = 2 }`, false},
		{`{ { 1 } }`, `{ 1 }`, false},
		{`1`, `"1"`, false},
		{`nil`, `false`, false},
		{`print`, `print`, false}, // code is no result
	} {
		if same, err := rules.Same(encoded(t, c.a), encoded(t, c.b)); same != c.same || err != nil {
			t.Errorf("%s and %s: got %v, %v", c.a, c.b, same, err)
		}
	}
}

func TestALieDiffersFromTheTruthAndFromOtherLies(t *testing.T) {
	rules := defaultRules(t)
	for _, value := range []string{`0`, `1e300`, `1/0`, `0/0`, `""`, `nil`, `{}`, `{ 1, x = { "a", true } }`} {
		truth := encoded(t, value)
		first, _ := falsify(rules.same.state.L, truth)
		second, _ := falsify(rules.same.state.L, truth)
		isTrue, _ := rules.Same(first, truth)
		if repeated, _ := rules.Same(first, second); isTrue || repeated || first == nil {
			t.Errorf("%s: the lie is true: %v; it is repeated: %v", value, isTrue, repeated)
		}
	}
}

func TestNoTaskSeesWhatAnotherLeftBehind(t *testing.T) {
	executor := Language(nil).NewExecutor(false)
	for job := range int64(3 * jobsKept) {
		work := protocol.Work{Service: FunctionService, Code: encoded(t, `function(x)
			local before = tostring(rawget(_G, "left")) .. tostring(string.left)
			rawset(_G, "left", x); string.left = x
			return before
		end`)}
		for task := range 2 {
			result, err := executor.Run(t.Context(), &work, protocol.TaskID{Job: job % 5, Task: task}, encoded(t, `1`))
			if value, _ := ship.DecodeData(vm.New(vm.Config{}).L, result); err != nil || value != lua.LString("nilnil") {
				t.Fatalf("job %d: got %v, %v", job, value, err)
			}
		}
	}
}

func TestDamagedWorkIsTheTasksError(t *testing.T) {
	executor := Language(nil).NewExecutor(false)
	for want, work := range map[string]protocol.Work{
		"damaged":         {Service: FunctionService, Code: []byte{1, 2}},
		"no function":     {Service: FunctionService},
		"unknown service": {Service: "juggle"},
	} {
		if _, err := executor.Run(t.Context(), &work, protocol.TaskID{}, encoded(t, `1`)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func BenchmarkEmptyFunction(b *testing.B) {
	executor, input := Language(nil).NewExecutor(false), encoded(b, `1`)
	work := protocol.Work{Service: FunctionService, Code: encoded(b, `function() end`)}
	for b.Loop() {
		if _, err := executor.Run(b.Context(), &work, protocol.TaskID{}, input); err != nil {
			b.Fatal(err)
		}
	}
}

// FuzzResults hands the manager's judge whatever a worker may answer.
func FuzzResults(f *testing.F) {
	f.Add(encoded(f, `{ a = 1, b = { 0/0, "x" } }`), encoded(f, `{ b = { 0/0, "x" }, a = 1 }`))
	rules := defaultRules(f)
	f.Fuzz(func(t *testing.T, a, b []byte) {
		same, _ := rules.Same(a, b)
		if reversed, _ := rules.Same(b, a); same != reversed {
			t.Errorf("the verdict depends on the order: %v, then %v", same, reversed)
		}
		_, _ = falsify(rules.same.state.L, a)
	})
}
