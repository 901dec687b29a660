package manual

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"patina/lua/bind"
	"patina/lua/inspect"
)

const (
	widestText = 110 // columns; longer lines are hard to follow
	widestName = 26  // a longer one gets a line of its own
	shortKind  = 20  // a longer type does too
	margin     = 2
)

// sheet lays text out for a terminal.
type sheet struct {
	strings.Builder
	screen bind.Screen
}

// Overview lists the modules and the pages, and says how to learn more.
func (m *Manual) Overview(screen bind.Screen) string {
	s := &sheet{screen: screen}
	s.title("Patina: a scripting workbench for people who study and run supercomputers")
	modules := section{title: "Modules"}
	for _, module := range m.modules {
		modules.rows = append(modules.rows, row{name: module.Name, doc: summary(module.Doc)})
	}
	s.section(modules)
	s.section(section{"Help", []row{
		{name: "help(sim.run)", doc: "Describes a function, a module or any value. Also ?sim.run, or patina help sim.run."},
		{name: `help "backfill"`, doc: "Searches the reference and the manual."},
		{name: `help "tutorial"`, doc: "Shows a page of the manual: " + strings.Join(pageNames(), ", ") + "."},
	}})
	s.section(section{"At the prompt", []row{
		{name: "Tab", doc: "Completes names, options, their values, columns and files."},
		{name: "_", doc: "Is the last value. End an entry with ; to hide its value."},
		{name: "%help", doc: "Lists the prompt's keys and commands, such as %save FILE."},
	}})
	return s.String()
}

// Text is the topic's help.
func (t *Topic) Text(screen bind.Screen) string {
	s := &sheet{screen: screen}
	s.title(t.heading)
	for paragraph := range strings.SplitSeq(dedent(t.doc), "\n\n") {
		s.WriteByte('\n')
		s.paragraph(paragraph)
	}
	for _, part := range t.sections {
		s.section(part)
	}
	if t.Example != "" {
		s.WriteByte('\n')
		s.title("Example")
		s.verbatim(dedent(t.Example))
	}
	if t.Name == t.Module.Name && pageText(t.Name) != "" {
		fmt.Fprintf(s, "\nThe manual has more: help %q\n", t.Name+".md")
	}
	return s.String()
}

func (s *sheet) title(text string) {
	s.WriteString(inspect.Bold.Paint(text, s.screen.Color) + "\n")
}

// paragraph wraps prose, and leaves lists and indented code as they were written.
func (s *sheet) paragraph(text string) {
	if strings.HasPrefix(text, "- ") || strings.Contains(text, "\n- ") || strings.Contains("\n"+text, "\n  ") {
		s.verbatim(text)
		return
	}
	for _, line := range s.wrap(text, margin) {
		s.verbatim(line)
	}
}

func (s *sheet) verbatim(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		s.WriteString(strings.TrimRight(strings.Repeat(" ", margin)+line, " ") + "\n")
	}
}

func (s *sheet) section(part section) {
	if len(part.rows) == 0 {
		return
	}
	s.WriteByte('\n')
	s.title(part.title)
	column := 0
	for _, r := range part.rows {
		if len(r.name) <= min(widestName, s.screen.Width/3) {
			column = max(column, len(r.name))
		}
	}
	for _, r := range part.rows {
		s.row(r, margin+column+margin)
	}
}

func (s *sheet) row(r row, indent int) {
	kind := r.kind
	if r.fallback != "" {
		kind += "; default " + r.fallback
	}
	lines := s.wrap(kind, indent)
	for i, line := range lines {
		lines[i] = inspect.Faint.Paint(line, s.screen.Color)
	}
	if joined := s.wrap(kind+": "+r.doc, indent); len(lines) == 1 && r.doc != "" && len(kind) <= shortKind && strings.HasPrefix(joined[0], kind) {
		joined[0] = lines[0] + joined[0][len(kind):]
		lines = joined
	} else {
		lines = append(lines, s.wrap(r.doc, indent)...)
	}
	s.WriteString(strings.Repeat(" ", margin) + inspect.Cyan.Paint(r.name, s.screen.Color))
	column := margin + len(r.name)
	for _, line := range lines {
		if column+margin > indent {
			s.WriteByte('\n')
			column = 0
		}
		s.WriteString(strings.Repeat(" ", indent-column) + line)
		column = indent
	}
	s.WriteByte('\n')
}

// wrap breaks text into lines that fit beside an indent.
func (s *sheet) wrap(text string, indent int) []string {
	room := min(s.screen.Width, widestText) - indent
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && runewidth.StringWidth(lines[last]+" "+word) < room {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
