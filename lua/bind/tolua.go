package bind

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// ToLua converts a Go value as the package comment describes. A value with a Class gets a new handle.
func ToLua(L *lua.LState, value any) (lua.LValue, error) {
	if v, ok := scalarToLua(value); ok {
		return v, nil
	}
	return bindingOf(L).toLua(value)
}

// MustLua is ToLua for a value that is known to convert, such as one whose Class the same module declares.
func MustLua(L *lua.LState, value any) lua.LValue {
	v, err := ToLua(L, value)
	if err != nil {
		panic(err)
	}
	return v
}

// FromFloat makes a Lua number. Small whole ones cost no allocation.
func FromFloat(x float64) lua.LValue {
	if i := int(x); float64(i) == x && i > 0 && i < len(smallNumbers) {
		return smallNumbers[i]
	}
	return lua.LNumber(x) // Go boxes zero for free
}

var smallNumbers = func() (numbers [256]lua.LValue) {
	for i := range numbers {
		numbers[i] = lua.LNumber(i)
	}
	return numbers
}()

func scalarToLua(value any) (lua.LValue, bool) {
	switch v := value.(type) {
	case nil:
		return lua.LNil, true
	case float64:
		return FromFloat(v), true
	case int:
		return FromFloat(float64(v)), true
	case string:
		return lua.LString(v), true
	case bool:
		return lua.LBool(v), true
	case *lua.LUserData:
		return orNil(v), true
	case *lua.LTable:
		return orNil(v), true
	case *lua.LFunction:
		return orNil(v), true
	case lua.LValue:
		return v, true
	}
	return nil, false
}

func orNil[V *lua.LUserData | *lua.LTable | *lua.LFunction](v V) lua.LValue {
	if v == nil {
		return lua.LNil
	}
	return any(v).(lua.LValue)
}

func (b *binding) toLua(value any) (lua.LValue, error) {
	if v, ok := scalarToLua(value); ok {
		return v, nil
	}
	switch v := value.(type) {
	case Ordered:
		return b.orderedToLua(v)
	case Callback:
		return orNil(v.Fn), nil
	case Iterator:
		return b.state.L.NewFunction(func(L *lua.LState) int {
			defer b.catch(L, "iterator")
			next, err := v()
			return b.finish(L, "", next, err)
		}), nil
	}
	reflected := reflect.ValueOf(value)
	if reflected.Kind() == reflect.Pointer && reflected.IsNil() {
		return lua.LNil, nil
	}
	if metatable := b.metatableFor(reflected.Type()); metatable != nil {
		return &lua.LUserData{Value: value, Env: b.state.L.Env, Metatable: metatable}, nil
	}
	if err, ok := value.(error); ok {
		return nil, err
	}
	return b.reflectedToLua(reflected)
}

func (b *binding) reflectedToLua(v reflect.Value) (lua.LValue, error) {
	switch kind := v.Kind(); {
	case v.CanInt():
		return FromFloat(float64(v.Int())), nil
	case v.CanUint():
		return FromFloat(float64(v.Uint())), nil
	case v.CanFloat():
		return FromFloat(v.Float()), nil
	case kind == reflect.String:
		return lua.LString(v.String()), nil
	case kind == reflect.Bool:
		return lua.LBool(v.Bool()), nil
	case kind == reflect.Slice || kind == reflect.Array:
		return b.listToLua(v)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		pairs := make(Ordered, 0, v.Len())
		for key, value := range v.Seq2() {
			pairs = append(pairs, Pair{key.String(), value.Interface()})
		}
		slices.SortFunc(pairs, func(a, b Pair) int { return strings.Compare(a.Name, b.Name) })
		return b.orderedToLua(pairs)
	}
	return nil, fmt.Errorf("internal error: no class is installed for the Go type %s", v.Type())
}

func (b *binding) listToLua(v reflect.Value) (lua.LValue, error) {
	table := b.state.L.CreateTable(v.Len(), 0)
	for i := range v.Len() {
		item, err := b.toLua(v.Index(i).Interface())
		if err != nil {
			return nil, err
		}
		if item != lua.LNil {
			table.RawSetInt(i+1, item)
		}
	}
	return table, nil
}

func (b *binding) orderedToLua(pairs Ordered) (lua.LValue, error) {
	table := b.state.L.CreateTable(0, len(pairs))
	for _, pair := range pairs {
		value, err := b.toLua(pair.Value)
		if err != nil {
			return nil, err
		}
		table.RawSetString(pair.Name, value)
	}
	return table, nil
}

// metatableFor gives nil for a type without a class.
func (b *binding) metatableFor(t reflect.Type) *lua.LTable {
	metatable, known := b.byType[t]
	if !known {
		if class := classOfType(t); class != nil {
			metatable = b.metatableOf(class)
		}
		b.byType[t] = metatable
	}
	return metatable
}

func (b *binding) metatableOf(class *ClassInfo) *lua.LTable {
	if b.byClass[class] == nil {
		b.byClass[class] = class.class.metatable(b, class)
	}
	return b.byClass[class]
}
