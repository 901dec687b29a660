package bind

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/suggest"
)

// Args holds the checked parameters and options of a call, or the fields of a record.
// A getter gives the default for what was left out, and else the zero value; so does any getter of a nil *Args.
// Asking for a name that was not declared, or for the wrong type, is a bug and panics.
type Args struct {
	positional, named []Param
	slots             []slot // positional, then named
}

type slot struct {
	raw     lua.LValue // nil unless the user gave it
	value   any
	numeric *Kind // if set, number stands for value, which saves an allocation
	number  lua.LNumber
}

func (a *Args) find(name string) *slot {
	if a == nil {
		return &slot{}
	}
	if i := indexOf(a.positional, name); i >= 0 {
		return &a.slots[i]
	}
	if i := indexOf(a.named, name); i >= 0 {
		return &a.slots[len(a.positional)+i]
	}
	panic(fmt.Sprintf("%q is not declared", name))
}

func indexOf(params []Param, name string) int {
	for i := range params {
		if params[i].Name == name {
			return i
		}
	}
	return -1
}

// Has reports whether the user gave the value.
func (a *Args) Has(name string) bool { return a.find(name).raw != nil }

// Raw is the Lua value that the user gave, or lua.LNil.
func (a *Args) Raw(name string) lua.LValue {
	if raw := a.find(name).raw; raw != nil {
		return raw
	}
	return lua.LNil
}

// Value is the Go value that the Kind gave, or nil.
func (a *Args) Value(name string) any {
	s := a.find(name)
	if s.numeric != nil {
		return s.numeric.fromNumber(s.number)
	}
	return s.value
}

// Float gets a value of any numeric kind.
func (a *Args) Float(name string) float64 {
	s := a.find(name)
	if s.numeric != nil {
		return float64(s.number)
	}
	if n, ok := s.value.(int); ok {
		return float64(n)
	}
	return Get[float64](a, name)
}

// Int gets a whole number.
func (a *Args) Int(name string) int { return int(a.Float(name)) }

// String gets a String, a Path or a OneOf.
func (a *Args) String(name string) string { return Get[string](a, name) }

// Bool gets a Bool.
func (a *Args) Bool(name string) bool { return Get[bool](a, name) }

// Func gets a Func.
func (a *Args) Func(name string) Callback { return Get[Callback](a, name) }

// Table gets a Table.
func (a *Args) Table(name string) *lua.LTable { return Get[*lua.LTable](a, name) }

// Record gets a Record.
func (a *Args) Record(name string) *Args { return Get[*Args](a, name) }

// Map gets a MapOf.
func (a *Args) Map(name string) Ordered { return Get[Ordered](a, name) }

// Floats gets a list of numbers that are not declared whole.
func (a *Args) Floats(name string) []float64 { return List[float64](a, name) }

// Ints gets a list of whole numbers.
func (a *Args) Ints(name string) []int { return List[int](a, name) }

// Strings gets a list of strings.
func (a *Args) Strings(name string) []string { return List[string](a, name) }

// Getter is a *Call or an *Args.
type Getter interface{ Value(name string) any }

// Get gets a value of any type.
func Get[T any](from Getter, name string) T { return as[T](from.Value(name)) }

// List gets a ListOf or a variadic parameter. A lone value, as from Either(x, ListOf(x)), is a list of one.
func List[T any](from Getter, name string) []T { return Items[T](from.Value(name)) }

// Items is List for a value in hand.
func Items[T any](value any) []T {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		return mapSlice(value, as[T])
	}
	return []T{as[T](value)}
}

func as[T any](value any) T {
	typed, ok := value.(T)
	if !ok && value != nil {
		panic(fmt.Sprintf("a %T was read as a %T", value, typed))
	}
	return typed
}

// set checks the value that the user gave.
func (s *slot) set(L *lua.LState, p *Param, v lua.LValue) (err error) {
	if n, ok := v.(lua.LNumber); ok && p.Kind.accepts != nil && p.Kind.acceptsNumber(n) {
		*s = slot{raw: v, numeric: p.Kind, number: n}
		return nil
	}
	s.raw = v
	s.value, err = p.Kind.Check(L, p.Name, v)
	return err
}

// setItems checks the values that the user gave for a variadic parameter.
func (s *slot) setItems(L *lua.LState, p *Param, count int, item func(i int) lua.LValue) (err error) {
	s.raw = item(0)
	if s.value, err = convertItems(L, p.Kind, count, item); err != nil {
		return p.Kind.blame(err, p.Name, s.raw)
	}
	return nil
}

// setAbsent fills in for a value that the user left out.
func (s *slot) setAbsent(L *lua.LState, p *Param, required bool) error {
	if p.Default == nil {
		if required {
			return &valueError{path: p.Name, problem: " is missing: it must be " + p.Kind.Words()}
		}
		return nil
	}
	v, err := ToLua(L, p.Default)
	if err == nil {
		err = s.set(L, p, v)
	}
	s.raw = nil
	return err
}

// readTable fills slots from a table of options or fields, which may be nil.
func readTable(L *lua.LState, noun string, params []Param, slots []slot, table *lua.LTable) error {
	if table != nil {
		if err := readGiven(L, noun, params, slots, table); err != nil {
			return err
		}
	}
	for i := range params {
		if slots[i].raw == nil {
			if err := slots[i].setAbsent(L, &params[i], params[i].Required); err != nil {
				return err
			}
		}
	}
	return nil
}

func readGiven(L *lua.LState, noun string, params []Param, slots []slot, table *lua.LTable) error {
	rest, unnamed := variadicAt(params), 0
	for key, v := table.Next(lua.LNil); key != lua.LNil; key, v = table.Next(key) {
		name, named := key.(lua.LString)
		if !named {
			if rest < 0 || key.Type() != lua.LTNumber {
				return fmt.Errorf("%s has no name: write name = value, where the name is %s",
					Describe(v), orList(paramNames(params)))
			}
			unnamed++
			continue
		}
		i := indexOf(params, string(name))
		if i < 0 || i == rest {
			return suggest.Unknown(noun, string(name), paramNames(slices.DeleteFunc(slices.Clone(params), isVariadic)))
		}
		if err := slots[i].set(L, &params[i], v); err != nil {
			return err
		}
	}
	if unnamed == 0 {
		return nil
	}
	return slots[rest].setItems(L, &params[rest], unnamed, func(i int) lua.LValue { return table.RawGetInt(i + 1) })
}

func isVariadic(p Param) bool { return p.Variadic }

func variadicAt(params []Param) int { return slices.IndexFunc(params, isVariadic) }

// readStack checks the arguments of the running Go function, from the one at position first.
func (a *Args) readStack(L *lua.LState, first int) error {
	last := L.GetTop()
	for last >= first && L.Get(last) == lua.LNil {
		last--
	}
	var options *lua.LTable
	if a.endsInOptions(L, first, last) {
		options = L.Get(last).(*lua.LTable)
		last--
	}
	if err := a.readPositional(L, first, last); err != nil || len(a.named) == 0 {
		return err
	}
	return readTable(L, "option", a.named, a.slots[len(a.positional):], options)
}

// endsInOptions reports whether the last argument is the table of options. It may stand in the
// place of a parameter that can be left out and that would not accept it.
func (a *Args) endsInOptions(L *lua.LState, first, last int) bool {
	if len(a.named) == 0 || last < first || L.Get(last).Type() != lua.LTTable {
		return false
	}
	at, count := last-first, len(a.positional)
	if at >= count && variadicAt(a.positional) < 0 {
		return at == count
	}
	p := &a.positional[min(at, count-1)]
	if at < count && p.IsNeeded() {
		return false
	}
	_, err := p.Kind.convert(L, L.Get(last))
	return p.Kind.progress(err, L.Get(last)) == 0 && err != nil
}

// IsNeeded reports whether a positional parameter must be given.
func (p *Param) IsNeeded() bool { return !p.Optional && p.Default == nil }

func (a *Args) readPositional(L *lua.LState, first, last int) error {
	for i := range a.positional {
		p, s, at := &a.positional[i], &a.slots[i], first+i
		var err error
		switch {
		case at <= last && p.Variadic:
			return s.setItems(L, p, last-at+1, func(i int) lua.LValue { return L.Get(at + i) })
		case at <= last && L.Get(at) != lua.LNil:
			err = s.set(L, p, L.Get(at))
		default:
			err = s.setAbsent(L, p, p.IsNeeded())
		}
		if err != nil {
			return err
		}
	}
	next := first + len(a.positional)
	switch {
	case last < next:
		return nil
	case last == next && len(a.named) > 0:
		return fmt.Errorf("the options must be a table such as { %s = ... }, got %s", a.named[0].Name, Describe(L.Get(next)))
	}
	return fmt.Errorf("too many arguments: got %d, and it takes (%s)", last-first+1, Signature(a.positional, a.named))
}
