package bind

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/suggest"
)

// Check converts a value that did not arrive as an argument, such as a callback's result.
// Its errors begin with what, as in "frequency must be a positive number, got nil".
func (k *Kind) Check(L *lua.LState, what string, v lua.LValue) (any, error) {
	value, err := k.convert(L, v)
	if err != nil {
		return nil, k.blame(err, what, v)
	}
	return value, nil
}

// convert gives ErrMismatch for a value of the wrong sort, and another error for one that is wrong inside.
func (k *Kind) convert(L *lua.LState, v lua.LValue) (any, error) {
	if n, ok := v.(lua.LNumber); ok && k.accepts != nil {
		if !k.acceptsNumber(n) {
			return nil, ErrMismatch
		}
		return k.fromNumber(n), nil
	}
	switch {
	case v == lua.LNil:
		return nil, ErrMismatch
	case k.Convert != nil:
		return k.Convert(L, v)
	case k.shape == choice:
		return k.convertChoice(v)
	case k.shape == either:
		return k.convertEither(L, v)
	}
	if table, ok := v.(*lua.LTable); ok {
		switch k.shape {
		case list:
			return k.convertList(L, table)
		case mapping:
			return k.convertMap(L, table)
		case record:
			fields := &Args{named: k.Fields, slots: make([]slot, len(k.Fields))}
			return fields, readTable(L, "field", k.Fields, fields.slots, table)
		}
	}
	return nil, ErrMismatch
}

func (k *Kind) acceptsNumber(n lua.LNumber) bool {
	return !math.IsNaN(float64(n)) && k.accepts(float64(n))
}

func (k *Kind) fromNumber(n lua.LNumber) any {
	if k.whole {
		return int(n)
	}
	return float64(n)
}

func (k *Kind) convertChoice(v lua.LValue) (any, error) {
	name, ok := v.(lua.LString)
	if !ok {
		return nil, ErrMismatch
	}
	if !slices.Contains(k.Choices, string(name)) {
		return nil, suggest.Unknown("choice", string(name), k.Choices)
	}
	return string(name), nil
}

// convertEither reports, if all alternatives fail, the one that got furthest into the value.
func (k *Kind) convertEither(L *lua.LState, v lua.LValue) (any, error) {
	best := ErrMismatch
	for _, alternative := range k.Alternatives {
		value, err := alternative.convert(L, v)
		if err == nil {
			return value, nil
		}
		if alternative.progress(err, v) > k.progress(best, lua.LNil) {
			best = err
		}
	}
	return nil, best
}

func (k *Kind) progress(err error, v lua.LValue) int {
	if errors.Is(err, ErrMismatch) {
		return 0
	}
	if table, ok := v.(*lua.LTable); ok && k.shape == record && table.Len() > 0 && variadicAt(k.Fields) < 0 {
		return 0 // a list was not meant as this record
	}
	if inner := (*valueError)(nil); errors.As(err, &inner) {
		return 2
	}
	return 1
}

func (k *Kind) convertList(L *lua.LState, table *lua.LTable) (any, error) {
	length := 0
	for key, _ := table.Next(lua.LNil); key != lua.LNil; key, _ = table.Next(key) {
		if key.Type() != lua.LTNumber {
			return nil, ErrMismatch
		}
		length++
	}
	return convertItems(L, k.Element, length, func(i int) lua.LValue { return table.RawGetInt(i + 1) })
}

func convertItems(L *lua.LState, kind *Kind, length int, item func(i int) lua.LValue) (any, error) {
	items := make([]any, length)
	for i := range items {
		var err error
		if items[i], err = kind.convert(L, item(i)); err != nil {
			return nil, kind.blame(err, "["+strconv.Itoa(i+1)+"]", item(i))
		}
	}
	return items, nil
}

func (k *Kind) convertMap(L *lua.LState, table *lua.LTable) (any, error) {
	pairs := Ordered{}
	for key, v := table.Next(lua.LNil); key != lua.LNil; key, v = table.Next(key) {
		name, ok := key.(lua.LString)
		if !ok {
			return nil, ErrMismatch
		}
		value, err := k.Element.Check(L, string(name), v)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, Pair{string(name), value})
	}
	return pairs, nil
}

// valueError says what is wrong with the value at a path such as groups[2].nodes.
type valueError struct {
	path    string
	problem string // follows the path
	cause   error
}

func (e *valueError) Error() string { return e.path + e.problem }
func (e *valueError) Unwrap() error { return e.cause }

// blame puts one more step in front of the path of an error met while converting v.
func (k *Kind) blame(err error, step string, v lua.LValue) error {
	var inner *valueError
	switch {
	case errors.As(err, &inner):
		if !strings.HasPrefix(inner.path, "[") {
			step += "."
		}
		return &valueError{step + inner.path, inner.problem, inner.cause}
	case errors.Is(err, ErrMismatch):
		return &valueError{path: step, problem: fmt.Sprintf(" must be %s, got %s", k.Words(), Describe(v))}
	}
	return &valueError{step, ": " + err.Error(), err}
}

// Describe names a value in a few words, so as to follow "got".
func Describe(v lua.LValue) string {
	const longest = 40
	switch v := v.(type) {
	case lua.LNumber:
		return strconv.FormatFloat(float64(v), 'g', 14, 64)
	case lua.LString:
		if len(v) > longest {
			return strconv.Quote(string(v[:longest])) + "..."
		}
		return strconv.Quote(string(v))
	case lua.LBool, *lua.LNilType:
		return v.String()
	case *lua.LTable:
		return describeTable(v)
	}
	if class, _ := ClassOf(v); class != nil {
		return class.Noun
	}
	return "a " + v.Type().String()
}

func describeTable(table *lua.LTable) string {
	first, _ := table.Next(lua.LNil)
	for key := first; key != lua.LNil; key, _ = table.Next(key) {
		if key.Type() == lua.LTString {
			return "a table with the key " + Describe(key)
		}
	}
	if first == lua.LNil {
		return "an empty table"
	}
	return "a list"
}
