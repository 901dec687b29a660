package vm

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) openString() {
	library := s.extend(s.library(lua.StringLibName), []function{
		{"byte", stringByte},
		{"char", stringChar},
		{"find", func(L *lua.LState) int { return s.search(L, true) }},
		{"format", stringFormat},
		{"gmatch", s.stringGmatch},
		{"gsub", s.stringGsub},
		{"len", func(L *lua.LState) int { return giveInt(L, len(textArg(L, 1))) }},
		{"lower", func(L *lua.LState) int { return swapCase(L, 'A', 'Z') }},
		{"match", func(L *lua.LState) int { return s.search(L, false) }},
		{"rep", stringRep},
		{"reverse", stringReverse},
		{"sub", stringSub},
		{"upper", func(L *lua.LState) int { return swapCase(L, 'a', 'z') }},
	})
	metatable := s.newLibrary(textArithmetic())
	metatable.RawSetString("__index", library)
	s.L.SetMetatable(lua.LString(""), metatable)
}

// fromStart turns a position that may count from the end into one that counts from 1.
func fromStart(position int, text string) int {
	if position < 0 {
		return max(position+len(text)+1, 0)
	}
	return position
}

func slice(text string, first, last int) string {
	first, last = max(fromStart(first, text), 1), min(fromStart(last, text), len(text))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

func stringSub(L *lua.LState) int {
	return giveText(L, slice(textArg(L, 1), intArg(L, 2), optional(L, 3, intArg, -1)))
}

func stringByte(L *lua.LState) int {
	text, first := textArg(L, 1), optional(L, 2, intArg, 1)
	text = slice(text, first, optional(L, 3, intArg, first))
	return giveMany(L, len(text), func(i int) lua.LValue { return lua.LNumber(text[i]) })
}

func stringChar(L *lua.LState) int {
	text := make([]byte, L.GetTop())
	for i := range text {
		code := intArg(L, i+1)
		if code < 0 || code > 255 {
			badArgument(L, i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	return giveText(L, string(text))
}

// swapCase changes the ASCII letters from first to last, and leaves all other bytes alone.
func swapCase(L *lua.LState, first, last byte) int {
	text := []byte(textArg(L, 1))
	for i, b := range text {
		if first <= b && b <= last {
			text[i] ^= 'a' - 'A'
		}
	}
	return giveText(L, string(text))
}

func stringRep(L *lua.LState) int {
	text, count := textArg(L, 1), min(max(intArg(L, 2), 0), maxStringLength+1)
	checkLength(L, len(text)*count)
	return giveText(L, strings.Repeat(text, count))
}

func stringReverse(L *lua.LState) int {
	text := []byte(textArg(L, 1))
	slices.Reverse(text)
	return giveText(L, string(text))
}
