package table

import (
	"bytes"
	"strings"

	"patina/engine/units"
)

// A scanner reads a cell from left to right.
type scanner struct {
	text []byte
	at   int
}

func (s *scanner) done() bool { return s.at == len(s.text) }

// take consumes the next byte if it is b.
func (s *scanner) take(b byte) bool {
	if s.at < len(s.text) && s.text[s.at] == b {
		s.at++
		return true
	}
	return false
}

// skip consumes any of the given bytes.
func (s *scanner) skip(these string) {
	for s.at < len(s.text) && strings.IndexByte(these, s.text[s.at]) >= 0 {
		s.at++
	}
}

// digits consumes up to nine digits, and returns their value and number.
func (s *scanner) digits() (value, count int) {
	for ; s.at < len(s.text) && isDigit(s.text[s.at]) && count < 9; s.at++ {
		value, count = 10*value+int(s.text[s.at]-'0'), count+1
	}
	return value, count
}

// fraction consumes the decimals of a second, if there are any.
func (s *scanner) fraction() float64 {
	if s.at+1 >= len(s.text) || !isDigit(s.text[s.at+1]) || !s.take('.') && !s.take(',') {
		return 0
	}
	value, count := s.digits()
	s.skip("0123456789")
	scale := 1.0
	for range count {
		scale *= 10
	}
	return float64(value) / scale
}

func (s *scanner) letters() []byte {
	from := s.at
	for s.at < len(s.text) && (s.text[s.at]|0x20)-'a' < 26 {
		s.at++
	}
	return s.text[from:s.at]
}

// A clock is a duration written with colons.
type clock struct {
	seconds float64
	short   bool // 10:30, read as minutes and seconds, though it may be hours and minutes
}

// scanClock reads M:SS and H:MM:SS, and after days ("2-", "2+", "2 days ") H:MM and H:MM:SS.
func scanClock(cell []byte) (c clock, ok bool) {
	s := scanner{text: cell}
	total, count := s.digits()
	days, dated := 0, count > 0 && s.takeDays()
	if dated {
		days = total
		total, count = s.digits()
	}
	parts := 1
	for ; count > 0 && parts < 3 && s.take(':'); parts++ {
		var part int
		if part, count = s.digits(); count != 2 || part > 59 {
			return c, false
		}
		total = 60*total + part
	}
	fraction := s.fraction()
	if dated && parts == 2 {
		total *= 60
	}
	c = clock{seconds: float64(days)*units.Day + float64(total) + fraction, short: parts == 2 && !dated && fraction == 0}
	return c, parts > 1 && s.done()
}

func (s *scanner) takeDays() bool {
	if s.take('-') || s.take('+') {
		return true
	}
	if !bytes.HasPrefix(s.text[s.at:], []byte(" day")) {
		return false
	}
	s.at += len(" day")
	s.skip("s, ")
	return true
}

// scanCompound reads a duration in several units, such as "1h 30m".
func scanCompound(cell []byte) (seconds float64, ok bool) {
	s := scanner{text: cell}
	for !s.done() {
		whole, count := s.digits()
		value := float64(whole) + s.fraction()
		s.skip(" ")
		unit, _ := LookupUnit(string(s.letters()))
		if count == 0 || unit.Base != "s" {
			return 0, false
		}
		seconds += unit.Convert(value)
		s.skip(" ")
	}
	return seconds, len(cell) > 0
}

// ParseClock reads a duration as Slurm and PBS write it: M:SS, H:MM:SS, D-H:MM or D-H:MM:SS.
func ParseClock(text []byte) (seconds float64, ok bool) {
	c, ok := scanClock(text)
	return c.seconds, ok
}
