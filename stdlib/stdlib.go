// Package stdlib embeds the modules that are written in Lua. The file NAME.lua is
// the module NAME, which is also a global; DIR/NAME.lua is require "DIR.NAME".
package stdlib

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *
var files embed.FS

// Folder starts the chunk name of every embedded module.
const Folder = "stdlib/"

// Names lists the modules.
func Names() []string {
	var names []string
	for _, pattern := range []string{"*.lua", "*/*.lua"} {
		paths, _ := fs.Glob(files, pattern) // fails only for a malformed pattern
		for _, path := range paths {
			names = append(names, strings.ReplaceAll(strings.TrimSuffix(path, ".lua"), "/", "."))
		}
	}
	return names
}

// Source returns a module's text and the name that messages give its chunk.
func Source(name string) (source, chunk string, ok bool) {
	path := strings.ReplaceAll(name, ".", "/") + ".lua"
	text, err := files.ReadFile(path)
	return string(text), Folder + path, err == nil
}
