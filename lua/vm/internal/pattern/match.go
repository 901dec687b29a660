package pattern

import (
	"context"
	"strings"
)

// What match returns in place of the end of a match.
const (
	failed    = -1
	cancelled = -2
)

const stepsBetweenPolls = 1 << 10

// match matches items at a place in the text, and returns where the match ends.
func (m *Matcher) match(ctx context.Context, items []item, at int) int {
	if m.steps++; m.steps%stepsBetweenPolls == 0 && ctx.Err() != nil {
		return cancelled
	}
	for i := range items {
		if items[i].repeat != 0 {
			return m.matchRepeated(ctx, &items[i], items[i+1:], at)
		}
		if at = m.step(&items[i], at); at == failed {
			break
		}
	}
	return at
}

func (m *Matcher) matchRepeated(ctx context.Context, it *item, rest []item, at int) int {
	if it.repeat == '-' {
		for ; ; at++ {
			if end := m.match(ctx, rest, at); end != failed || !m.has(&it.set, at) {
				return end
			}
		}
	}
	shortest, longest := at, at
	for m.has(&it.set, longest) && (it.repeat != '?' || longest == at) {
		longest++
	}
	if it.repeat == '+' {
		shortest++
	}
	for ; longest >= shortest; longest-- {
		if end := m.match(ctx, rest, longest); end != failed {
			return end
		}
	}
	return failed
}

func (m *Matcher) has(members *set, at int) bool { return at < len(m.text) && members.has(m.text[at]) }

// step matches an item that leaves no choice.
func (m *Matcher) step(it *item, at int) int {
	switch it.kind {
	case single:
		return when(m.has(&it.set, at), at+1)
	case openCapture, position:
		m.Captures[it.capture] = Capture{Start: at, End: at, IsPosition: it.kind == position}
	case closeCapture:
		m.Captures[it.capture].End = at
	case backReference:
		earlier := m.Captures[it.capture]
		repeats := !earlier.IsPosition && strings.HasPrefix(m.text[at:], m.text[earlier.Start:earlier.End])
		return when(repeats, at+earlier.End-earlier.Start)
	case balanced:
		return m.balance(it, at)
	case frontier:
		return when(!it.set.has(m.byteAt(at-1)) && it.set.has(m.byteAt(at)), at)
	case endOfText:
		return when(at == len(m.text), at)
	}
	return at
}

func when(matches bool, end int) int {
	if matches {
		return end
	}
	return failed
}

// byteAt gives 0 beyond either end of the text.
func (m *Matcher) byteAt(at int) byte {
	if at < 0 || at >= len(m.text) {
		return 0
	}
	return m.text[at]
}

func (m *Matcher) balance(it *item, at int) int {
	if at >= len(m.text) || m.text[at] != it.open {
		return failed
	}
	for depth, i := 1, at+1; i < len(m.text); i++ {
		switch m.text[i] {
		case it.close:
			if depth--; depth == 0 {
				return i + 1
			}
		case it.open:
			depth++
		}
	}
	return failed
}
