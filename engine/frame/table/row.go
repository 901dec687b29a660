package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"patina/engine/files"
)

var (
	errOpenQuote = errors.New("a quote opens in this row and is never closed")
	errMisplaced = errors.New("the row does not keep to the columns that the dashes under the header mark")
)

// A row cuts one record after another into cells.
type row struct {
	lines     *files.Lines
	separator byte
	gaps      []int // where columns of fixed width end

	line      int
	text      []byte  // cell i lies between cuts[i] and cuts[i+1], both excluded
	cuts      []int32 // starts with -1
	anyQuoted bool
	quoted    []bool // by cell, if anyQuoted
	scratch   []byte // holds text when it is not a line as it was read
	kept      bool   // text is scratch
}

func (r *row) read() (bool, error) {
	line, ok := r.lines.Next()
	if r.line = r.lines.Number(); !ok {
		r.line++
		return false, r.lines.Err()
	}
	r.text, r.cuts, r.anyQuoted, r.kept = line, append(r.cuts[:0], -1), false, false
	var err error
	switch {
	case r.gaps != nil:
		err = r.cutAtGaps()
	case bytes.IndexByte(line, '"') >= 0 && line[0] != '#', r.separator == ' ':
		err = r.cutQuoted()
	case r.separator == 0:
		r.cuts = append(r.cuts, int32(len(line)))
	default:
		r.cutFrom(0)
	}
	return err == nil, err
}

// cutFrom finds the separators from an offset on, eight bytes at a time.
func (r *row) cutFrom(at int) {
	const ones, lowBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	text, cuts, pattern := r.text, r.cuts, ones*uint64(r.separator)
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:]) ^ pattern
		// The top bit of each byte of word that is zero.
		for found := ^(word&lowBits + lowBits | word | lowBits); found != 0; found &= found - 1 {
			cuts = append(cuts, int32(at+bits.TrailingZeros64(found)/8))
		}
	}
	for ; at < len(text); at++ {
		if text[at] == r.separator {
			cuts = append(cuts, int32(at))
		}
	}
	cuts = append(cuts, int32(len(text)))
	r.cuts = cuts
}

// cutAtGaps falls back on blanks for a row that has slipped, provided that this gives each column one cell.
func (r *row) cutAtGaps() error {
	for _, gap := range r.gaps {
		if gap < len(r.text) && r.text[gap] != ' ' {
			r.cuts = r.cuts[:1]
			if err := r.cutQuoted(); err != nil || r.width() != len(r.gaps)+1 {
				return errMisplaced
			}
			return nil
		}
		r.cuts = append(r.cuts, int32(min(gap, len(r.text))))
	}
	r.cuts = append(r.cuts, int32(len(r.text)))
	return nil
}

// cutQuoted copies the cells to scratch without their quotes, and reads on while a quote is open.
func (r *row) cutQuoted() (err error) {
	rest := r.text
	r.scratch, r.quoted = r.scratch[:0], r.quoted[:0]
	for more := true; more; {
		rest = r.skipBlanks(rest)
		quoted := len(rest) > 0 && rest[0] == '"'
		if quoted {
			if rest, err = r.unquote(rest[1:]); err != nil {
				return err
			}
		}
		var plain []byte
		plain, rest, more = r.cutPlain(rest)
		r.scratch = append(r.scratch, trimRight(plain)...)
		r.cuts, r.quoted = append(r.cuts, int32(len(r.scratch))), append(r.quoted, quoted)
		r.anyQuoted = r.anyQuoted || quoted
		r.scratch = append(r.scratch, r.separator)
	}
	r.text, r.kept = r.scratch[:len(r.scratch)-1], true
	return nil
}

func (r *row) skipBlanks(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t' && r.separator != '\t') {
		text = text[1:]
	}
	return text
}

func (r *row) cutPlain(text []byte) (cell, rest []byte, more bool) {
	for i, b := range text {
		if r.separator == ' ' && (b == ' ' || b == '\t') {
			rest = r.skipBlanks(text[i:])
			return text[:i], rest, len(rest) > 0
		} else if b == r.separator && b != 0 {
			return text[:i], text[i+1:], true
		}
	}
	return text, nil, false
}

// unquote copies a quoted text to scratch and returns what follows it.
func (r *row) unquote(text []byte) ([]byte, error) {
	for {
		end := bytes.IndexByte(text, '"')
		switch {
		case end < 0:
			r.scratch = append(append(r.scratch, text...), '\n')
			var ok bool
			if text, ok = r.lines.Next(); r.lines.Err() != nil && !ok {
				return nil, r.lines.Err()
			} else if !ok || len(r.scratch) > files.MaxLine {
				return nil, errOpenQuote
			}
		case end+1 < len(text) && text[end+1] == '"':
			r.scratch, text = append(r.scratch, text[:end+1]...), text[end+2:]
		default:
			r.scratch = append(r.scratch, text[:end]...)
			return text[end+1:], nil
		}
	}
}

// keep makes the row outlive the next read of a line.
func (r *row) keep() {
	if !r.kept {
		r.scratch = append(r.scratch[:0], r.text...)
		r.text, r.kept = r.scratch, true
	}
}

func (r *row) width() int { return len(r.cuts) - 1 }

// cell returns a cell without the blanks around it, unless they were quoted. Past the end of the row it is empty.
func (r *row) cell(i int) []byte {
	if i+1 >= len(r.cuts) {
		return nil
	}
	cell := r.text[min(r.cuts[i]+1, r.cuts[i+1]):r.cuts[i+1]]
	if n := len(cell); n == 0 || isGraphic(cell[0]) && isGraphic(cell[n-1]) || r.anyQuoted && r.quoted[i] {
		return cell
	}
	return trim(cell)
}

// filledTo returns the number of cells up to the last that is not empty.
func (r *row) filledTo() int {
	n := r.width()
	for n > 0 && len(r.cell(n-1)) == 0 {
		n--
	}
	return n
}

func (r *row) blank() bool { return len(r.cell(0)) == 0 && r.filledTo() == 0 }

func (r *row) isComment() bool { return len(r.text) > 0 && r.text[0] == '#' && !r.anyQuoted }

func (r *row) isFence() bool { return bytes.HasPrefix(r.text, []byte("```")) && !r.anyQuoted }

// isRule recognises the dashes under a header.
func (r *row) isRule() bool {
	for _, b := range r.text {
		if b != '-' && b != ' ' && b != ':' && b != '+' && b != r.separator {
			return false
		}
	}
	return bytes.Contains(r.text, []byte("---")) && !r.anyQuoted
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// isGraphic reports whether a byte is ASCII that shows.
func isGraphic(b byte) bool { return b-'!' <= '~'-'!' }

func isPadding(r rune) bool {
	return r == ' ' || r == '\t' || r == '\r' || r == 0 || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r)
}

// legacySpace is the no-break space of Windows-1252.
const legacySpace = "\xa0"

func trimRight(text []byte) []byte {
	for len(text) > 0 && !isGraphic(text[len(text)-1]) {
		r, size := utf8.DecodeLastRune(text)
		if !isPadding(r) && string(text[len(text)-size:]) != legacySpace {
			break
		}
		text = text[:len(text)-size]
	}
	return text
}

func trim(text []byte) []byte {
	for len(text) > 0 && !isGraphic(text[0]) {
		r, size := utf8.DecodeRune(text)
		if !isPadding(r) && string(text[:size]) != legacySpace {
			break
		}
		text = text[size:]
	}
	return trimRight(text)
}
