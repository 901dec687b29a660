package lexer

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	const letters = " nk#s?+" // by Kind
	for source, want := range map[string]string{
		`local x = 1e-3 -- note`:    `k:local n:x +:= #:1e-3`,
		`f"a\"b"..'c`:               `n:f s:"a\"b" +:.. ?:'c`,
		"--[[ a\nb ]] t[ [=[]]]=]]": "n:t +:[ s:[=[]]]=] +:]",
		"a.b:c(...) ~= [[x":         "n:a +:. n:b +:: n:c +:( +:... +:) +:~= ?:[[x",
	} {
		var got []string
		for _, token := range Split(source) {
			got = append(got, string(letters[token.Kind])+":"+token.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s", source, got)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("x = [==[ a ]==] .. 'b\\' --[[")
	f.Fuzz(func(t *testing.T, source string) {
		end := 0
		for _, token := range Split(source) {
			if token.Start < end || token.Text == "" || source[token.Start:token.End()] != token.Text {
				t.Fatalf("misplaced token %+v", token)
			}
			end = token.End()
		}
	})
}
