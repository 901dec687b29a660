// Package luatest tests modules in Lua, without linking all the others.
//
// A test runs in an empty temporary folder, and has these globals:
//
//	test(name, fn)                      runs fn as a subtest
//	expect.equal(got, want, what)       tables are compared by content
//	expect.near(got, want, tolerance)   relative, or absolute below 1; 1e-9 if not given
//	expect.contains(text, part)         text may be any value with a tostring
//	expect.error(part, fn, ...)         fn(...) must fail with part in its message, which is returned
//	expect.warning(part)                such a warning must have been given
//	expect.file(name, text)             writes a file and returns its name
//	expect.read(name)                   returns a file's text
//	testdata                            the full path of the package's testdata folder
package luatest

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/report"
	"patina/lua/bind"
	"patina/lua/vm"
)

//go:embed expect.lua
var expectSource string

// New returns a state with the modules, which is closed when the test ends.
func New(t testing.TB, modules ...*bind.Module) *vm.State {
	t.Helper()
	return newState(t, vm.Config{}, modules)
}

// Run runs Lua source and returns what it printed. An error fails the test.
func Run(t *testing.T, source string, modules ...*bind.Module) string {
	t.Helper()
	return run(t, source, "test", modules)
}

// Files runs each Lua file that matches the pattern as a subtest, in a state of its own.
func Files(t *testing.T, pattern string, modules ...*bind.Module) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			run(t, string(source), path, modules)
		})
	}
}

func newState(t testing.TB, config vm.Config, modules []*bind.Module) *vm.State {
	config.Setup = func(s *vm.State) { bind.Install(s, modules...) }
	s := vm.New(config)
	t.Cleanup(s.Close)
	return s
}

// home is the folder of the package under test, as tests move away from it.
var home, _ = os.Getwd()

func run(t *testing.T, source, name string, modules []*bind.Module) string {
	t.Helper()
	t.Chdir(t.TempDir())
	defer t.Chdir(home)
	var output transcript
	var log report.Log
	s := newState(t, vm.Config{Stdout: &output, Stderr: &output}, modules)
	s.L.SetGlobal("testdata", lua.LString(filepath.Join(home, "testdata")))
	s.L.SetGlobal("test", s.L.NewFunction(subtests(t, s)))
	s.L.SetGlobal("warnings", s.L.NewFunction(func(L *lua.LState) int {
		L.Push(lua.LString(strings.Join(log.Warnings(), "\n")))
		return 1
	}))
	ctx := report.With(t.Context(), &log)
	for _, chunk := range [][2]string{{expectSource, "expect"}, {source, name}} {
		if err := s.Run(ctx, chunk[0], chunk[1]); err != nil {
			t.Fatalf("%s\n%s", vm.Describe(err), output.String())
		}
	}
	return output.String()
}

func subtests(t *testing.T, s *vm.State) lua.LGFunction {
	return func(L *lua.LState) int {
		name, body := L.CheckString(1), L.CheckFunction(2)
		t.Run(name, func(t *testing.T) {
			if err := s.Call(body, 0); err != nil {
				t.Error(vm.Describe(err))
			}
		})
		return 0
	}
}

// transcript collects output, to which the states of a sweep write at once.
type transcript struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (w *transcript) Write(p []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.text.Write(p)
}

func (w *transcript) String() string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.text.String()
}
