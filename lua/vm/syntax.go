package vm

import (
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"patina/lua/vm/internal/codegen"
)

func syntaxError(cause error, source, name string) *Error {
	err := &Error{Message: cause.Error(), Position: Position{name, 1}, Source: source}
	var unparsed *parse.Error
	var uncompiled *codegen.Error
	switch {
	case errors.As(cause, &uncompiled):
		err.Position.Line, err.Message = uncompiled.Line, uncompiled.Message
	case !errors.As(cause, &unparsed):
	case unparsed.Pos.Line == parse.EOF:
		err.Position.Line = strings.Count(strings.TrimRight(source, "\n"), "\n") + 1
		err.Message = reword(unparsed.Message) + " near '<eof>'"
		err.Incomplete = unparsed.Message != "unterminated string" // a quote must close on its line
		if err.Incomplete && !strings.Contains(unparsed.Message, "multiline") {
			err.Message += " (is an 'end', a bracket or a value missing?)"
		}
	default:
		err.Position.Line = unparsed.Pos.Line
		if unparsed.Pos.Column == 0 { // the fault was the end of the line before
			err.Position.Line--
		}
		err.Message = fmt.Sprintf("%s near '%.40s'%s", reword(unparsed.Message), unparsed.Token, otherLanguageHint(unparsed.Token))
		err.Column = unparsed.Pos.Column
	}
	err.Value = lua.LString(err.Error())
	return err
}

func reword(message string) string {
	switch message {
	case "parse error":
		return "syntax error: expected an assignment or a call"
	case "Invalid token", "Invalid '~' token":
		return "unexpected symbol"
	case "unterminated string":
		return "unfinished string"
	case "unterminated multiline string":
		return "unfinished long string"
	case "invalid multiline comment":
		return "unfinished long comment"
	}
	return message
}

func otherLanguageHint(token string) string {
	switch token {
	case "!":
		return " (Lua writes ~= and not)"
	case "&", "|":
		return " (Lua writes and, or)"
	}
	return ""
}
