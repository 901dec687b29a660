package manual

import (
	"fmt"
	"slices"
	"strings"

	"patina/lua/bind"
)

// deepestRecord stops the listing of a record that contains itself.
const deepestRecord = 4

// paramRows lists parameters, each followed by the fields of any record that it takes.
func paramRows(prefix string, params []bind.Param, depth int) []row {
	var rows []row
	for _, p := range params {
		r := row{name: prefix + p.Name, kind: brief(p.Kind), doc: p.Doc, fallback: literal(p.Default)}
		if p.Unit != "" && p.Kind != bind.Duration && !strings.Contains(r.kind, p.Unit+" from") {
			r.kind += " (" + p.Unit + ")"
		}
		if p.Variadic {
			r.name += "..."
		}
		if p.Required {
			r.kind += ", required"
		}
		rows = append(append(rows, r), innerRows(prefix+p.Name, p.Kind, depth+1)...)
	}
	return rows
}

func innerRows(path string, kind *bind.Kind, depth int) []row {
	switch {
	case kind == nil || depth > deepestRecord:
		return nil
	case kind.Element != nil && kind.IsList():
		return innerRows(path+"[i]", kind.Element, depth)
	case kind.Element != nil:
		return innerRows(path+"[name]", kind.Element, depth)
	}
	rows := paramRows(strings.TrimPrefix(path+".", "."), kind.Fields, depth)
	for _, inner := range slices.Concat(kind.Alternatives, kind.Parts) {
		for _, r := range innerRows(path, inner, depth) {
			single := r
			single.name = path + strings.TrimPrefix(r.name, path+"[i]")
			if !strings.HasPrefix(r.name, path+"[i]") || !slices.Contains(rows, single) { // one or a list of the same
				rows = append(rows, r)
			}
		}
	}
	return rows
}

// brief says what a kind is in a few words. The fields of a record get rows of their own.
func brief(kind *bind.Kind) string {
	switch {
	case kind == nil:
		return "any value"
	case kind.Wants == bind.Duration.Wants:
		return "duration"
	case strings.HasPrefix(kind.Type, "fun("):
		return briefFunction(kind.Type)
	case kind == bind.Number:
		return "number"
	case kind.Fields != nil:
		return "table"
	case kind.Alternatives != nil:
		named := slices.DeleteFunc(slices.Clone(kind.Alternatives), func(k *bind.Kind) bool { return k.Choices == nil })
		return briefs(append(named, kind.Alternatives...), " | ") // the choices first
	case kind.Parts != nil:
		return briefs(kind.Parts, ", ")
	case kind.Element != nil && kind.IsList():
		return "list of " + grouped(brief(kind.Element))
	case kind.Element != nil:
		return "table of " + grouped(brief(kind.Element)) + " by name"
	case kind.Choices != nil:
		return strings.ReplaceAll(kind.LuaType(), `"|"`, `" | "`)
	case kind.Wants != "" && kind.Classes() == nil && !slices.Contains([]*bind.Kind{bind.Bool, bind.Any}, kind) && !strings.ContainsAny(kind.Type, "<["):
		return strings.TrimPrefix(strings.TrimPrefix(kind.Words(), "a "), "an ")
	}
	return kind.LuaType()
}

// briefFunction keeps the names of a function type's parameters: "function(job, s)".
func briefFunction(luaType string) string {
	list, _, _ := strings.Cut(strings.TrimPrefix(luaType, "fun("), ")")
	var names []string
	for param := range strings.SplitSeq(list, ",") {
		if name, _, typed := strings.Cut(param, ":"); typed {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return "function(" + strings.Join(names, ", ") + ")"
}

func briefs(kinds []*bind.Kind, separator string) string {
	var words []string
	for _, kind := range kinds {
		if word := brief(kind); separator == ", " || !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return strings.Join(words, separator)
}

func grouped(words string) string {
	if strings.ContainsAny(words, "|,") {
		return "(" + words + ")"
	}
	return words
}

// literal writes a default as Lua.
func literal(value any) string {
	switch value.(type) {
	case nil:
		return ""
	case []string, []float64, []int, []any:
		items := fmt.Sprintf("%#v", value)
		return "{ " + items[strings.LastIndex(items, "{")+1:len(items)-1] + " }"
	case string:
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprint(value)
}
