package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// longestQuote is how much of its source names a chunk that was given no name.
const longestQuote = 43

func (s *State) loadString(L *lua.LState) int {
	source := textArg(L, 1)
	return s.giveChunk(L, source, chunkName(optional(L, 2, textArg, source)))
}

func (s *State) loadPieces(L *lua.LState) int {
	reader := typedArg[*lua.LFunction](L, 1, "function")
	name := chunkName(optional(L, 2, textArg, "=(load)"))
	var source strings.Builder
	for {
		if err := s.Call(reader, 1); err != nil {
			s.stopIfHalted(L)
			return give(L, lua.LNil, lua.LString(err.Error()))
		}
		piece := L.Get(-1)
		L.Pop(1)
		if piece == lua.LNil || piece == lua.LString("") {
			return s.giveChunk(L, source.String(), name)
		}
		text, ok := asText(piece)
		if !ok {
			return give(L, lua.LNil, lua.LString("reader function must return a string"))
		}
		checkLength(L, source.Len()+len(text))
		source.WriteString(text)
	}
}

func (s *State) loadFile(L *lua.LState) int {
	source, name, err := s.ReadSource(optional(L, 1, textArg, StandardInput))
	if err != nil {
		return give(L, lua.LNil, lua.LString(err.Error()))
	}
	return s.giveChunk(L, source, name)
}

func (s *State) doFile(L *lua.LState) int {
	source, name, err := s.ReadSource(optional(L, 1, textArg, StandardInput))
	if err != nil {
		Raise(L, err)
	}
	L.SetTop(0)
	L.Push(s.mustLoad(source, name))
	L.Call(0, lua.MultRet)
	return L.GetTop()
}

func (s *State) giveChunk(L *lua.LState, source, name string) int {
	chunk, err := s.Load(source, name)
	if err != nil {
		return give(L, lua.LNil, lua.LString(err.Error()))
	}
	return give(L, chunk)
}

// chunkName follows Lua: "=name" and "@name" are taken as they are, and all else is source.
func chunkName(given string) string {
	if strings.HasPrefix(given, "=") || strings.HasPrefix(given, "@") {
		return given[1:]
	}
	end := strings.IndexAny(given, "\r\n")
	if end < 0 {
		end = len(given)
	}
	if end = min(end, longestQuote); end < len(given) {
		return `[string "` + given[:end] + `..."]`
	}
	return `[string "` + given + `"]`
}
