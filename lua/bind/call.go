package bind

import (
	"context"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/interrupt"
	"patina/lua/vm"
)

// Call is one call from Lua, with its checked arguments.
type Call struct {
	Args
	// L is the calling thread, and is valid until Run returns. Later, use State().L.
	L *lua.LState

	binding *binding
	awaited context.Context // set while work runs on another goroutine, and for good if that was abandoned
}

// State is the Lua state that made the call.
func (c *Call) State() *vm.State { return c.binding.state }

// Context ends on Ctrl-C, and carries the reporter of warnings and progress.
func (c *Call) Context() context.Context {
	if c.awaited != nil {
		return c.awaited
	}
	return c.binding.state.Context()
}

// Await lets Ctrl-C end the call at once, during work that takes no context: see interrupt.Await.
// The work may read the call's Go values and its context, but must not touch Lua.
func (c *Call) Await(work func() (any, error)) (any, error) {
	ctx := c.Context()
	c.awaited = ctx
	result, err := interrupt.Await(ctx, work)
	if ctx.Err() == nil {
		c.awaited = nil
	}
	return result, err
}

func (b *binding) acquire(L *lua.LState, params, options []Param) *Call {
	var call *Call
	if last := len(b.spare) - 1; last >= 0 {
		call, b.spare = b.spare[last], b.spare[:last]
	} else {
		call = &Call{binding: b}
	}
	count := len(params) + len(options)
	call.L, call.positional, call.named = L, params, options
	call.slots = slices.Grow(call.slots[:0], count)[:count]
	return call
}

func (b *binding) release(call *Call) {
	if call.awaited != nil {
		return // abandoned work may still read it
	}
	clear(call.slots)
	b.spare = append(b.spare, call)
}

// finish hands what a Run returned to Lua.
func (b *binding) finish(L *lua.LState, name string, result any, err error) int {
	if result == nil && err == nil {
		return 0
	}
	results, several := result.(Results)
	if !several || err != nil {
		return b.give(L, name, result, err)
	}
	for _, value := range results {
		b.give(L, name, value, nil)
	}
	return len(results)
}

// give pushes one value, or raises err.
func (b *binding) give(L *lua.LState, name string, value any, err error) int {
	var v lua.LValue
	if err == nil {
		v, err = b.toLua(value)
	}
	if err != nil {
		b.raise(L, name, err)
	}
	L.Push(v)
	return 1
}

func (b *binding) raise(L *lua.LState, name string, err error) {
	if _, fromCallback := err.(*vm.Error); name != "" && !fromCallback { //nolint:errorlint // a wrapped one has been reworded
		err = fmt.Errorf("%s: %w", name, err)
	}
	vm.Raise(L, err)
}

// catch, when deferred, turns a Go panic into a Lua error. Lua's own errors are panics too, and pass.
func (b *binding) catch(L *lua.LState, name string) {
	switch failure := recover().(type) {
	case nil:
	case *lua.ApiError:
		panic(failure)
	default:
		b.raise(L, name, fmt.Errorf("internal error, please report it: %v", failure))
	}
}

// Callback is a Lua function that Go can call, on the goroutine that runs its state. It may be kept.
// Arguments are converted as by ToLua; Lua values pass as they are, at no cost.
// An error keeps its Lua traceback if it is returned from Run, wrapped with %w or not.
type Callback struct {
	Fn      *lua.LFunction // nil if the argument was left out
	binding *binding
}

// NewCallback makes a Callback of a function of L's state.
func NewCallback(L *lua.LState, fn *lua.LFunction) Callback { return Callback{fn, bindingOf(L)} }

// State is the Lua state that the function belongs to.
func (f Callback) State() *vm.State { return f.binding.state }

// Call gives the function's first result.
func (f Callback) Call(args ...any) (lua.LValue, error) {
	if err := f.call(1, args); err != nil {
		return lua.LNil, err
	}
	L := f.binding.state.L
	result := L.Get(-1)
	L.Pop(1)
	return result, nil
}

// All appends all of the function's results to results.
func (f Callback) All(results []lua.LValue, args ...any) ([]lua.LValue, error) {
	L := f.binding.state.L
	base := L.GetTop()
	if err := f.call(lua.MultRet, args); err != nil {
		return results, err
	}
	for i := base + 1; i <= L.GetTop(); i++ {
		results = append(results, L.Get(i))
	}
	L.SetTop(base)
	return results, nil
}

// Bool reports whether the first result is neither nil nor false.
func (f Callback) Bool(args ...any) (bool, error) {
	result, err := f.Call(args...)
	return lua.LVAsBool(result), err
}

// Float gives the first result, which must be of a numeric kind.
func (f Callback) Float(kind *Kind, args ...any) (float64, error) {
	result, err := f.Call(args...)
	if err != nil {
		return 0, err
	}
	if n, ok := result.(lua.LNumber); ok && kind.accepts != nil && kind.acceptsNumber(n) {
		return float64(n), nil
	}
	value, err := kind.Check(f.binding.state.L, "the function's result", result)
	return as[float64](value), err
}

// As gives the first result as kind converts it.
func (f Callback) As(kind *Kind, args ...any) (any, error) {
	result, err := f.Call(args...)
	if err != nil {
		return nil, err
	}
	return kind.Check(f.binding.state.L, "the function's result", result)
}

func (f Callback) call(results int, args []any) error {
	var room [4]lua.LValue
	values := room[:0]
	for _, arg := range args {
		v, err := f.binding.toLua(arg)
		if err != nil {
			return err
		}
		values = append(values, v)
	}
	return f.binding.state.Call(f.Fn, results, values...)
}
