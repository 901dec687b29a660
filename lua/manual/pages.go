package manual

import (
	"io/fs"
	"strings"

	"patina/docs"
	"patina/lua/bind"
	"patina/lua/inspect"
)

// pageNames lists the written pages of the manual, without ".md".
func pageNames() []string {
	paths, _ := fs.Glob(docs.Pages, "*.md") // fails only for a malformed pattern
	var names []string
	for _, path := range paths {
		if path != "README.md" {
			names = append(names, strings.TrimSuffix(path, ".md"))
		}
	}
	return names
}

// pageText gives "" if there is no such page.
func pageText(name string) string {
	text, _ := docs.Pages.ReadFile(strings.TrimSuffix(name, ".md") + ".md")
	return string(text)
}

// showPage leaves Markdown as it is, but for bold headings and indented code.
func showPage(text string, screen bind.Screen) string {
	s := &sheet{screen: screen}
	inCode := false
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			inCode = !inCode
		case inCode:
			s.verbatim(inspect.Cyan.Paint(line, screen.Color))
		case strings.HasPrefix(line, "#"):
			s.title(line)
		default:
			s.WriteString(line + "\n")
		}
	}
	return s.String()
}
