package vm

import (
	"maps"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/stdlib"
)

type modules struct {
	loaded   *lua.LTable // package.loaded
	preload  *lua.LTable // package.preload
	lazy     map[string]bool
	required []Module
	cleanups []func()
}

// Module is a module that require loaded from a file.
type Module struct {
	Name, Path string
	Source     string // as it was when it was loaded
}

// Preload makes what loader returns available to require and, unless the name
// has a dot, as a global that is loaded on first use. It replaces any earlier
// loader of that name.
func (s *State) Preload(name string, loader lua.LGFunction) {
	s.modules.preload.RawSetString(name, s.L.NewFunction(loader))
	if !strings.Contains(name, ".") {
		s.modules.lazy[name] = true
	}
}

// Preloaded returns the names of the globals that load on first use, sorted.
func (s *State) Preloaded() []string { return slices.Sorted(maps.Keys(s.modules.lazy)) }

// Required returns the modules loaded from files so far, in the order of loading.
func (s *State) Required() []Module { return slices.Clone(s.modules.required) }

// Loaded returns package.loaded: the standard libraries ("_G", "string", ...) and
// every module loaded so far, by name.
func (s *State) Loaded() *lua.LTable { return s.modules.loaded }

// Require does what Lua's require does.
func (s *State) Require(name string) (lua.LValue, error) {
	if err := s.Call(s.L.G.Global.RawGetString("require"), 1, lua.LString(name)); err != nil {
		return nil, err
	}
	defer s.L.Pop(1)
	return s.L.Get(-1), nil
}

func (s *State) openLibraries() {
	L := s.L
	L.OpenLibs()
	s.modules.loaded = L.GetField(L.GetGlobal("package"), "loaded").(*lua.LTable)
	s.modules.preload = L.GetField(L.GetGlobal("package"), "preload").(*lua.LTable)
	s.modules.lazy = map[string]bool{}
	L.Register("print", func(L *lua.LState) int {
		parts := make([]string, L.GetTop())
		for i := range parts {
			parts[i] = ToString(L, L.Get(i+1))
		}
		_, _ = s.Stdout().Write([]byte(strings.Join(parts, "\t") + "\n"))
		return 0
	})
	meta := L.NewTable()
	meta.RawSetString("__index", L.NewFunction(func(L *lua.LState) int {
		name, ok := L.Get(2).(lua.LString)
		if !ok || !s.modules.lazy[string(name)] {
			return 0
		}
		module, err := s.Require(string(name))
		if err != nil {
			Raise(L, err)
		}
		L.G.Global.RawSet(name, module)
		L.Push(module)
		return 1
	}))
	L.G.Global.Metatable = meta
	for _, name := range stdlib.Names() {
		s.Preload(name, func(L *lua.LState) int {
			source, path, _ := stdlib.Source(name)
			chunk, err := s.Load(source, path)
			if err != nil {
				Raise(L, err)
			}
			L.Push(chunk)
			L.Call(0, 1)
			return 1
		})
	}
}

// ToString does what Lua's tostring does. It may raise an error.
func ToString(L *lua.LState, value lua.LValue) string { return L.ToStringMeta(value).String() }
