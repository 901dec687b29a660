package bind

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Words says what the kind wants, so as to follow "must be".
func (k *Kind) Words() string {
	if k.Wants != "" {
		return k.Wants
	}
	switch k.shape {
	case choice:
		return orList(mapSlice(k.Choices, strconv.Quote))
	case list:
		return "a list, each item " + k.Element.Words()
	case mapping:
		return "a table by name, each value " + k.Element.Words()
	case record:
		return "a table {" + strings.Join(paramNames(k.Fields), ", ") + "}"
	case either:
		return orList(mapSlice(k.Alternatives, (*Kind).Words))
	case object:
		if classes := classesFor(k.goType); len(classes) > 0 {
			return orList(mapSlice(classes, func(c *ClassInfo) string { return c.Noun }))
		}
	}
	return "a value of type " + k.LuaType()
}

// LuaType is the kind as the Lua language server writes it.
func (k *Kind) LuaType() string {
	if k.Type != "" {
		return k.Type
	}
	switch k.shape {
	case choice:
		return strings.Join(mapSlice(k.Choices, strconv.Quote), "|")
	case list:
		return grouped(k.Element.LuaType()) + "[]"
	case mapping:
		return "table<string, " + k.Element.LuaType() + ">"
	case record:
		return "{ " + strings.Join(mapSlice(k.Fields, fieldType), ", ") + " }"
	case either:
		return strings.Join(mapSlice(k.Alternatives, func(a *Kind) string { return enclosed(a.LuaType()) }), "|")
	case tuple:
		return strings.Join(mapSlice(k.Parts, func(p *Kind) string { return enclosed(p.LuaType()) }), ", ")
	case object:
		if classes := k.Classes(); len(classes) > 0 {
			return strings.Join(mapSlice(classes, func(c *ClassInfo) string { return c.Name }), "|")
		}
		return "userdata"
	}
	return "any"
}

// Classes lists the classes that a kind made by Of accepts.
func (k *Kind) Classes() []*ClassInfo {
	if k.shape != object {
		return nil
	}
	return classesFor(k.goType)
}

func fieldType(p Param) string {
	name := p.Name
	if p.Variadic {
		name = "[integer]"
	} else if !p.Required {
		name += "?"
	}
	return fmt.Sprintf("%s: %s", name, enclosed(p.Kind.LuaType()))
}

// enclosed keeps a function's return type from swallowing what follows it.
func enclosed(luaType string) string {
	if strings.HasPrefix(luaType, "fun(") {
		return "(" + luaType + ")"
	}
	return luaType
}

func grouped(luaType string) string {
	if strings.Contains(luaType, "|") {
		return "(" + luaType + ")"
	}
	return enclosed(luaType)
}

func orList(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " or " + items[len(items)-1]
}

func mapSlice[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

func paramNames(params []Param) []string {
	return mapSlice(params, func(p Param) string { return p.Name })
}

// Signature lists the arguments of a function as they stand between its parentheses.
func Signature(params, options []Param) string {
	names := mapSlice(params, func(p Param) string {
		switch {
		case p.Variadic:
			return p.Name + "..."
		case !p.IsNeeded():
			return p.Name + "?"
		}
		return p.Name
	})
	if len(options) > 0 {
		name := "options?"
		if slices.ContainsFunc(options, func(p Param) bool { return p.Required }) {
			name = "options"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
