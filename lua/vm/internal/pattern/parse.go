package pattern

import (
	"errors"
	"slices"
	"strings"
)

type parser struct {
	Pattern
	rest     string
	unclosed []int
	repeats  int
}

func (p *parser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) take() byte {
	next := p.rest[0]
	p.rest = p.rest[1:]
	return next
}

func (p *parser) item() (item, error) {
	switch {
	case p.accept("()"):
		p.captures++
		return item{kind: position, capture: p.captures - 1}, nil
	case p.accept("("):
		p.unclosed = append(p.unclosed, p.captures)
		p.captures++
		return item{kind: openCapture, capture: p.captures - 1}, nil
	case p.accept(")"):
		if len(p.unclosed) == 0 {
			return item{}, errors.New("invalid pattern capture")
		}
		capture := p.unclosed[len(p.unclosed)-1]
		p.unclosed = p.unclosed[:len(p.unclosed)-1]
		return item{kind: closeCapture, capture: capture}, nil
	case p.rest == "$":
		p.take()
		return item{kind: endOfText}, nil
	case p.accept("%b"):
		if len(p.rest) < 2 {
			return item{}, errors.New("unbalanced pattern")
		}
		return item{kind: balanced, open: p.take(), close: p.take()}, nil
	case p.accept("%f"):
		if !p.accept("[") {
			return item{}, errors.New("missing '[' after '%f' in pattern")
		}
		members, err := p.bracketed()
		return item{kind: frontier, set: members}, err
	case len(p.rest) > 1 && p.rest[0] == '%' && isDigit(p.rest[1]):
		p.take()
		capture := int(p.take()) - '1'
		if capture < 0 || capture >= p.captures || slices.Contains(p.unclosed, capture) {
			return item{}, errors.New("invalid capture index")
		}
		return item{kind: backReference, capture: capture}, nil
	}
	return p.single()
}

func (p *parser) single() (next item, err error) {
	switch first := p.take(); {
	case first == '.':
		next.set.invert()
	case first == '[':
		next.set, err = p.bracketed()
	case first != '%':
		next.set.add(first)
	case p.rest == "":
		err = errors.New("malformed pattern (ends with '%')")
	default:
		next.set.addClass(p.take())
	}
	if p.rest != "" && strings.IndexByte("*+-?", p.rest[0]) >= 0 {
		next.repeat = p.take()
		p.repeats++
	}
	return next, err
}

// bracketed reads a set whose "[" is already taken. A "]" in first place is a member.
func (p *parser) bracketed() (members set, err error) {
	negated := p.accept("^")
	for first := true; first || !p.accept("]"); first = false {
		if len(p.rest) < 2 {
			return members, errors.New("malformed pattern (missing ']')")
		}
		switch low := p.take(); {
		case low == '%':
			members.addClass(p.take())
		case len(p.rest) > 1 && p.rest[0] == '-' && p.rest[1] != ']':
			p.take()
			for b, high := int(low), int(p.take()); b <= high; b++ {
				members.add(byte(b))
			}
		default:
			members.add(low)
		}
	}
	if negated {
		members.invert()
	}
	return members, nil
}

// set is a set of bytes.
type set [4]uint64

func (s *set) has(b byte) bool { return s[b>>6]&(1<<(b&63)) != 0 }

func (s *set) add(b byte) { s[b>>6] |= 1 << (b & 63) }

func (s *set) invert() {
	for i := range s {
		s[i] = ^s[i]
	}
}

// addClass adds what "%" followed by letter stands for.
func (s *set) addClass(letter byte) {
	ranges := classRanges(letter | 0x20)
	if ranges == "" || letter < 'A' {
		s.add(letter)
		return
	}
	var class set
	for ; ranges != ""; ranges = ranges[2:] {
		for b := ranges[0]; b <= ranges[1]; b++ {
			class.add(b)
		}
	}
	if letter < 'a' {
		class.invert()
	}
	for i := range s {
		s[i] |= class[i]
	}
}

// classRanges gives a class in the C locale, as pairs of a first and a last byte.
func classRanges(letter byte) string {
	switch letter {
	case 'a':
		return "AZaz"
	case 'c':
		return "\x00\x1f\x7f\x7f"
	case 'd':
		return "09"
	case 'l':
		return "az"
	case 'p':
		return "!/:@[`{~"
	case 's':
		return "\t\r  "
	case 'u':
		return "AZ"
	case 'w':
		return "09AZaz"
	case 'x':
		return "09AFaf"
	case 'z':
		return "\x00\x00"
	}
	return ""
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
