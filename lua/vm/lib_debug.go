package vm

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// debugFunctions are those that must see through protected calls, to other threads.
func (s *State) debugFunctions() []function {
	return []function{{"getinfo", s.debugGetInfo}, {"traceback", s.debugTraceback}}
}

func (s *State) debugTraceback(L *lua.LState) int {
	calls := slices.Collect(s.calls())
	level := 1
	if thread, ok := L.Get(1).(*lua.LState); ok {
		L.Remove(1)
		calls, level = s.callsOf(thread), 0
	}
	message, isText := asText(L.Get(1))
	if isText {
		message += "\n"
	} else if L.GetTop() > 0 {
		return give(L, L.Get(1))
	}
	level = min(max(optional(L, 2, intArg, level), 0), len(calls))
	return giveText(L, message+"stack traceback:"+formatTraceback(tracebackOf(calls[level:])))
}

func (s *State) debugGetInfo(L *lua.LState) int {
	info := L.CreateTable(0, 12)
	setText := func(name, text string) { info.RawSetString(name, lua.LString(text)) }
	setInt := func(name string, n int) { info.RawSetString(name, lua.LNumber(n)) }
	setText("what", "C")
	setText("source", "=[C]")
	setText("short_src", "[C]")
	setText("namewhat", "")
	setInt("currentline", -1)

	fn, isFunction := L.Get(1).(*lua.LFunction)
	if !isFunction {
		call, ok := s.callAt(intArg(L, 1))
		if !ok {
			return give(L, lua.LNil)
		}
		if call == nil {
			setText("what", "tail")
			return give(L, info)
		}
		if fn = call.Fn; !fn.IsG {
			setInt("currentline", positionOf(call).Line)
		}
		if variable := calledAs(call); variable != nil {
			setText("name", variable.Name)
			setText("namewhat", string(variable.Kind))
		}
	}
	info.RawSetString("func", fn)
	setInt("nups", len(fn.Upvalues))
	if proto := fn.Proto; proto != nil {
		setText("what", "Lua")
		if proto.LineDefined == 0 {
			setText("what", "main")
		}
		setText("source", "@"+proto.SourceName)
		setText("short_src", proto.SourceName)
		setInt("linedefined", proto.LineDefined)
		setInt("lastlinedefined", proto.LastLineDefined)
	}
	return give(L, info)
}
