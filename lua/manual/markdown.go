package manual

import (
	"fmt"
	"slices"
	"strings"
)

const generatedNote = "Generated from the declarations under lua/modules by `go generate ./lua/modules`. Do not edit."

// Reference gives the Markdown files of the reference, by name.
func (m *Manual) Reference() map[string]string {
	files := map[string]string{}
	var index strings.Builder
	fmt.Fprintf(&index, "<!-- %s -->\n\n# Reference\n\n", generatedNote)
	index.WriteString("The same text as `help` gives. A name followed by `?` may be left out. ")
	index.WriteString("A duration is a number of seconds, or text such as `\"90m\"`, `\"36h\"`, `\"2d\"` or `\"5y\"`.\n\n")
	index.WriteString("| Module | Purpose |\n|---|---|\n")
	for _, module := range m.modules {
		fmt.Fprintf(&index, "| [%s](%[1]s.md) | %s |\n", module.Name, cell(summary(module.Doc)))
		var page strings.Builder
		fmt.Fprintf(&page, "<!-- %s -->\n", generatedNote)
		for _, topic := range m.topics {
			if topic.Module == module {
				m.writeMarkdown(&page, &topic)
			}
		}
		files[module.Name+".md"] = page.String()
	}
	files["README.md"] = index.String()
	return files
}

func (m *Manual) writeMarkdown(page *strings.Builder, t *Topic) {
	level := "##"
	if t.Name == t.Module.Name {
		level = "#"
	} else if strings.Contains(t.Name, ":") {
		level = "###"
	}
	fmt.Fprintf(page, "\n%s %s\n\n", level, t.Name)
	if t.heading != t.Name {
		fmt.Fprintf(page, "`%s`\n\n", t.heading)
	}
	page.WriteString(dedent(t.doc) + "\n")
	for _, part := range t.sections {
		if len(part.rows) > 0 {
			m.writeTable(page, t, part)
		}
	}
	if t.Example != "" {
		fmt.Fprintf(page, "\n```lua\n%s\n```\n", dedent(t.Example))
	}
}

// writeTable leaves out the columns that would be empty.
func (m *Manual) writeTable(page *strings.Builder, t *Topic, part section) {
	lines := [][]string{{part.title, "Type", "Default", "Meaning"}, {"---", "---", "---", "---"}}
	for _, r := range part.rows {
		lines = append(lines, []string{m.link(t, r), code(r.kind), code(r.fallback), cell(r.doc)})
	}
	page.WriteByte('\n')
	for _, line := range lines {
		for column, text := range line {
			if slices.ContainsFunc(lines[2:], func(line []string) bool { return line[column] != "" }) {
				page.WriteString("| " + text + " ")
			}
		}
		page.WriteString("|\n")
	}
}

// link makes the name of a row that stands for another topic a link to it.
func (m *Manual) link(from *Topic, r row) string {
	target, _, _ := strings.Cut(r.name, "(")
	if strings.HasPrefix(target, ":") {
		target = from.Name + target
	}
	if r.kind != "" || m.Topic(target) == nil {
		return code(r.name)
	}
	return fmt.Sprintf("[%s](#%s)", code(r.name), m.anchor(target))
}

// anchor is how Markdown viewers name a heading. They number those that differ only in case or punctuation.
func (m *Manual) anchor(name string) string {
	fold := func(name string) string { return strings.NewReplacer(".", "", ":", "").Replace(strings.ToLower(name)) }
	earlier := 0
	for _, topic := range m.topics {
		if topic.Name == name {
			break
		} else if fold(topic.Name) == fold(name) {
			earlier++
		}
	}
	if earlier > 0 {
		return fmt.Sprintf("%s-%d", fold(name), earlier)
	}
	return fold(name)
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + cell(text) + "`"
}

func cell(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "|", `\|`)
}
