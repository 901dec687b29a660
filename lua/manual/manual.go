// Package manual turns the modules' declarations into help texts, the reference and the editor stubs.
package manual

import (
	"slices"
	"strings"

	"patina/lua/bind"
)

// Manual describes a set of modules.
type Manual struct {
	modules []*bind.Module
	topics  []Topic
}

// Topic is one thing that is declared: a module, a function, a member, a class or a method.
type Topic struct {
	Name     string // "sim", "sim.run", "frame.Frame" or "frame.Frame:where"
	Example  string
	Module   *bind.Module
	Function *bind.Function // of a function or a method

	heading  string
	doc      string
	sections []section
}

// section is a titled list, such as a function's options.
type section struct {
	title string
	rows  []row
}

type row struct {
	name, kind, fallback, doc string
}

// New describes the modules.
func New(modules []*bind.Module) *Manual {
	bind.Register(modules...)
	m := &Manual{modules: modules}
	for _, module := range modules {
		for _, topic := range topicsOf(module) {
			topic.Module = module
			m.topics = append(m.topics, topic)
		}
	}
	return m
}

// Topics lists everything that is declared, module by module.
func (m *Manual) Topics() []Topic { return m.topics }

// Topic finds a topic by its exact name, or gives nil.
func (m *Manual) Topic(name string) *Topic {
	if i := slices.IndexFunc(m.topics, func(t Topic) bool { return t.Name == name }); i >= 0 {
		return &m.topics[i]
	}
	return nil
}

// Heading is the topic's name with its arguments and results.
func (t *Topic) Heading() string { return t.heading }

// Summary is the first sentence of the topic's description.
func (t *Topic) Summary() string { return summary(t.doc) }

func topicsOf(module *bind.Module) []Topic {
	prefix := module.Name + "."
	if module.Global {
		prefix = ""
	}
	functions, members, types := section{title: "Functions"}, section{title: "Values"}, section{title: "Types"}
	var topics []Topic
	add := func(list *section, added ...Topic) {
		list.rows = append(list.rows, row{name: added[0].Name, doc: added[0].Summary()})
		topics = append(topics, added...)
	}
	for i := range module.Functions {
		add(&functions, functionTopic(prefix, &module.Functions[i]))
	}
	for _, member := range module.Members {
		name := prefix + member.Name
		add(&members, Topic{Name: name, heading: name + ": " + brief(member.Kind), doc: member.Doc, Example: member.Example})
	}
	for _, class := range module.Classes {
		add(&types, classTopics(class.Info())...)
	}
	own := Topic{Name: module.Name, heading: module.Name, doc: module.Doc, Example: module.Example}
	own.sections = []section{functions, members, types}
	return append([]Topic{own}, topics...)
}

func functionTopic(prefix string, f *bind.Function) Topic {
	heading := prefix + f.Name + "(" + bind.Signature(f.Params, f.Options) + ")"
	if len(f.Params) == 0 && len(f.Options) > 0 {
		heading = prefix + f.Name + "{ options }"
	}
	if f.Returns != nil {
		heading += " -> " + brief(f.Returns)
	}
	return Topic{
		Name: prefix + f.Name, Function: f, Example: f.Example, heading: heading, doc: f.Doc,
		sections: []section{
			{"Parameters", paramRows("", f.Params, 0)},
			{"Options", paramRows("", f.Options, 0)},
			{"Result", innerRows("", f.Returns, 0)},
		},
	}
}

func classTopics(class *bind.ClassInfo) []Topic {
	methods := section{title: "Methods"}
	topics := []Topic{{Name: class.Name, heading: class.Name, doc: class.Doc, Example: class.Example}}
	for i, method := range class.Methods {
		topics = append(topics, functionTopic(class.Name+":", &class.Methods[i]))
		name := ":" + method.Name + "(" + bind.Signature(method.Params, method.Options) + ")"
		methods.rows = append(methods.rows, row{name: name, doc: summary(method.Doc)})
	}
	topics[0].sections = []section{{"Fields", paramRows("", class.Fields, 0)}, {"Operators", operatorRows(class)}, methods}
	return topics
}

func operatorRows(class *bind.ClassInfo) []row {
	var rows []row
	if class.HasLen {
		rows = append(rows, row{name: "#x", kind: "whole number"})
	}
	if class.Item != nil {
		rows = append(rows, row{name: "x[i]", kind: brief(class.Item)})
	}
	if class.Entry != nil {
		rows = append(rows, row{name: "x[name]", kind: brief(class.Entry)})
	}
	for _, operator := range class.Operators {
		name := "x " + operator.Name + " y"
		if operator.Name == "()" {
			name = "x(" + bind.Signature(operator.Params, operator.Options) + ")"
		}
		rows = append(rows, row{name: name, kind: brief(operator.Returns), doc: operator.Doc})
	}
	return rows
}

// summary is the first sentence.
func summary(doc string) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(doc), "\n\n")
	paragraph = strings.Join(strings.Fields(paragraph), " ")
	if sentence, _, several := strings.Cut(paragraph, ". "); several {
		return sentence + "."
	}
	return paragraph
}

// dedent removes the blank lines round a text, and the tabs that its lines have from Go's indentation.
func dedent(text string) string {
	lines := strings.Split(strings.Trim(text, "\n\t"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, "\t")
	}
	return strings.Join(lines, "\n")
}
