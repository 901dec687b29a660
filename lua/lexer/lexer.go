// Package lexer splits Lua source into tokens with their byte positions. It accepts any text,
// unfinished or wrong, which is what completion and error carets have to work on.
package lexer

import (
	"slices"
	"strings"
)

// Kind is the sort of a token.
type Kind int

// The sorts of token. Comments and white space give none.
const (
	None Kind = iota
	Name
	Keyword
	Number
	String
	OpenString // runs to the end of its line, or of the source
	Symbol
)

// Token is a piece of source.
type Token struct {
	Kind  Kind
	Text  string
	Start int
}

// End is the position just past the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// Is reports whether the token is one of these names, keywords or symbols.
func (t Token) Is(texts ...string) bool { return slices.Contains(texts, t.Text) }

// Opens reports whether the token opens a bracket or a block. A loop is opened by its do.
func (t Token) Opens() bool { return t.Is("(", "{", "[", "function", "do", "if", "repeat") }

// Closes reports whether the token closes a bracket or a block.
func (t Token) Closes() bool { return t.Is(")", "}", "]", "end", "until") }

// Keywords lists Lua's reserved words.
func Keywords() []string {
	return []string{
		"and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in",
		"local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
	}
}

// IsName reports whether text may name a variable or follow a dot.
func IsName(text string) bool {
	return text != "" && !isDigit(text[0]) && wordLength(text) == len(text) && !slices.Contains(Keywords(), text)
}

// Split gives the tokens of source.
func Split(source string) []Token {
	var tokens []Token
	for at := 0; at < len(source); {
		kind, length := scan(source[at:])
		if kind != None {
			tokens = append(tokens, Token{kind, source[at : at+length], at})
		}
		at += length
	}
	return tokens
}

func scan(text string) (kind Kind, length int) {
	switch first := text[0]; {
	case first <= ' ':
		return None, 1
	case strings.HasPrefix(text, "--"):
		if kind, length := longString(text[2:]); kind != None {
			return None, 2 + length
		}
		line, _, _ := strings.Cut(text, "\n")
		return None, len(line)
	case isDigit(first) || first == '.' && len(text) > 1 && isDigit(text[1]):
		return Number, numberLength(text)
	case isWordByte(first):
		if length = wordLength(text); IsName(text[:length]) {
			return Name, length
		}
		return Keyword, length
	case first == '"' || first == '\'':
		return quotedString(text)
	}
	if kind, length := longString(text); kind != None {
		return kind, length
	}
	for _, symbol := range []string{"...", "..", "::", "==", "~=", "<=", ">="} {
		if strings.HasPrefix(text, symbol) {
			return Symbol, len(symbol)
		}
	}
	return Symbol, 1
}

func quotedString(text string) (Kind, int) {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\n':
			return OpenString, i
		case text[0]:
			return String, i + 1
		}
	}
	return OpenString, len(text)
}

func longString(text string) (Kind, int) {
	rest, bracketed := strings.CutPrefix(text, "[")
	if !bracketed {
		return None, 0
	}
	level := len(rest) - len(strings.TrimLeft(rest, "="))
	if !strings.HasPrefix(rest[level:], "[") {
		return None, 0
	}
	closing := "]" + rest[:level] + "]"
	if at := strings.Index(text, closing); at >= 0 {
		return String, at + len(closing)
	}
	return OpenString, len(text)
}

func numberLength(text string) int {
	for i := 1; i < len(text); i++ {
		exponentSign := (text[i] == '-' || text[i] == '+') && (text[i-1] == 'e' || text[i-1] == 'E')
		if !isWordByte(text[i]) && text[i] != '.' && !exponentSign {
			return i
		}
	}
	return len(text)
}

func wordLength(text string) int {
	length := 0
	for length < len(text) && isWordByte(text[length]) {
		length++
	}
	return length
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return c == '_' || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
