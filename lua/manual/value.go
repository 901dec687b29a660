package manual

import (
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/bind"
	"patina/lua/inspect"
	"patina/lua/vm"
)

// TopicOf finds what is declared about a module, a function or an object, or gives nil.
func (m *Manual) TopicOf(L *lua.LState, v lua.LValue) *Topic {
	if class, _ := bind.ClassOf(v); class != nil {
		return m.Topic(class.Name)
	}
	name, _ := bind.NameOf(L, v)
	return m.Topic(name)
}

// HelpOn describes any Lua value. A string is a query.
func (m *Manual) HelpOn(s *vm.State, v lua.LValue, screen bind.Screen) (string, error) {
	if query, ok := v.(lua.LString); ok {
		return m.Help(string(query), screen)
	}
	if topic := m.TopicOf(s.L, v); topic != nil {
		return topic.Text(screen), nil
	}
	if fn, ok := v.(*lua.LFunction); ok {
		return describeFunction(fn), nil
	}
	text, err := inspect.Format(s, v, inspect.Options{Width: screen.Width, Depth: 1, Items: screen.Height, Color: screen.Color})
	return fmt.Sprintf("A Lua %s: %s\n", v.Type(), text), err
}

// describeFunction gives the parameters of a function written in Lua, and the comment above it.
func describeFunction(fn *lua.LFunction) string {
	chunk, _, ok := vm.ChunkOf(fn.Proto)
	if !ok {
		return "A built-in function. The Lua 5.1 manual describes Lua's own, and help \"language\" lists what differs here.\n"
	}
	lines := strings.Split(chunk.Source, "\n")
	line := min(max(fn.Proto.LineDefined, 1), len(lines))
	first := line - 1
	for first > 0 && strings.HasPrefix(strings.TrimSpace(lines[first-1]), "--") {
		first--
	}
	var params []string
	for _, local := range fn.Proto.DbgLocals[:min(int(fn.Proto.NumParameters), len(fn.Proto.DbgLocals))] {
		params = append(params, local.Name)
	}
	heading := fmt.Sprintf("function(%s), defined at %s:%d", strings.Join(params, ", "), chunk.Name, line)
	return inspect.Inert(strings.Join(slices.Concat([]string{heading}, lines[first:line-1]), "\n")) + "\n"
}
