// Package pattern matches Lua's string patterns, as section 5.4.1 of the Lua 5.1
// manual defines them, and the frontier %f.
package pattern

import (
	"context"
	"errors"
	"strings"
)

// Pattern is a parsed pattern.
type Pattern struct {
	Anchored bool // it began with ^
	items    []item
	captures int
}

type kind uint8

const (
	single kind = iota // one byte of a set, perhaps repeated
	openCapture
	closeCapture
	position
	backReference
	balanced
	frontier
	endOfText
)

type item struct {
	kind        kind
	repeat      byte // 0, or one of * + - ?
	open, close byte // of a balanced item
	capture     int
	set         set
}

const (
	maxCaptures = 32
	maxRepeats  = 5000 // each is a level of recursion when matching
)

// Parse parses a pattern. A leading ^ anchors it only if mayAnchor is set.
func Parse(text string, mayAnchor bool) (*Pattern, error) {
	p := parser{rest: text}
	if mayAnchor {
		p.rest, p.Anchored = strings.CutPrefix(text, "^")
	}
	for p.rest != "" {
		next, err := p.item()
		if err != nil {
			return nil, err
		}
		p.items = append(p.items, next)
	}
	switch {
	case len(p.unclosed) > 0:
		return nil, errors.New("unfinished capture")
	case p.captures > maxCaptures:
		return nil, errors.New("too many captures")
	case p.repeats > maxRepeats:
		return nil, errors.New("pattern too complex")
	}
	return &p.Pattern, nil
}

// Capture is a part of the text, or with IsPosition just the place Start.
type Capture struct {
	Start, End int
	IsPosition bool
}

// Matcher matches one pattern against one text.
type Matcher struct {
	Captures []Capture // of the latest match

	pattern *Pattern
	text    string
	steps   uint
}

// In returns a matcher for text.
func (p *Pattern) In(text string) *Matcher {
	return &Matcher{pattern: p, text: text, Captures: make([]Capture, p.captures)}
}

// Find returns the bounds of the first match that starts at from or later; start
// is -1 if there is none. Backtracking can take for ever, so it watches ctx.
func (m *Matcher) Find(ctx context.Context, from int) (start, end int, err error) {
	for start = from; start <= len(m.text); start++ {
		switch end = m.match(ctx, m.pattern.items, start); {
		case end == cancelled:
			return -1, -1, ctx.Err()
		case end != failed:
			return start, end, nil
		case m.pattern.Anchored:
			return -1, -1, nil
		}
	}
	return -1, -1, nil
}
