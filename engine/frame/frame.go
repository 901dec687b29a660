// Package frame holds tables of typed columns: how they are read, reshaped, printed and written.
//
// A Frame never changes. Every transform returns a new one that shares what it can with the old. Rows count from 0.
package frame

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"patina/engine/frame/table"
	"patina/engine/suggest"
)

// A Frame is a list of equally long columns with distinct names.
type Frame struct {
	columns []Column
	index   map[string]int
	keys    func() map[string]int
}

// New returns a frame of the given columns.
func New(columns ...Column) (*Frame, error) {
	f := &Frame{columns: slices.Clone(columns), index: make(map[string]int, len(columns))}
	for i, c := range columns {
		if c.Name == "" {
			return nil, errors.New("a column needs a name")
		}
		if _, taken := f.index[c.Name]; taken {
			return nil, fmt.Errorf("two columns are named %q", c.Name)
		}
		if first := columns[0]; c.Len() != first.Len() {
			return nil, fmt.Errorf("column %q has %d rows, but %q has %d", c.Name, c.Len(), first.Name, first.Len())
		}
		f.index[c.Name] = i
	}
	index := f.index
	f.keys = sync.OnceValue(func() map[string]int { return keysOf(index) })
	return f, nil
}

// Must is New for columns whose names and lengths the program fixes. It panics if they are wrong.
func Must(columns ...Column) *Frame {
	f, err := New(columns...)
	if err != nil {
		panic("frame: " + err.Error())
	}
	return f
}

// Len returns the number of rows.
func (f *Frame) Len() int {
	if len(f.columns) == 0 {
		return 0
	}
	return f.columns[0].Len()
}

// Names returns the names of the columns, in order.
func (f *Frame) Names() []string {
	names := make([]string, len(f.columns))
	for i, c := range f.columns {
		names[i] = c.Name
	}
	return names
}

// Columns returns the columns, in order. The caller must not change the slice, but may append to it.
func (f *Frame) Columns() []Column { return slices.Clip(f.columns) }

// Lookup returns the column of that name, if there is one.
func (f *Frame) Lookup(name string) (Column, bool) {
	i, ok := f.index[name]
	if !ok {
		return Column{}, false
	}
	return f.columns[i], true
}

// Column returns the column of that name, or else the only one that differs from it just in letter case, spacing or a
// unit. Its error offers the nearest name.
func (f *Frame) Column(name string) (Column, error) {
	if c, ok := f.Lookup(name); ok {
		return c, nil
	}
	if i, ok := f.keys()[table.Key(name)]; ok && i >= 0 {
		return f.columns[i], nil
	}
	return Column{}, suggest.Unknown("column", name, f.Names())
}

// keysOf maps the table.Key of each name to its position, or to -1 if several share it.
func keysOf(index map[string]int) map[string]int {
	keys := map[string]int{"": -1}
	for name, i := range index {
		key := table.Key(name)
		if _, shared := keys[key]; shared {
			i = -1
		}
		keys[key] = i
	}
	return keys
}

// Numeric is Column for one that must hold numbers or booleans.
func (f *Frame) Numeric(name string) (Column, error) {
	c, err := f.Column(name)
	if err != nil {
		return c, err
	}
	return c.Numeric()
}

// Numeric returns the column if it holds numbers or booleans, and else an error that shows a cell at fault.
// Text without any value counts as missing numbers.
func (c Column) Numeric() (Column, error) {
	if c.Kind != Text {
		return c, nil
	}
	example := -1
	for row := range c.Len() {
		if text := c.text(row); text != "" && !isPlainNumber(text) {
			example = row
			break
		} else if text != "" && example < 0 {
			example = row
		}
	}
	if example < 0 {
		return Numbers(c.Name, missingNumbers(c.Len())), nil
	}
	return c, fmt.Errorf("column %q holds text, not numbers: row %d is %.40q", c.Name, example+1, c.text(example))
}

// Take returns the given rows, in that order. It keeps the slice.
func (f *Frame) Take(rows []int) *Frame {
	return f.each(func(c Column) Column { return c.Take(rows) })
}

// Slice returns the rows from one index up to, but without, another.
func (f *Frame) Slice(from, to int) *Frame {
	return f.each(func(c Column) Column { return c.Slice(from, to) })
}

// each changes the cells of every column, but not their names.
func (f *Frame) each(change func(Column) Column) *Frame {
	columns := make([]Column, len(f.columns))
	for i, c := range f.columns {
		columns[i] = change(c)
	}
	return &Frame{columns: columns, index: f.index, keys: f.keys}
}

// With returns the frame with more columns. One whose name is taken replaces the old one in its place.
func (f *Frame) With(columns ...Column) (*Frame, error) {
	all := slices.Clone(f.columns)
	for _, c := range columns {
		if i, taken := f.index[c.Name]; taken {
			all[i] = c
		} else {
			all = append(all, c)
		}
	}
	return New(all...)
}

// Select returns the named columns, in that order.
func (f *Frame) Select(names ...string) (*Frame, error) {
	columns := make([]Column, len(names))
	for i, name := range names {
		var err error
		if columns[i], err = f.Column(name); err != nil {
			return nil, err
		}
	}
	return New(columns...)
}

// Filter returns the rows that keep accepts.
func (f *Frame) Filter(keep func(row int) bool) *Frame {
	var rows []int
	for row := range f.Len() {
		if keep(row) {
			rows = append(rows, row)
		}
	}
	return f.Take(rows)
}
