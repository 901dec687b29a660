package repl

import (
	"iter"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/bind"
	"patina/lua/lexer"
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

// keepName is the function through which a running entry hands over each local that it has declared.
const keepName = "__keep_locals"

// run gives an entry's values. It keeps the locals that the entry got to, even if it then fails.
func (s scope) run(state *vm.State, e *entry, args []any) ([]lua.LValue, error) {
	chunk, err := state.Load(s.wrap(e), e.name)
	if err != nil {
		return nil, err
	}
	made, err := bind.NewCallback(state.L, chunk).Call(state.L.NewFunction(s.keep))
	if err != nil {
		return nil, err
	}
	body := made.(*lua.LFunction)
	for i, name := range body.Proto.DbgUpvalues {
		if name != keepName {
			body.Upvalues[i] = s[name]
		}
	}
	return bind.NewCallback(state.L, body).All(nil, args...)
}

// keep takes the cells that its argument, a function, has captured.
func (s scope) keep(L *lua.LState) int {
	holder := L.CheckFunction(1)
	if !holder.IsG {
		for i, name := range holder.Proto.DbgUpvalues {
			s[name] = holder.Upvalues[i]
		}
	}
	return 0
}

// wrap makes a chunk that returns the entry as a function whose upvalues stand for the earlier locals.
// Line numbers stay as they were.
func (s scope) wrap(e *entry) string {
	names := []string{keepName}
	for _, token := range e.tokens {
		if s[token.Text] != nil && !slices.Contains(names, token.Text) {
			names = append(names, token.Text)
		}
	}
	// A plain return would be a tail call, and leave no line for an error to name.
	body := "return (function(...) return ... end)(" + e.code + "\n)"
	if !e.expression {
		body = e.keepingLocals()
	}
	return "local " + strings.Join(names, ", ") + " = ...; return function(...) " + body + "\nend"
}

// keepingLocals is the entry's code with a call of keep after each top-level local statement.
func (e *entry) keepingLocals() string {
	var code strings.Builder
	copied := 0
	for i, token := range topLevel(e.tokens) {
		if token.Is("local") {
			end := e.tokens[i+statementLength(e.tokens[i:])-1].End()
			names := strings.Join(declaredNames(e.tokens[i:]), ", ")
			code.WriteString(e.code[copied:end] + " " + keepName + "(function() return " + names + " end) ")
			copied = end
		}
	}
	return code.String() + e.code[copied:]
}

// topLevel yields the tokens outside all brackets and blocks, counting those that open one.
func topLevel(tokens []lexer.Token) iter.Seq2[int, lexer.Token] {
	return func(yield func(int, lexer.Token) bool) {
		depth := 0
		for i, token := range tokens {
			if depth == 0 && !yield(i, token) {
				return
			}
			if token.Opens() {
				depth++
			} else if token.Closes() {
				depth--
			}
		}
	}
}

// statementLength finds the next statement: a word that follows a finished expression and cannot go on with it.
func statementLength(tokens []lexer.Token) int {
	for i, token := range topLevel(tokens) {
		if i == 0 {
			continue
		}
		before := tokens[i-1]
		finished := before.Closes() || before.Is("nil", "true", "false", "...") || before.Kind != lexer.Keyword && before.Kind != lexer.Symbol
		isWord := token.Kind == lexer.Name || token.Kind == lexer.Keyword && !token.Is("and", "or")
		if token.Is(";", "::") || finished && isWord {
			return i
		}
	}
	return len(tokens)
}

// declaredNames reads `local function f` or `local a, b`.
func declaredNames(tokens []lexer.Token) []string {
	if tokens[1].Is("function") {
		return []string{tokens[2].Text}
	}
	names := []string{tokens[1].Text}
	for i := 2; i < len(tokens) && tokens[i].Is(","); i += 2 {
		names = append(names, tokens[i+1].Text)
	}
	return names
}
