package vm

import (
	lua "github.com/yuin/gopher-lua"

	"patina/lua/vm/internal/peek"
)

// iterators returns pairs and ipairs. Beyond Lua 5.1, ipairs also walks userdata
// that can be indexed, such as a workload or a frame.
func iterators(L *lua.LState) []function {
	nextKey, nextItem, nextIndexed := L.NewFunction(next), L.NewFunction(stepList), L.NewFunction(stepIndexed)
	zero := lua.LValue(lua.LNumber(0))
	return []function{
		{"pairs", func(L *lua.LState) int { return give(L, nextKey, tableArg(L, 1), lua.LNil) }},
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
	// If the array has shrunk past the key, Next would skip the first of the other keys.
	if index, ok := key.(lua.LNumber); ok {
		if end := len(*peek.Array(table)); index > lua.LNumber(end) && index < lua.LNumber(lua.MaxArrayIndex) && index == lua.LNumber(int(index)) {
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
