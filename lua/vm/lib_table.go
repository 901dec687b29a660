package vm

import (
	"sort"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/vm/internal/peek"
)

func tableFunctions() []function {
	return []function{
		{"concat", tableConcat},
		{"getn", func(L *lua.LState) int { return giveInt(L, length(tableArg(L, 1))) }},
		{"insert", tableInsert},
		{"maxn", tableMaxN},
		{"remove", tableRemove},
		{"sort", tableSort},
	}
}

// length is a table's raw #. It also drops the nils that end the table's array.
func length(table *lua.LTable) int {
	array := peek.Array(table)
	n := table.Len()
	*array = (*array)[:n]
	if n < lua.MaxArrayIndex-1 {
		return n
	}
	beyond := 1 // the list goes on among the hashed keys
	for item(table, n+beyond) != lua.LNil && beyond < 1<<32 {
		beyond *= 2
	}
	return n + sort.Search(beyond, func(i int) bool { return item(table, n+i+1) == lua.LNil })
}

// item is a raw t[i]. RawGetInt alone looks only in the array.
func item(table *lua.LTable, i int) lua.LValue {
	if i >= 1 && i < lua.MaxArrayIndex {
		return table.RawGetInt(i)
	}
	return table.RawGetH(lua.LNumber(i))
}

func tableInsert(L *lua.LState) int {
	table := tableArg(L, 1)
	end := length(table) + 1
	switch L.GetTop() {
	case 2:
		if array := peek.Array(table); end < lua.MaxArrayIndex {
			*array = append(*array, L.Get(2))
		} else {
			table.RawSetInt(end, L.Get(2))
		}
	case 3:
		position := intArg(L, 2)
		if position < 1 {
			badArgument(L, 2, "position out of bounds")
		}
		if position < end && end < lua.MaxArrayIndex {
			table.Insert(position, L.Get(3))
			break
		}
		for i := end; i > position; i-- {
			table.RawSetInt(i, item(table, i-1))
		}
		table.RawSetInt(position, L.Get(3))
	default:
		raisef(L, "wrong number of arguments to 'insert'")
	}
	return 0
}

func tableRemove(L *lua.LState) int {
	table := tableArg(L, 1)
	last := length(table)
	position := optional(L, 2, intArg, last)
	if position < 1 || position > last {
		return 0
	}
	removed := item(table, position)
	switch array := peek.Array(table); {
	case last >= lua.MaxArrayIndex:
		for i := position; i <= last; i++ {
			table.RawSetInt(i, item(table, i+1))
		}
	case position == 1 && last > 1: // a queue's head goes without moving the rest
		(*array)[0] = nil
		*array = (*array)[1:]
	default:
		table.Remove(position)
	}
	return give(L, removed)
}

func tableMaxN(L *lua.LState) int {
	var largest lua.LNumber
	tableArg(L, 1).ForEach(func(key, _ lua.LValue) {
		if n, ok := key.(lua.LNumber); ok {
			largest = max(largest, n)
		}
	})
	return give(L, largest)
}

func tableConcat(L *lua.LState) int {
	table, separator := tableArg(L, 1), optional(L, 2, textArg, "")
	var joined strings.Builder
	for i, last := optional(L, 3, intArg, 1), optional(L, 4, intArg, length(table)); i <= last; i++ {
		text, ok := asText(item(table, i))
		if !ok {
			raisef(L, "invalid value (%s) at index %d in table for 'concat'", item(table, i).Type(), i)
		}
		checkLength(L, joined.Len()+len(text))
		joined.WriteString(text)
		if i < last {
			joined.WriteString(separator)
		}
	}
	return giveText(L, joined.String())
}
