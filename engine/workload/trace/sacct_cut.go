package trace

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"patina/engine/files"
	"patina/engine/frame/table"
)

var (
	errFragment  = errors.New("the line is not a whole record")
	errAmbiguous = errors.New("a name holds the delimiter, and it is not clear which: leave out all names but one, or use --delimiter")
)

// mostSurplus is how many delimiters the names of one row may hold, for it to be mended.
const mostSurplus = 1000

// A shape is what the cells of one of sacct's columns look like. Any may be empty.
type shape uint8

const (
	anyWord shape = iota
	freeText
	nothing
	aCount
	aDuration
	aMoment
	aJobID
	aState
)

func shapeOf(heading string, delimiter []byte) shape {
	key := table.Key(heading)
	is := func(keys string) bool { return slices.Contains(strings.Fields(keys), key) }
	switch {
	case key == "":
		return nothing
	case is("jobname comment admincomment systemcomment constraints submitline workdir extra container stdin stdout stderr"),
		is("nodelist partition flags licenses") && string(delimiter) == ",", strings.Contains(key, "tres") && string(delimiter) == ",":
		return freeText
	case is("nnodes allocnodes ncpus alloccpus reqcpus uid gid associd dbindex priority elapsedraw cputimeraw ntasks"):
		return aCount
	case is("elapsed timelimit cputime totalcpu usercpu systemcpu suspended reserved planned"):
		return aDuration
	case is("submit eligible start end"):
		return aMoment
	case is("jobid jobidraw"):
		return aJobID
	case key == "state":
		return aState
	}
	return anyWord
}

func (s shape) fits(cell []byte) bool {
	if cell = bytes.Trim(cell, " "); len(cell) == 0 || s == freeText {
		return true
	}
	if bytes.IndexByte(cell, '\n') >= 0 {
		return false
	}
	ok := s == anyWord
	switch s {
	case aCount:
		_, ok = slurmCount(cell)
	case aDuration:
		_, ok = table.ParseClock(bytes.TrimRight(cell, ":+"))
		ok = ok || isUnlimited(cell)
	case aMoment:
		_, isNumber := parseNumber(cell)
		_, ok = table.ParseDate(cell, table.DayFirst, nil)
		ok = ok || isNumber || table.IsMissing(cell)
	case aJobID:
		ok = cell[0]-'0' <= 9
	case aState:
		word, _, _ := bytes.Cut(cell, []byte(" by "))
		ok = len(bytes.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_+")) == 0
	}
	return ok
}

// cutDelimited cuts the row into its cells, and reads on if it is short. It reports whether that gave a record.
func (d *dump) cutDelimited() bool {
	d.cells = d.split(d.cells[:0], 0)
	if len(d.cells) == len(d.shapes) {
		return true
	}
	first, alone := d.line, len(d.cells)
	var last []byte
	if alone < len(d.shapes) {
		d.joined = append(d.joined[:0], d.text...)
	}
	for len(d.cells) < len(d.shapes) && len(d.joined) < files.MaxLine {
		line, ok := d.nextLine()
		if !ok {
			last = nil
			break
		}
		last, d.joined = line, append(append(d.joined, '\n'), line...)
		open := d.cells[len(d.cells)-1]
		d.text = d.joined
		n := len(d.cells) - 1
		d.cells = d.split(d.cells[:n], len(d.joined)-len(line))
		d.cells[n].from = open.from
	}
	err := d.mend()
	if err == nil {
		return true
	}
	// The last line joined may be a record of its own.
	d.again = last
	if alone > 1 || d.shapes[len(d.shapes)-1] != freeText || len(d.log.jobs.Submit) == 0 {
		d.skip(first, err)
	} else {
		d.skip(first, errors.New("the line is no record, and may be the end of the name above"))
	}
	return false
}

// split appends the cells of the text from an offset on.
func (d *dump) split(cells []span, from int) []span {
	text := d.text
	if len(d.delimiter) == 1 {
		delimiter := d.delimiter[0]
		for i := from; i < len(text); i++ {
			if text[i] == delimiter {
				cells, from = append(cells, span{from, i}), i+1
			}
		}
		return append(cells, span{from, len(text)})
	}
	for {
		length := bytes.Index(text[from:], d.delimiter)
		if length < 0 {
			return append(cells, span{from, len(text)})
		}
		cells, from = append(cells, span{from, from + length}), from+length+len(d.delimiter)
	}
}

// mend joins surplus cells to the columns of free text, so that every other cell has its column's shape. Of all such
// ways it finds the two that join earliest and latest. If these agree on every other column, so do all between.
func (d *dump) mend() error {
	surplus := len(d.cells) - len(d.shapes)
	if surplus < 0 {
		return errFragment
	}
	misfit := fmt.Errorf("the row's %d cells do not fit the %d columns", len(d.cells), len(d.shapes))
	if surplus > mostSurplus {
		return misfit
	}
	possible := d.possibleShifts(surplus)
	if !possible[0][0] {
		return misfit
	}
	early, late := d.join(possible, true), d.join(possible, false)
	for column, s := range d.shapes {
		a, b := early[column], late[column]
		if s != freeText && !bytes.Equal(d.text[a.from:a.to], d.text[b.from:b.to]) {
			return errAmbiguous
		}
	}
	d.cells = append(d.cells[:0], late...)
	return nil
}

// possibleShifts says, for each column and each number of cells joined before it, whether the rest can be made to fit.
func (d *dump) possibleShifts(surplus int) [][]bool {
	possible := make([][]bool, len(d.shapes)+1)
	for column := range possible {
		possible[column] = make([]bool, surplus+1)
	}
	possible[len(d.shapes)][surplus] = true
	for column := len(d.shapes) - 1; column >= 0; column-- {
		for shift := surplus; shift >= 0; shift-- {
			cell := d.cells[column+shift]
			possible[column][shift] = possible[column+1][shift] && d.shapes[column].fits(d.text[cell.from:cell.to]) ||
				d.shapes[column] == freeText && shift < surplus && possible[column][shift+1]
		}
	}
	return possible
}

// join returns a cell for each column, where each free text takes as many as it can, or as few.
func (d *dump) join(possible [][]bool, greedy bool) []span {
	cells, shift := make([]span, len(d.shapes)), 0
	for column, s := range d.shapes {
		cells[column] = d.cells[column+shift]
		if s != freeText {
			continue
		}
		for next, found := shift, false; next < len(possible[column+1]) && (greedy || !found); next++ {
			if possible[column+1][next] {
				shift, found = next, true
			}
		}
		cells[column].to = d.cells[column+shift].to
	}
	return cells
}

// cutFixed cuts a row of fixed width at the gaps or, if it strays from them, at its blanks.
func (d *dump) cutFixed() bool {
	if d.cutAtGaps() {
		return true
	}
	d.cells = d.cells[:0]
	for word, rest := nextWord(d.text); len(word) > 0; word, rest = nextWord(rest) {
		end, n := len(d.text)-len(rest), len(d.cells)
		if n > 0 && continuesPhrase(d.cell(n-1), word) {
			d.cells[n-1].to = end
		} else {
			d.cells = append(d.cells, span{end - len(word), end})
		}
	}
	isStep := d.shapes[0] == aJobID && bytes.IndexByte(d.cell(0), '.') >= 0
	for isStep && len(d.cells) < len(d.shapes) { // it has empty cells, and only its id is read
		d.cells = append(d.cells, span{})
	}
	if isStep {
		return true
	}
	err := d.mend()
	if err != nil {
		d.skip(d.line, err)
	}
	return err == nil
}

// continuesPhrase recognises the blanks within sacct's own words.
func continuesPhrase(phrase, word []byte) bool {
	switch string(phrase) {
	case "CANCELLED":
		return string(word) == "by"
	case "None":
		return string(word) == "assigned"
	}
	return string(phrase) == "CANCELLED by"
}

func (d *dump) cutAtGaps() bool {
	d.cells = d.cells[:0]
	from, end := 0, len(d.text)
	for _, gap := range d.gaps {
		if gap < end && d.text[gap] != ' ' {
			return false
		}
		d.cells, from = append(d.cells, span{min(from, end), min(gap, end)}), gap
	}
	return d.gaps != nil && isBlank(d.text[min(from, end):]) && end > d.gaps[max(0, len(d.gaps)-2)]-1
}
