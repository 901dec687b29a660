package frame

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"patina/engine/files"
	"patina/engine/frame/table"
	"patina/engine/report"
)

// ReadOptions settle what a file leaves open. With the zero value everything is worked out from the content.
type ReadOptions struct {
	table.Options
	Text []string // columns to keep as text, whatever they look like
}

// Read reads delimited text, a JSON list of records or JSON Lines, compressed or not.
//
// A column whose cells are all numbers, durations, dates or booleans gets that kind, and any other is text. A unit in
// a heading or a cell becomes the column's Unit, and the numbers are converted to it: "wait (min)" gives seconds.
func Read(ctx context.Context, path string, options ReadOptions) (*Frame, error) {
	file, err := files.OpenText(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readFrom(ctx, path, file, options)
}

func readFrom(ctx context.Context, path string, text io.Reader, options ReadOptions) (*Frame, error) {
	source, isJSON, err := sniffJSON(text)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	read := readDelimited
	if isJSON {
		read = readJSON
	}
	f, err := read(ctx, path, source, options)
	if err != nil {
		return nil, err
	}
	for _, c := range f.columns {
		warnOfSerialDates(ctx, path, c)
	}
	return f, nil
}

func readDelimited(ctx context.Context, path string, source io.Reader, options ReadOptions) (*Frame, error) {
	r, err := table.NewReader(ctx, path, files.NewLines(source), options.Options)
	if err != nil {
		return nil, err
	}
	return readTable(ctx, r, options.Text)
}

func readTable(ctx context.Context, r *table.Reader, asText []string) (*Frame, error) {
	raws := make([]rawColumn, len(r.Fields()))
	for i, field := range r.Fields() {
		raws[i].field = field
	}
	for _, name := range asText {
		field, err := r.Require(name)
		if err != nil {
			return nil, err
		}
		raws[field.Index()].asText = true
	}
	var lines []int
	for r.Next() {
		lines = append(lines, r.Line())
		for i := range raws {
			raws[i].add(raws[i].field.Bytes())
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	var columns []Column
	taken := map[string]bool{}
	for i, raw := range raws {
		if raw.field.Heading == "" && len(raw.packed) == 0 {
			continue
		}
		c, err := raw.column(ctx, lines)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		columns = append(columns, c.WithName(freeName(raw.field.Name, i, taken)))
		raws[i] = rawColumn{}
	}
	return New(columns...)
}

// freeName names a column without a heading by its position, and numbers a heading that is taken.
func freeName(name string, index int, taken map[string]bool) string {
	if name == "" {
		name = "column" + strconv.Itoa(index+1)
	}
	for taken[name] {
		name += "_" + strconv.Itoa(index+1)
	}
	taken[name] = true
	return name
}

// A rawColumn holds cells as they are written, until all have been seen.
type rawColumn struct {
	field  *table.Field
	asText bool
	packed []byte
	ends   []int
}

func (raw *rawColumn) add(cell []byte) {
	raw.packed = append(raw.packed, cell...)
	raw.ends = append(raw.ends, len(raw.packed))
}

func (raw *rawColumn) cell(row int) []byte {
	if row == 0 {
		return raw.packed[:raw.ends[0]]
	}
	return raw.packed[raw.ends[row-1]:raw.ends[row]]
}

// A reading is one thing that the cells of a column may be.
type reading struct {
	kind  Kind
	parse func(cell []byte) (value float64, unit string, err error)
}

func (raw *rawColumn) readings() []reading {
	withUnit := func(unit string, parse func([]byte) (float64, error)) reading {
		return reading{Number, func(cell []byte) (float64, string, error) {
			value, err := parse(cell)
			return value, unit, err
		}}
	}
	return []reading{
		{Number, raw.field.ParseNumber},
		withUnit(Date, raw.field.ParseDate),
		withUnit("s", raw.field.ParseSeconds),
		{Bool, parseBool},
	}
}

var (
	errNotBool   = errors.New("is neither true nor false")
	errOtherUnit = errors.New("is not in the unit of the cells above it")
)

func parseBool(cell []byte) (float64, string, error) {
	switch {
	case bytes.EqualFold(cell, []byte("true")):
		return 1, "", nil
	case bytes.EqualFold(cell, []byte("false")):
		return 0, "", nil
	case table.IsMissing(cell):
		return math.NaN(), "", nil
	}
	return 0, "", errNotBool
}

// column takes the first reading that suits every cell. If one suits most, a warning names the first that it does not.
func (raw *rawColumn) column(ctx context.Context, lines []int) (Column, error) {
	if raw.asText || raw.holdsLabels() {
		return raw.text(), nil
	}
	var nearMiss error
	for _, reading := range raw.readings() {
		c, faults := raw.readAs(reading)
		if len(faults) == 0 {
			return c, nil
		}
		first := faults[0]
		blamed := raw.field.Blame(lines[first.row], raw.cell(first.row), first.err)
		if !slices.ContainsFunc(faults, fault.certain) && c.Unit != "s" {
			return c, blamed
		}
		if nearMiss == nil && (len(faults) < min(c.Count(), mostFaults) || !first.certain()) {
			nearMiss = blamed
		}
	}
	if nearMiss != nil {
		report.Warnf(ctx, "%v; the column is read as text", nearMiss)
	}
	return raw.text(), nil
}

// mostFaults is how many cells may fail a reading before it is given up.
const mostFaults = 10

type fault struct {
	row int
	err error
}

// certain tells a cell that is no such value from one that an option would make one.
func (f fault) certain() bool { return !errors.Is(f.err, table.ErrAmbiguous) }

func (raw *rawColumn) readAs(reading reading) (Column, []fault) {
	var faults []fault
	values, common := make([]float64, 0, min(len(raw.ends), 2*mostFaults)), ""
	for row := 0; row < len(raw.ends) && len(faults) < mostFaults; row++ {
		if len(values) == cap(values) {
			values = slices.Grow(values, len(raw.ends)-row)
		}
		value, unit, err := reading.parse(raw.cell(row))
		if common == "" {
			common = unit
		} else if unit != "" && unit != common {
			err = errOtherUnit
		}
		if err != nil {
			value, faults = math.NaN(), append(faults, fault{row, err})
		}
		values = append(values, value)
	}
	if common == "" && reading.kind == Number {
		common = raw.field.Unit.Base
	}
	c := Numbers("", values).WithUnit(common)
	c.Kind = reading.kind
	return c, faults
}

// holdsLabels recognises what a number would spoil: ids with leading zeros or too many digits, and a column of nothing
// but words such as "none".
func (raw *rawColumn) holdsLabels() bool {
	const exactDigits = 15
	onlyWords, padded, whole := len(raw.packed) > 0, false, true
	for row := 0; row < len(raw.ends) && (whole || onlyWords); row++ {
		cell := raw.cell(row)
		if table.IsMissing(cell) {
			onlyWords = onlyWords && !bytes.ContainsAny(cell, "/") && !bytes.EqualFold(cell, []byte("nan"))
			continue
		}
		onlyWords = false
		whole = whole && !slices.ContainsFunc(cell, func(b byte) bool { return b < '0' || b > '9' })
		padded = padded || len(cell) > 2 && cell[0] == '0' || len(cell) > exactDigits && !survivesRounding(cell)
	}
	return onlyWords || whole && padded && raw.field.Unit == table.Unit{}
}

func survivesRounding(digits []byte) bool {
	value, _ := strconv.ParseFloat(string(digits), 64) // what is no number does not survive
	return FormatNumber(value) == string(digits)
}

func (raw *rawColumn) text() Column {
	var b TextBuilder
	for row := range raw.ends {
		b.Append(table.Clean(raw.cell(row)))
	}
	return b.Column("")
}
