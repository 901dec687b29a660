package cli

import (
	"errors"
	"strings"
	"testing"

	"patina/lua/bind"
	"patina/lua/luatest"
	"patina/lua/modules/patina"
	"patina/lua/vm"
)

func TestInLua(t *testing.T) { luatest.Files(t, "testdata/*.lua", Module, patina.Module) }

const script = `cli.parse({ about = "Tries things.", flags = {
	{ name = "log", type = "file", positional = true, required = true, help = "the job log" },
	{ name = "jobs", type = "count", default = 100, help = "how many" },
	{ name = "rule", choices = { "min", "parallel" } },
	{ name = "loads", type = "share", default = { 0.5, 1 } },
	{ name = "limit", type = "duration" },
	{ name = "idle_wear", default = true },
} })`

// parse runs the script, and gives what it showed and its exit status, or -1 if it went on.
func parse(t *testing.T, line string) (shown string, status int) {
	var output strings.Builder
	s := vm.New(vm.Config{Stdout: &output, Stderr: &output, Setup: func(s *vm.State) { bind.Install(s, Module, patina.Module) }})
	s.SetArguments("dir/try.lua", strings.Fields(line))
	var exit *vm.Exit
	if err := s.Run(t.Context(), script, "try.lua"); errors.As(err, &exit) {
		return output.String(), exit.Status
	} else if err != nil {
		t.Fatal(vm.Describe(err))
	}
	return output.String(), -1
}

func TestHelp(t *testing.T) {
	want := `Tries things.

Usage: dir/try.lua [flags] LOG

  LOG            the job log (required)
  --jobs N       how many (default 100)
  --rule TEXT    (one of min, parallel)
  --loads X,...  (default 0.5,1)
  --limit TIME
  --idle-wear    (on unless --no-idle-wear)
  --out DIR      folder for the results (default patina-try)
  --help         show this page
`
	if shown, status := parse(t, "--help"); status != 0 || shown != want {
		t.Errorf("status %d after\n%s", status, shown)
	}
}

func TestWrongCalls(t *testing.T) {
	for line, want := range map[string]string{
		"":                  "LOG is required",
		"a b":               `unexpected argument "b"`,
		"--job 3":           `unknown flag "--job" (did you mean "--jobs"?)`,
		"--jobs":            "--jobs needs a whole number above 0",
		"--jobs --rule min": "--jobs needs a whole number above 0",
		"--jobs 1.5":        `above 0, not "1.5"`,
		"--jobs -1":         `not "-1"`,
		"--jobs=inf":        `not "inf"`,
		"--loads 0.5,nan":   `--loads needs a share from 0 to 1, not "nan"`,
		"--rule paralel":    `--rule cannot be "paralel" (did you mean "parallel"?)`,
		"--limit soon":      "--limit needs a duration",
		"--idle-wear=maybe": "true or false",
		"--out=":            "--out needs a file name",
	} {
		if shown, status := parse(t, line); status != 2 || !strings.Contains(shown, want) {
			t.Errorf("%q gives status %d after %q", line, status, shown)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add("log --jobs=3 --no-idle-wear --loads 1,0 --limit 2h -- -x")
	f.Fuzz(func(t *testing.T, line string) {
		if shown, status := parse(t, line); (status == -1) != (shown == "") {
			t.Errorf("status %d after %q", status, shown)
		}
	})
}
