package bind

import (
	"errors"
	"math"
	"reflect"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/units"
)

// Kind says which Lua values are acceptable, and turns them into Go values.
// A module may define its own from Type, Wants and Convert.
type Kind struct {
	Type  string // for LuaLS; see LuaType
	Wants string // in words, as in "a positive number"; see Words

	Choices      []string // of OneOf
	Fields       []Param  // of a Record
	Element      *Kind    // of ListOf and MapOf
	Alternatives []*Kind  // of Either
	Parts        []*Kind  // of a Tuple

	// Convert is never given nil. It returns ErrMismatch for a value of the wrong sort.
	Convert func(L *lua.LState, v lua.LValue) (any, error)

	shape   shape
	accepts func(float64) bool // of a numeric kind
	whole   bool               // a numeric kind that gives an int
	goType  reflect.Type       // of Of
}

type shape int

const (
	simple shape = iota
	choice
	list
	mapping
	record
	either
	tuple
	object
)

// ErrMismatch says that a value is not of the sort that a Kind wants. It is reworded into a full message.
var ErrMismatch = errors.New("value of the wrong kind")

// largestWhole is the last whole number that a Lua number holds exactly.
const largestWhole = 1 << 53

// These kinds give a float64. None accepts NaN, and only Extended accepts an infinity.
var (
	Number      = Numeric("a finite number", func(x float64) bool { return !math.IsInf(x, 0) })
	Extended    = Numeric("a number", func(float64) bool { return true })
	Positive    = Numeric("a positive number", func(x float64) bool { return x > 0 && x <= math.MaxFloat64 })
	NonNegative = Numeric("a number, 0 or more", isNonNegative)
	Share       = Numeric("a share from 0 to 1", func(x float64) bool { return x >= 0 && x <= 1 })
	// Duration is in seconds, and not negative. It may be written "36h".
	Duration = &Kind{
		Type: "number|string", Wants: `a duration (seconds, or text such as "36h")`,
		accepts: isNonNegative, Convert: parseDuration,
	}
	// PositiveDuration is a Duration above 0.
	PositiveDuration = Duration.Then(refuseZero).Called(`a positive duration (seconds, or text such as "36h")`)
)

// These kinds give an int.
var (
	Integer = Whole("a whole number", -largestWhole, largestWhole)
	Natural = Whole("a whole number, 0 or more", 0, largestWhole)
	Count   = Whole("a whole number, 1 or more", 1, largestWhole)
)

var (
	// AnyNumber gives a float64, be it NaN or infinite.
	AnyNumber = plain("number", "a number", func(v lua.LNumber) any { return float64(v) })
	// String gives a string.
	String = plain("string", "a string", func(v lua.LString) any { return string(v) })
	// Path gives a string that is not empty.
	Path = &Kind{Type: "string", Wants: "a file name", Convert: convertPath}
	// Bool gives a bool.
	Bool = plain("boolean", "true or false", func(v lua.LBool) any { return bool(v) })
	// Func gives a Callback. Func.Typed("fun(x: number): number") tells editors more.
	Func = &Kind{Type: "function", Wants: "a function", Convert: convertFunc}
	// Table gives a *lua.LTable.
	Table = plain("table", "a table", func(v *lua.LTable) any { return v })
	// Any gives the lua.LValue.
	Any = plain("any", "a value", func(v lua.LValue) any { return v })
)

// Numeric is a kind of number that gives a float64. NaN never reaches accepts.
func Numeric(wants string, accepts func(float64) bool) *Kind {
	return &Kind{Type: "number", Wants: wants, accepts: accepts}
}

// Whole is a kind of whole number from low to high that gives an int.
func Whole(wants string, low, high int) *Kind {
	return &Kind{Type: "integer", Wants: wants, whole: true, accepts: func(x float64) bool {
		return x >= float64(low) && x <= float64(high) && x == math.Trunc(x)
	}}
}

// OneOf accepts one of the strings, and gives it.
func OneOf(choices ...string) *Kind { return &Kind{shape: choice, Choices: choices} }

// ListOf accepts a list without holes or named keys, and gives a []any. See List.
func ListOf(element *Kind) *Kind { return &Kind{shape: list, Element: element} }

// MapOf accepts a table with string keys, and gives Ordered in the order they were written.
func MapOf(element *Kind) *Kind { return &Kind{shape: mapping, Element: element} }

// Record accepts a table with these fields and no others, and gives *Args.
func Record(fields ...Param) *Kind { return &Kind{shape: record, Fields: fields} }

// Either gives what the first alternative to accept the value gives.
func Either(alternatives ...*Kind) *Kind { return &Kind{shape: either, Alternatives: alternatives} }

// Tuple describes several return values.
func Tuple(parts ...*Kind) *Kind { return &Kind{shape: tuple, Parts: parts} }

// Of accepts a handle whose Go value is a T, and gives the T. T may be an interface.
func Of[T any]() *Kind {
	return &Kind{shape: object, goType: reflect.TypeFor[T](), Convert: func(_ *lua.LState, v lua.LValue) (any, error) {
		if handle, ok := v.(*lua.LUserData); ok {
			if _, ok := handle.Value.(T); ok {
				return handle.Value, nil
			}
		}
		return nil, ErrMismatch
	}}
}

// Typed is the same kind under a more exact LuaLS type.
func (k Kind) Typed(luaType string) *Kind {
	k.Type = luaType
	return &k
}

// Called is the same kind in other words.
func (k Kind) Called(wants string) *Kind {
	k.Wants = wants
	return &k
}

// Then is a kind that accepts the same values, and passes the Go value through next.
func (k *Kind) Then(next func(value any) (any, error)) *Kind {
	derived := *k
	derived.accepts = nil
	derived.Convert = func(L *lua.LState, v lua.LValue) (any, error) {
		value, err := k.convert(L, v)
		if err != nil {
			return nil, err
		}
		return next(value)
	}
	return &derived
}

// IsList reports whether the kind was made by ListOf.
func (k *Kind) IsList() bool { return k.shape == list }

func isNonNegative(x float64) bool { return x >= 0 && x <= math.MaxFloat64 }

func plain[V lua.LValue](luaType, wants string, toGo func(V) any) *Kind {
	return &Kind{Type: luaType, Wants: wants, Convert: func(_ *lua.LState, v lua.LValue) (any, error) {
		if value, ok := v.(V); ok {
			return toGo(value), nil
		}
		return nil, ErrMismatch
	}}
}

func parseDuration(_ *lua.LState, v lua.LValue) (any, error) {
	text, ok := v.(lua.LString)
	if !ok {
		return nil, ErrMismatch
	}
	seconds, err := units.Seconds(string(text))
	if err == nil && !isNonNegative(seconds) {
		return nil, ErrMismatch
	}
	return seconds, err
}

func refuseZero(value any) (any, error) {
	if value == 0.0 {
		return nil, ErrMismatch
	}
	return value, nil
}

func convertPath(_ *lua.LState, v lua.LValue) (any, error) {
	if path, ok := v.(lua.LString); ok && path != "" {
		return string(path), nil
	}
	return nil, ErrMismatch
}

func convertFunc(L *lua.LState, v lua.LValue) (any, error) {
	if fn, ok := v.(*lua.LFunction); ok {
		return NewCallback(L, fn), nil
	}
	return nil, ErrMismatch
}
