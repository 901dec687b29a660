package repl

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"patina/engine/report"
	"patina/lua/bind"
	"patina/lua/console"
	"patina/lua/modules/globals"
	"patina/lua/vm"
	"patina/scripts"
)

var lab = &bind.Module{Name: "lab", Doc: "Experiments.", Functions: []bind.Function{{
	Name: "run", Doc: "Runs one. At length.",
	Options: []bind.Param{{Name: "nodes", Kind: bind.Count, Doc: "How many."}},
	Run:     func(*bind.Call) (any, error) { return nil, nil },
}}}

func newState(t *testing.T, out *strings.Builder) *vm.State {
	s := vm.New(vm.Config{Stdout: out, Stderr: out, Setup: func(s *vm.State) { bind.Install(s, globals.Module, lab) }})
	t.Cleanup(s.Close)
	return s
}

// converse gives all that a session shows for some input.
func converse(t *testing.T, input string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(input), 0o666); err != nil {
		t.Fatal(err)
	}
	in, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	var out strings.Builder
	if err := New(newState(t, &out)).Run(report.With(t.Context(), console.New(&out)), in); err != nil {
		out.WriteString(err.Error())
	}
	return out.String()
}

// TestTranscripts plays each file, in which the lines that start with > are the input.
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no transcripts")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var input, want string
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, ">") {
				input += strings.TrimPrefix(strings.TrimLeft(line, ">"), " ")
			} else {
				want += line
			}
		}
		if got := converse(t, input); strings.TrimSpace(got) != strings.TrimSpace(want) {
			t.Errorf("%s gave:\n%s", path, got)
		}
	}
}

func TestMoreLocalsThanAFunctionMayHave(t *testing.T) {
	var input strings.Builder
	for i := range 500 {
		input.WriteString("local v" + strconv.Itoa(i) + " = " + strconv.Itoa(i) + "\n")
	}
	if got := converse(t, input.String()+"v1 + v499"); got != "500\n" {
		t.Error(got)
	}
}

func TestSavedScriptPrintsTheSame(t *testing.T) {
	t.Chdir(t.TempDir())
	const entries = `local t = { 1, 2 } -- a list
t
#_ + 1 -- a comment
_ * 2, 7
_ + 1;
(print)(_)
return 5
for i = 1, 2 do
  print(i * _)
end
`
	shown, _, _ := strings.Cut(converse(t, "oops(\n)\n"+entries+"%save kept.lua"), "Saved")
	var out strings.Builder
	if err := newState(t, &out).RunFile(t.Context(), "kept.lua"); err != nil || out.Len() == 0 || !strings.HasSuffix(shown, "\n"+out.String()) {
		t.Errorf("the session showed\n%s\nand the script\n%s\n%v", shown, out.String(), err)
	}
	if got := converse(t, "%save kept.lua\n%load kept.lua\nt[2] * 100"); !strings.Contains(got, "kept.lua exists") || !strings.HasSuffix(got, "200\n") {
		t.Error(got)
	}
}

func TestStoredHistoryOpens(t *testing.T) {
	var h history
	if err := h.open("testdata/history-1"); err != nil || !slices.Equal(h.entries, []string{"x = 1", "if x then\n\tprint(x)\n\nend"}) {
		t.Errorf("got %q, %v", h.entries, err)
	}
}

func TestHistoryIsPrivateAndBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "patina", "history")
	var first, second history
	err := first.open(path)
	for i := 0; i <= 2000 && err == nil; i++ {
		err = first.add(strconv.Itoa(i))
	}
	long := strings.Repeat("x", 100_000)
	if err := errors.Join(err, first.add(long), second.open(path)); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	if kept := decodeHistory(string(text)); len(kept) != 1000 || kept[999] != long || !slices.Equal(kept, second.entries) {
		t.Errorf("%d entries were kept", len(kept))
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v, %v", info.Mode(), err)
	}
}

func FuzzHistory(f *testing.F) {
	f.Add("a\n\tb\n", "c")
	f.Fuzz(func(t *testing.T, first, second string) {
		decodeHistory(first)
		entries := []string{"x" + first, "y" + second}
		if got := decodeHistory(historyHeader + encodeHistory(entries...)); !slices.Equal(got, entries) {
			t.Errorf("%q came back as %q", entries, got)
		}
	})
}

// FuzzEntry holds that whatever is accepted as an entry still compiles once it is wrapped.
func FuzzEntry(f *testing.F) {
	for _, seed := range []string{"a, 1; -- c", "local a, b = a", "return a", ";", "local function a() end", "1 +* 2", "--[[ ]]",
		"local a (print)() local b = 1 ::x:: local c = -a .. function() local d end for e = 1, 2 do end",
	} {
		f.Add(seed)
	}
	for _, script := range append(scripts.Studies(), scripts.Examples()...) {
		f.Add(script.Source)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cleanInput(text)
		if e, err := parseEntry(text, "entry"); err == nil {
			if _, err := vm.Compile(scope{"a": {}}.wrap(e), "entry"); err != nil {
				t.Errorf("%q: %v", text, err)
			}
		}
	})
}
