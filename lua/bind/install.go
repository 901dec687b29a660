package bind

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/suggest"
	"patina/lua/vm"
	"patina/stdlib"
)

// bindingKey is where Lua's registry holds the binding.
const bindingKey = "patina.bind"

// binding is what this package keeps for one Lua state.
type binding struct {
	state   *vm.State
	modules []*Module
	byType  map[reflect.Type]*lua.LTable
	byClass map[*ClassInfo]*lua.LTable
	names   map[lua.LValue]string
	values  map[string]lua.LValue
	spare   []*Call
}

// Install offers the modules to a state, each to be built on first use. It suits vm.Config's Setup.
func Install(s *vm.State, modules ...*Module) {
	Register(modules...)
	b := bindingOf(s.L)
	b.modules = append(b.modules, modules...)
	for _, module := range modules {
		if module.Global {
			b.addFunctions(s.L.G.Global, module, "")
			continue
		}
		s.Preload(module.Name, func(L *lua.LState) int {
			defer b.catch(L, module.Name)
			table, err := b.load(L, module)
			return b.give(L, module.Name, table, err)
		})
	}
}

// Installed lists the modules that a state was given.
func Installed(s *vm.State) []*Module { return bindingOf(s.L).modules }

func bindingOf(L *lua.LState) *binding {
	if held, ok := L.G.Registry.RawGetString(bindingKey).(*lua.LUserData); ok {
		if b, ok := held.Value.(*binding); ok {
			return b
		}
	}
	b := &binding{
		state:  vm.Of(L),
		byType: map[reflect.Type]*lua.LTable{}, byClass: map[*ClassInfo]*lua.LTable{},
		names: map[lua.LValue]string{}, values: map[string]lua.LValue{},
	}
	b.named(sealName, refuseAbsentKey)
	L.G.Registry.RawSetString(bindingKey, &lua.LUserData{Value: b, Metatable: lua.LNil})
	return b
}

func (b *binding) load(L *lua.LState, module *Module) (*lua.LTable, error) {
	table, err := b.baseTable(module)
	if err != nil {
		return nil, err
	}
	b.addFunctions(table, module, module.Name+".")
	for _, member := range module.Members {
		if member.Value == nil {
			continue
		}
		value, err := member.Value(&Call{L: L, binding: b})
		if err != nil {
			return nil, err
		}
		v, err := b.toLua(value)
		if err != nil {
			return nil, err
		}
		table.RawSetString(member.Name, v)
	}
	if table.Metatable == lua.LNil {
		Seal(L, table, module.Name)
	}
	b.remember(module.Name, table)
	return table, nil
}

func (b *binding) baseTable(module *Module) (*lua.LTable, error) {
	if !module.InLua {
		return b.state.L.CreateTable(0, len(module.Functions)+len(module.Members)), nil
	}
	source, chunkName, _ := stdlib.Source(module.Name)
	chunk, err := b.state.Load(source, chunkName)
	if err != nil {
		return nil, err
	}
	result, err := Callback{Fn: chunk, binding: b}.Call()
	if table, ok := result.(*lua.LTable); ok || err != nil {
		return table, err
	}
	return nil, errors.New(chunkName + " must return a table")
}

// sealName names the one function behind all sealed tables, so that they can be copied to another state.
const sealName = "(seal)"

// Seal makes reading an absent key of a table an error that offers the nearest one, as in a module.
func Seal(L *lua.LState, table *lua.LTable, name string) {
	metatable := L.CreateTable(0, 2)
	metatable.RawSetString("__index", bindingOf(L).values[sealName])
	metatable.RawSetString("__name", lua.LString(name))
	table.Metatable = metatable
}

// IsSealed reports whether a table's metatable comes from Seal.
func IsSealed(L *lua.LState, table *lua.LTable) bool {
	metatable, ok := table.Metatable.(*lua.LTable)
	return ok && metatable.RawGetString("__index") == bindingOf(L).values[sealName]
}

func refuseAbsentKey(L *lua.LState) int {
	table := L.CheckTable(1)
	var valid []string
	for key, _ := table.Next(lua.LNil); key != lua.LNil; key, _ = table.Next(key) {
		valid = append(valid, key.String())
	}
	if key, ok := L.Get(2).(lua.LString); ok {
		vm.Raise(L, fmt.Errorf("%s: %w", L.GetMetaField(table, "__name"), suggest.Unknown("name", string(key), valid)))
	}
	return 0
}

func (b *binding) addFunctions(table *lua.LTable, module *Module, prefix string) {
	for i := range module.Functions {
		f := &module.Functions[i]
		if f.Run != nil {
			table.RawSetString(f.Name, b.named(prefix+f.Name, b.function(prefix+f.Name, f)))
		} else if fn, ok := table.RawGetString(f.Name).(*lua.LFunction); ok {
			b.remember(prefix+f.Name, fn)
		}
	}
}

func (b *binding) function(name string, f *Function) lua.LGFunction {
	return func(L *lua.LState) int {
		defer b.catch(L, name)
		call := b.acquire(L, f.Params, f.Options) // never released, so that Run may keep it
		var result any
		err := call.readStack(L, 1)
		if err == nil {
			result, err = f.Run(call)
		}
		return b.finish(L, name, result, err)
	}
}

func (b *binding) named(name string, run lua.LGFunction) *lua.LFunction {
	fn := b.state.L.NewFunction(run)
	b.remember(name, fn)
	return fn
}

func (b *binding) remember(name string, v lua.LValue) { b.names[v], b.values[name] = name, v }

// NameOf gives the qualified name of a declared module, function or method:
// "sim", "sim.run" or "frame.Frame:where".
func NameOf(L *lua.LState, v lua.LValue) (string, bool) {
	name, ok := bindingOf(L).names[v]
	return name, ok
}

// Named is the inverse of NameOf, in any state. It loads the module if need be.
func Named(L *lua.LState, name string) (lua.LValue, error) {
	b := bindingOf(L)
	if v, ok := b.values[name]; ok {
		return v, nil
	}
	if className, _, isMethod := strings.Cut(name, ":"); !isMethod {
		module, _, _ := strings.Cut(name, ".")
		if _, err := b.state.Require(module); err != nil {
			return nil, err
		}
	} else if class := ClassNamed(className); class != nil {
		b.metatableOf(class)
	}
	if v, ok := b.values[name]; ok {
		return v, nil
	}
	return nil, fmt.Errorf("%s is not declared in this build", name)
}
