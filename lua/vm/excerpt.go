package vm

import (
	"strings"

	"patina/lua/lexer"
	"patina/lua/vm/internal/peek"
)

// longestExcerpt is the longest source line that is worth showing, in bytes.
const longestExcerpt = 200

// usersSource finds the text of a chunk among some calls.
func usersSource(name string, calls []*peek.Frame) string {
	for _, call := range calls {
		if chunk, _, ok := ChunkOf(call.Fn.Proto); ok && chunk.Name == name && isUsers(call) {
			return chunk.Source
		}
	}
	return ""
}

// excerpt shows the line of the error, with a caret under the place.
func (e *Error) excerpt() string {
	lines := strings.SplitN(e.Source, "\n", e.Position.Line)
	if e.Position.Line < 1 || e.Position.Line > len(lines) {
		return ""
	}
	rest := lines[len(lines)-1]
	tokens := leadingTokens(rest)
	if len(tokens) == 0 {
		return ""
	}
	at := min(e.Column-1, len(rest))
	if strings.Contains(e.Message, "near '<eof>'") {
		at = tokens[len(tokens)-1].End()
	} else if e.Column < 1 {
		at = culprit(tokens, e.Message).Start
	}
	start := strings.LastIndexByte(rest[:at], '\n') + 1
	line, _, _ := strings.Cut(rest[start:], "\n")
	if len(line) > longestExcerpt {
		return ""
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, rest[start:at])
	return "\n  " + strings.TrimRight(line, "\r") + "\n  " + indent + "^"
}

// leadingTokens gives the tokens of the first line, and of the tables that it opens:
// a call's error names the call's line, while the wrong option may stand further down.
func leadingTokens(source string) []lexer.Token {
	const enough = 20 * longestExcerpt
	line, _, _ := strings.Cut(source, "\n")
	tokens, depth := lexer.Split(source[:min(len(source), enough)]), 0
	for i, token := range tokens {
		switch {
		case token.Start > len(line) && depth <= 0:
			return tokens[:i]
		case token.Is("{"):
			depth++
		case token.Is("}"):
			depth--
		}
	}
	return tokens
}

// culprit picks the token that a message is about, since a running chunk knows only its lines.
func culprit(tokens []lexer.Token, message string) lexer.Token {
	for _, name := range suspects(message) {
		for _, token := range tokens {
			if name != "" && strings.Trim(token.Text, `"'`) == name {
				return token
			}
		}
	}
	return tokens[0]
}

// suspects lists, best first, the name that a message quotes, the argument that it blames, and the function:
// of `sim.run: stop.time must be ...` they are none, time and run.
func suspects(message string) []string {
	var quoted string
	message, _, _ = strings.Cut(message, " (") // a hint names what is not there
	if open := strings.IndexAny(message, `"'`); open >= 0 {
		quoted, _, _ = strings.Cut(message[open+1:], message[open:open+1])
	}
	function, problem, _ := strings.Cut(message, ": ")
	argument, _, _ := strings.Cut(problem, " ")
	lastName := func(path string) string { return path[strings.LastIndexAny(path, ".:")+1:] }
	return []string{quoted, lastName(strings.TrimSuffix(argument, ":")), lastName(function), "error", "assert"}
}
