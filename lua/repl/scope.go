package repl

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/bind"
	"patina/lua/vm"
)

// scope holds the locals that earlier entries declared. They are the very cells that those
// entries' functions captured, so both see an assignment, and a later `local` only hides one.
type scope map[string]*lua.Upvalue

func (s scope) values() map[string]lua.LValue {
	values := make(map[string]lua.LValue, len(s))
	for name, cell := range s {
		values[name] = cell.Value()
	}
	return values
}

func (s scope) assign(state *vm.State, name string, value lua.LValue) {
	if cell, ok := s[name]; ok {
		cell.SetValue(value)
	} else {
		state.L.G.Global.RawSetString(name, value)
	}
}

// run gives an entry's values, and keeps its locals.
func (s scope) run(state *vm.State, e *entry, args []any) ([]lua.LValue, error) {
	chunk, err := state.Load(s.wrap(e), e.name)
	if err != nil {
		return nil, err
	}
	made, err := bind.NewCallback(state.L, chunk).Call()
	if err != nil {
		return nil, err
	}
	body := made.(*lua.LFunction)
	for i, name := range body.Proto.DbgUpvalues {
		body.Upvalues[i] = s[name]
	}
	values, err := bind.NewCallback(state.L, body).All(nil, args...)
	if err != nil || !e.exportsLocals() || len(values) != 1 {
		return values, err
	}
	inner := body.Proto.FunctionPrototypes
	keeper, ok := values[0].(*lua.LFunction)
	if !ok || keeper.Proto != inner[len(inner)-1] {
		return values, nil // the entry returned early
	}
	for i, name := range keeper.Proto.DbgUpvalues {
		s[name] = keeper.Upvalues[i]
	}
	return nil, nil
}

func (e *entry) exportsLocals() bool { return len(e.locals) > 0 && !e.returns }

// wrap makes a chunk that returns the entry as a function whose upvalues stand for the earlier locals.
// That function returns one more, which captures the new locals. Line numbers stay as they were.
func (s scope) wrap(e *entry) string {
	var earlier []string
	seen := map[string]bool{}
	for _, token := range e.tokens {
		if s[token.Text] != nil && !seen[token.Text] {
			earlier, seen[token.Text] = append(earlier, token.Text), true
		}
	}
	head, body := "", e.code
	if earlier != nil {
		head = "local " + strings.Join(earlier, ", ") + "; "
	}
	switch {
	case e.expression: // a plain return would be a tail call, and leave no line for an error to name
		body = "return (function(...) return ... end)(" + e.code + "\n)"
	case e.exportsLocals():
		body += "\nreturn function() return " + strings.Join(e.locals, ", ") + " end"
	}
	return head + "return function(...) " + body + "\nend"
}
