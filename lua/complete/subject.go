package complete

import (
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/bind"
	"patina/lua/lexer"
)

// subject is what is known about an expression: its value, or else what was declared about it.
type subject struct {
	value    lua.LValue // nil if unknown
	kinds    []*bind.Kind
	classes  []*bind.ClassInfo
	function *bind.Function
	columns  []string // a method's result is taken to keep those of its receiver
}

// subjectBefore follows the expression that ends before token end.
func (p *probe) subjectBefore(end int) subject {
	start := p.chainStart(end)
	if start == end || p.exhausted() {
		return subject{}
	}
	s := p.variable(start)
	for i := start + 1; i < end; {
		next := p.pastSuffix(i)
		switch token := p.at(i); {
		case token.Is(".", ":"):
			s = p.index(s, lua.LString(p.at(i+1).Text))
		case token.Is("[") && next == i+3:
			s = p.index(s, literal(p.at(i+1)))
		case token.Is("["):
			s = p.declaredEntry(s, lua.LNumber(1))
		case s.function != nil:
			s = declared(alternatives(s.function.Returns), s.columns)
		default:
			s = subject{}
		}
		i = next
	}
	return s
}

// pastSuffix skips one of .name, :name, [key], (arguments), {table} and "text".
func (p *probe) pastSuffix(i int) int {
	switch {
	case p.at(i).Is(".", ":"):
		return i + 2
	case p.at(i).Kind == lexer.String:
		return i + 1
	}
	next := i + 1
	for next < len(p.tokens) && p.parent[next] >= i {
		next++
	}
	return next
}

func literal(token lexer.Token) lua.LValue {
	if token.Kind == lexer.String {
		return lua.LString(token.Text[1 : len(token.Text)-1])
	}
	if n, err := strconv.Atoi(token.Text); err == nil {
		return lua.LNumber(n)
	}
	return lua.LNumber(1) // any item shows what the items are like
}

func (p *probe) variable(at int) subject {
	name := p.at(at).Text
	for open := p.enclosing(at); open >= 0; open = p.enclosing(open) {
		if position := p.parameterPosition(open, name); position >= 0 {
			return parameter(p.expectedAt(open), position)
		}
	}
	if value, ok := p.Locals()[name]; ok {
		return p.known(value)
	}
	return p.index(subject{value: p.State.L.G.Global}, lua.LString(name))
}

// parameterPosition finds a name among the parameters of the function at token open, or gives -1.
func (p *probe) parameterPosition(open int, name string) int {
	if !p.at(open).Is("function") || !p.at(open+1).Is("(") {
		return -1
	}
	for i := open + 2; p.at(i).Kind == lexer.Name; i += 2 {
		if p.at(i).Is(name) {
			return (i - open - 2) / 2
		}
		if !p.at(i + 1).Is(",") {
			break
		}
	}
	return -1
}

// parameter reads a parameter's class from a type such as "fun(job: sim.Job, s: sim.State): number".
func parameter(kinds []*bind.Kind, position int) subject {
	for _, kind := range kinds {
		_, list, isFunction := strings.Cut(kind.LuaType(), "fun(")
		list, _, _ = strings.Cut(list, ")")
		if params := strings.Split(list, ","); isFunction && position < len(params) {
			_, luaType, _ := strings.Cut(params[position], ":")
			return declared([]*bind.Kind{{Type: strings.TrimSpace(luaType)}}, nil)
		}
	}
	return subject{}
}

func declared(kinds []*bind.Kind, columns []string) subject {
	s := subject{kinds: kinds, columns: columns}
	for _, kind := range kinds {
		s.classes = append(s.classes, kind.Classes()...)
		if class := bind.ClassNamed(kind.Type); class != nil {
			s.classes = append(s.classes, class)
		}
	}
	return s
}

func (p *probe) known(value lua.LValue) subject {
	s := subject{value: value}
	if class, object := bind.ClassOf(value); class != nil {
		s.classes, s.columns = []*bind.ClassInfo{class}, class.Columns(object)
	} else if topic := p.Manual.TopicOf(p.State.L, value); topic != nil {
		s.function = topic.Function
	}
	return s
}

func (p *probe) index(of subject, key lua.LValue) subject {
	if of.value == nil {
		return p.declaredEntry(of, key)
	}
	read := p.State.L.NewFunction(func(L *lua.LState) int {
		L.Push(L.GetTable(of.value, key))
		return 1
	})
	value, err := bind.NewCallback(p.State.L, read).Call()
	if err != nil {
		return subject{}
	}
	s := p.known(value)
	if s.function != nil {
		s.columns = of.columns
	}
	return s
}

func (p *probe) declaredEntry(of subject, key lua.LValue) subject {
	name, _ := key.(lua.LString)
	kinds := entryKinds(of.kinds, string(name))
	for _, class := range of.classes {
		if i := slices.IndexFunc(class.Methods, func(m bind.Function) bool { return m.Name == string(name) }); i >= 0 {
			return subject{function: &class.Methods[i], columns: of.columns}
		}
		kinds = append(kinds, entryKinds([]*bind.Kind{bind.Record(class.Fields...)}, string(name))...)
		if name == "" {
			kinds = append(kinds, alternatives(class.Item)...)
		}
	}
	return declared(kinds, nil)
}

// members lists what may follow a dot, and what may follow a colon.
func (s subject) members(L *lua.LState) (fields, methods []string) {
	for _, kind := range s.kinds {
		for _, field := range kind.Fields {
			fields = append(fields, field.Name)
		}
	}
	for _, class := range s.classes {
		for _, field := range class.Fields {
			fields = append(fields, field.Name)
		}
		for _, method := range class.Methods {
			methods = append(methods, method.Name)
		}
	}
	if class, object := bind.ClassOf(s.value); class != nil {
		return append(fields, class.Names(object)...), methods
	}
	for _, table := range ancestry(L, s.value) {
		for _, key := range keys(table) {
			fields = append(fields, key)
			if table.RawGetString(key).Type() == lua.LTFunction {
				methods = append(methods, key)
			}
		}
	}
	return fields, methods
}

// ancestry lists a value, if it is a table, and the tables that it inherits from by __index.
func ancestry(L *lua.LState, value lua.LValue) []*lua.LTable {
	var tables []*lua.LTable
	for value != nil && value != lua.LNil {
		table, ok := value.(*lua.LTable)
		if ok && !slices.Contains(tables, table) {
			tables = append(tables, table)
		} else if tables != nil || value.Type() == lua.LTFunction {
			break
		}
		if value = L.GetMetaField(value, "__index"); value.Type() != lua.LTTable {
			break
		}
	}
	return tables
}

func keys(table *lua.LTable) []string {
	var names []string
	table.ForEach(func(key, _ lua.LValue) {
		if name, ok := key.(lua.LString); ok {
			names = append(names, string(name))
		}
	})
	return names
}
