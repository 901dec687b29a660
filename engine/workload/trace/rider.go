package trace

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"

	"patina/engine/frame"
	"patina/engine/frame/table"
	"patina/engine/workload"
)

// A rider gathers a column that the simulator does not need. It holds numbers until a cell shows that it is text.
type rider struct {
	name   string
	column int
	tidy   func([]byte) []byte

	isText   bool
	text     frame.TextBuilder // before the first value, the missing cells
	numbers  []float64
	decimals []uint8 // of each number as written, in case the column turns out to be text
}

// anyDecimals marks a number that was not written as plain digits.
const anyDecimals = math.MaxUint8

func (r *sheetReader) chooseRiders() {
	names := make([]string, len(r.headings))
	for i, heading := range r.headings {
		names[i], _ = table.SplitUnit(heading)
		if key := table.Key(heading); r.slurm && (key == "qos" || key == "cluster") {
			names[i] = key
		} else if r.slurm && key == "jobname" {
			names[i] = "name"
		}
	}
	var order []int // those with a field come first
	for f := fieldUser; f <= fieldHosts; f++ {
		if r.has(f) {
			r.riders = append(r.riders, newRider(f.String(), r.at[f]))
			order = append(order, r.at[f])
		}
	}
	for f := range fieldUser {
		if r.has(f) && f != fieldWait && (f != fieldNodes && f != fieldSize || f == r.sizeFrom) {
			order = append(order, r.at[f])
		}
	}
	for i, name := range names {
		if !slices.Contains(order, i) && name != workload.IndexColumn {
			r.riders = append(r.riders, newRider(name, i))
		}
	}
}

func newRider(name string, column int) *rider {
	r := &rider{name: name, column: column, isText: isLabel(name), tidy: table.Clean}
	if name == fieldState.String() {
		r.tidy = func(cell []byte) []byte { return plainState(table.Clean(cell)) }
	}
	return r
}

func (r *rider) append(s sheet, room int) {
	cell := s.cell(r.column)
	if r.isText || r.numbers == nil && table.IsMissing(cell) {
		r.text.Append(r.tidy(cell))
		return
	}
	value, err := s.number(r.column)
	if err != nil || spoiltByNumber(cell) {
		r.becomeText()
		r.text.Append(r.tidy(cell))
		return
	}
	for len(r.numbers) < r.text.Len() {
		r.numbers, r.decimals = appendIn(r.numbers, math.NaN(), room), appendIn(r.decimals, anyDecimals, room)
	}
	r.numbers, r.decimals = appendIn(r.numbers, value, room), appendIn(r.decimals, decimalsOf(cell), room)
}

// spoiltByNumber recognises labels with leading zeros, or with more digits than a number holds.
func spoiltByNumber(cell []byte) bool {
	const exactDigits = 15
	if len(cell) <= exactDigits && (len(cell) < 2 || cell[0] != '0') {
		return false
	}
	return !bytes.ContainsFunc(cell, func(r rune) bool { return r < '0' || r > '9' })
}

func decimalsOf(cell []byte) uint8 {
	for i := len(cell) - 1; i >= 0; i-- {
		if cell[i] == '.' {
			return uint8(min(len(cell)-1-i, anyDecimals))
		} else if cell[i]-'0' > 9 {
			break
		}
	}
	return anyDecimals
}

func (r *rider) becomeText() {
	var text []byte
	for row := r.text.Len(); row < len(r.numbers); row++ {
		decimals := int(r.decimals[row])
		if decimals == anyDecimals {
			decimals = -1
		}
		if text = text[:0]; !math.IsNaN(r.numbers[row]) {
			text = strconv.AppendFloat(text, r.numbers[row], 'f', decimals, 64)
		}
		r.text.Append(text)
	}
	r.isText, r.numbers, r.decimals = true, nil, nil
}

func (r *sheetReader) addColumns() {
	if r.cores != nil {
		r.add(frame.Numbers(unitCores, r.cores))
	}
	if r.gpus != nil && (r.has(fieldGPUs) || slices.ContainsFunc(r.gpus, func(n float64) bool { return n > 0 })) {
		r.add(frame.Numbers(unitGPUs, r.gpus))
	}
	for _, rider := range r.riders {
		name := cmp.Or(rider.name, "column"+strconv.Itoa(rider.column+1))
		switch {
		case rider.numbers != nil:
			r.addRider(frame.Numbers(name, rider.numbers).WithUnit(r.sheet.unit(rider.column).Base))
		case rider.isText || rider.name != "":
			r.addRider(rider.text.Column(name))
		}
	}
}

// addRider adds a column of the file's own. If its name is taken, it gets the prefix file_.
func (l *log) addRider(column frame.Column) {
	reserved := []string{
		workload.IndexColumn, workload.IDColumn, workload.SubmitColumn, workload.SizeColumn,
		workload.RuntimeColumn, workload.LimitColumn, workload.StartColumn,
	}
	for {
		if _, taken := l.column(column.Name); !taken && column.Name != "" && !slices.Contains(reserved, column.Name) {
			l.add(column)
			return
		}
		column.Name = "file_" + column.Name
	}
}
