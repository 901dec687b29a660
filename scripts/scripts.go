// Package scripts embeds the studies and the examples. Adding a file adds one;
// its first line, a comment, is the summary that lists show.
package scripts

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed *
var files embed.FS

// Script is one embedded Lua program.
type Script struct {
	Name, Summary, Source string
}

// Studies returns the studies, sorted by name.
func Studies() []Script { return read("studies") }

// Examples returns the examples, sorted by name.
func Examples() []Script { return read("examples") }

func read(folder string) []Script {
	// Neither call can fail: the pattern is well formed and the files are embedded.
	paths, _ := fs.Glob(files, folder+"/*.lua")
	scripts := make([]Script, len(paths))
	for i, file := range paths {
		source, _ := files.ReadFile(file)
		firstLine, _, _ := strings.Cut(string(source), "\n")
		scripts[i] = Script{
			Name:    strings.TrimSuffix(path.Base(file), ".lua"),
			Summary: strings.TrimLeft(firstLine, "- "),
			Source:  string(source),
		}
	}
	return scripts
}
