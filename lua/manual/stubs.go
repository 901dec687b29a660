package manual

import (
	"fmt"
	"slices"
	"strings"

	"patina/lua/bind"
	"patina/lua/lexer"
)

// stub is a file of annotations for the Lua language server.
type stub struct{ strings.Builder }

// Stubs gives the files from which the Lua language server learns the modules, by name.
func (m *Manual) Stubs() map[string]string {
	files := map[string]string{}
	for _, module := range m.modules {
		s := &stub{}
		s.module(module)
		files[module.Name+".lua"] = s.String()
	}
	return files
}

func (s *stub) line(format string, args ...any) {
	s.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

func (s *stub) comment(doc, example string) {
	text := dedent(doc)
	if example != "" {
		text += "\n\n```lua\n" + dedent(example) + "\n```"
	}
	for line := range strings.SplitSeq(text, "\n") {
		s.line("--- %s", line)
	}
}

func (s *stub) module(module *bind.Module) {
	s.line("---@meta %s\n-- %s", module.Name, generatedNote)
	prefix := ""
	if !module.Global {
		prefix = module.Name + "."
		s.line("")
		s.comment(module.Doc, module.Example)
		s.line("---@class %slib", module.Name)
		for _, member := range module.Members {
			s.field(bind.Param{Name: member.Name, Kind: member.Kind, Doc: member.Doc}, true)
		}
		s.line("%s = {}", module.Name)
	}
	for _, f := range module.Functions {
		s.function(prefix, prefix, f)
	}
	for _, class := range module.Classes {
		s.class(class.Info())
	}
	if !module.Global {
		s.line("\nreturn %s", module.Name)
	}
}

func (s *stub) class(class *bind.ClassInfo) {
	s.line("")
	s.comment(class.Doc, class.Example)
	s.line("---@class %s", class.Name)
	for _, field := range class.Fields {
		s.field(field, true)
	}
	if class.Item != nil {
		s.line("---@field [integer] %s", class.Item.LuaType())
	}
	if class.Entry != nil {
		s.line("---@field [string] %s", class.Entry.LuaType())
	}
	if class.HasLen {
		s.line("---@operator len: integer")
	}
	for _, operator := range class.Operators {
		s.operator(operator)
	}
	local := class.Name[strings.LastIndex(class.Name, ".")+1:]
	s.line("local %s = {}", local)
	for _, method := range class.Methods {
		s.function(local+":", class.Name+".", method)
	}
}

func (s *stub) operator(operator bind.Function) {
	switch operator.Name {
	case "()":
		s.line("---@overload %s", functionType(operator.Params, "", operator.Returns))
	case "<", "<=", "==": // the language server takes any comparison to give a boolean
	default:
		event := strings.TrimPrefix(bind.Metamethod(operator.Name), "__")
		s.line("---@operator %s(%s): %s", event, operator.Params[0].Kind.LuaType(), luaType(operator.Returns))
	}
}

func (s *stub) field(p bind.Param, present bool) {
	name := p.Name
	if p.Variadic {
		name = "[integer]"
	} else if !present {
		name += "?"
	}
	s.line("---@field %s %s %s", name, luaType(p.Kind), note(p))
}

// function writes a function, after a class for its options that is named from typePrefix.
func (s *stub) function(prefix, typePrefix string, f bind.Function) {
	params := f.Params
	if len(f.Options) > 0 {
		options := bind.Param{Name: "options", Kind: &bind.Kind{Type: typePrefix + f.Name + ".Options"}, Optional: true}
		s.line("\n---@class %s", options.Kind.Type)
		for _, option := range f.Options {
			s.field(option, option.Required)
			options.Optional = options.Optional && !option.Required
		}
		params = append(slices.Clone(params), options)
	}
	s.line("")
	s.comment(f.Doc, f.Example)
	names := s.params(params)
	for _, result := range results(f.Returns) {
		s.line("---@return %s", result.LuaType())
	}
	if last := len(f.Params) - 1; len(f.Options) > 0 && last >= 0 && !f.Params[last].IsNeeded() {
		self := ""
		if strings.HasSuffix(prefix, ":") {
			self = strings.TrimSuffix(typePrefix, ".")
		}
		s.line("---@overload %s", functionType(slices.Delete(params, last, last+1), self, f.Returns))
	}
	s.line("function %s%s(%s) end", prefix, f.Name, strings.Join(names, ", "))
}

// params writes the parameters and gives their names. Options after a variadic one are among its values.
func (s *stub) params(params []bind.Param) (names []string) {
	for i, p := range params {
		if p.Variadic {
			kinds := []*bind.Kind{p.Kind}
			if i+1 < len(params) {
				kinds = append(kinds, params[i+1].Kind)
			}
			s.line("---@param ... %s %s", bind.Either(kinds...).LuaType(), note(p))
			return append(names, "...")
		}
		s.line("---@param %s %s %s", paramName(p), p.Kind.LuaType(), note(p))
		names = append(names, strings.TrimSuffix(paramName(p), "?"))
	}
	return names
}

func paramName(p bind.Param) string {
	name := p.Name
	switch {
	case p.Variadic:
		return "..."
	case !lexer.IsName(name):
		name += "_"
	}
	if !p.IsNeeded() {
		name += "?"
	}
	return name
}

func functionType(params []bind.Param, self string, returns *bind.Kind) string {
	var parts []string
	if self != "" {
		parts = append(parts, "self: "+self)
	}
	for _, p := range params {
		parts = append(parts, paramName(p)+": "+p.Kind.LuaType())
	}
	if returns == nil {
		return "fun(" + strings.Join(parts, ", ") + ")"
	}
	return "fun(" + strings.Join(parts, ", ") + "): " + returns.LuaType()
}

func results(kind *bind.Kind) []*bind.Kind {
	switch {
	case kind == nil:
		return nil
	case kind.Parts != nil:
		return kind.Parts
	}
	return []*bind.Kind{kind}
}

func luaType(kind *bind.Kind) string {
	if kind == nil {
		return "any"
	}
	return kind.LuaType()
}

// note is a parameter's description on one line. The # keeps it apart from the type.
func note(p bind.Param) string {
	words := strings.Fields(p.Doc)
	if p.Unit != "" {
		words = append(words, "Unit:", p.Unit+".")
	}
	if p.Default != nil {
		words = append(words, "Default:", literal(p.Default)+".")
	}
	if len(words) == 0 {
		return ""
	}
	return "# " + strings.Join(words, " ")
}
