package frame

import (
	"errors"
	"fmt"
	"slices"

	"patina/engine/codec"
)

const formatVersion = 1

// A wireColumn holds numbers or booleans in Numbers, and text as Codes into Words.
type wireColumn struct {
	Name    string
	Unit    string `cbor:",omitempty"`
	Kind    Kind
	Numbers []float64 `cbor:",omitempty"`
	Words   []string  `cbor:",omitempty"`
	Codes   []int32   `cbor:",omitempty"`
}

type wireFrame struct{ Columns []wireColumn }

func (c Column) wire() wireColumn {
	w := wireColumn{Name: c.Name, Unit: c.Unit, Kind: c.Kind, Numbers: c.numbers}
	if c.Kind == Text {
		w.Codes, w.Words = c.Codes()
	}
	return w
}

// Codes numbers the column's distinct texts from 0, in order of appearance. It is the inverse of CodedTexts.
func (c Column) Codes() (codes []int32, words []string) { return encode(c.length, c.Text) }

// encode numbers the distinct values among n, in order of appearance.
func encode[T comparable](n int, value func(row int) T) (codes []int32, distinct []T) {
	codes = make([]int32, n)
	known := map[T]int32{}
	for row := range codes {
		v := value(row)
		code, ok := known[v]
		if !ok {
			code = int32(len(distinct))
			known[v], distinct = code, append(distinct, v)
		}
		codes[row] = code
	}
	return codes, distinct
}

func (w wireColumn) column() (Column, error) {
	switch w.Kind {
	case Number, Bool:
		c := Numbers(w.Name, w.Numbers).WithUnit(w.Unit)
		c.Kind = w.Kind
		return c, nil
	case Text:
		if slices.ContainsFunc(w.Codes, func(code int32) bool { return code < 0 || int(code) >= len(w.Words) }) {
			return Column{}, errors.New("damaged column: a cell has no text")
		}
		return CodedTexts(w.Name, w.Codes, w.Words).WithUnit(w.Unit), nil
	}
	return Column{}, errors.New("damaged column: its kind is unknown")
}

// MarshalBinary implements encoding.BinaryMarshaler. Equal columns give equal bytes, however they are held.
func (c Column) MarshalBinary() ([]byte, error) { return codec.Marshal(formatVersion, c.wire()) }

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (c *Column) UnmarshalBinary(data []byte) (err error) {
	var w wireColumn
	if err := codec.Unmarshal(data, formatVersion, &w); err != nil {
		return err
	}
	*c, err = w.column()
	return err
}

// MarshalBinary implements encoding.BinaryMarshaler.
func (f *Frame) MarshalBinary() ([]byte, error) {
	w := wireFrame{Columns: make([]wireColumn, len(f.columns))}
	for i, c := range f.columns {
		w.Columns[i] = c.wire()
	}
	return codec.Marshal(formatVersion, w)
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (f *Frame) UnmarshalBinary(data []byte) (err error) {
	var w wireFrame
	if err := codec.Unmarshal(data, formatVersion, &w); err != nil {
		return err
	}
	columns := make([]Column, len(w.Columns))
	for i, column := range w.Columns {
		if columns[i], err = column.column(); err != nil {
			return err
		}
	}
	decoded, err := New(columns...)
	if err != nil {
		return fmt.Errorf("damaged frame: %w", err)
	}
	*f = *decoded
	return nil
}
