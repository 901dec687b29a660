package vm

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/vm/internal/peek"
)

// iterators returns pairs and ipairs. Beyond Lua 5.1, both walk userdata that have a length,
// such as a workload or a frame, and pairs asks userdata that have a __pairs, as Lua 5.2 does.
func iterators(L *lua.LState) []function {
	nextKey, nextItem, nextIndexed := L.NewFunction(next), L.NewFunction(stepList), L.NewFunction(stepIndexed)
	zero := lua.LValue(lua.LNumber(0))
	return []function{
		{"pairs", func(L *lua.LState) int {
			if handle, ok := L.Get(1).(*lua.LUserData); ok {
				if walk := L.GetMetaField(handle, "__pairs"); walk != lua.LNil {
					L.Push(walk)
					L.Push(handle)
					L.Call(1, 3)
					return 3
				}
				if L.GetMetaField(handle, "__len") != lua.LNil {
					return give(L, nextIndexed, handle, zero)
				}
			}
			return give(L, nextKey, tableArg(L, 1), lua.LNil)
		}},
		{"ipairs", func(L *lua.LState) int {
			if list, ok := L.Get(1).(*lua.LUserData); ok && L.GetMetaField(list, "__len") != lua.LNil {
				return give(L, nextIndexed, list, zero)
			}
			return give(L, nextItem, tableArg(L, 1), zero)
		}},
	}
}

func next(L *lua.LState) int {
	table, key := tableArg(L, 1), L.Get(2)
	if key == lua.LNil {
		forgetRemovedKeys(table)
	}
	// If the array has shrunk past the key, Next would skip the first of the other keys.
	if index, ok := key.(lua.LNumber); ok {
		end, whole := len(*peek.Array(table)), int(index)
		if whole > end && whole < lua.MaxArrayIndex && index == lua.LNumber(whole) {
			if key = lua.LNumber(end); end == 0 {
				key = lua.LNil
			}
		}
	}
	key, value := table.Next(key)
	if key == lua.LNil {
		return give(L, key)
	}
	return give(L, key, value)
}

// lastTraversal is the key under which a table's index notes how many keys the table
// had ever held when a traversal last began.
var lastTraversal = new(lua.LUserData)

// forgetRemovedKeys runs as a traversal begins. A table remembers every key it ever
// held, so a set of running jobs would take as long to walk as all jobs so far.
// A traversal under way needs its removed keys, but Lua lets none go on after a new
// key is added: so it is safe to forget if one was added since the last began.
func forgetRemovedKeys(table *lua.LTable) {
	const fewKeys = 64
	parts := peek.Inside(table)
	if len(parts.Keys) <= fewKeys {
		return
	}
	live := len(parts.Dict) + len(parts.StrDict)
	if len(parts.Keys) > 2*live && len(parts.Keys) != parts.K2I[lastTraversal] {
		parts.Keys = slices.DeleteFunc(parts.Keys, func(key lua.LValue) bool { return table.RawGetH(key) == lua.LNil })
		parts.K2I = make(map[lua.LValue]int, live)
		for i, key := range parts.Keys {
			parts.K2I[key] = i
		}
	}
	parts.K2I[lastTraversal] = len(parts.Keys)
}

func stepList(L *lua.LState) int {
	table, isTable := L.Get(1).(*lua.LTable)
	previous, isNumber := L.Get(2).(lua.LNumber)
	if !isTable || !isNumber {
		table, previous = tableArg(L, 1), lua.LNumber(intArg(L, 2))
	}
	value := item(table, int(previous)+1)
	if value == lua.LNil {
		return 0
	}
	L.Push(previous + 1)
	L.Push(value)
	return 2
}

func stepIndexed(L *lua.LState) int {
	index := lua.LValue(lua.LNumber(intArg(L, 2) + 1))
	value := L.GetTable(L.Get(1), index)
	// A column may hold nil for a missing value, so only its length ends it.
	if value == lua.LNil && intArg(L, 2) >= L.ObjLen(L.Get(1)) {
		return 0
	}
	return give(L, index, value)
}
