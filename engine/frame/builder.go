package frame

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Values returns a column of float64, int, string, bool or nil (missing) cells. Cells of several kinds become text.
func Values(name string, values []any) (Column, error) {
	c, seen := Numbers(name, missingNumbers(len(values))), false
	for row, value := range values {
		kind := Number
		switch v := value.(type) {
		case nil:
			continue
		case float64:
			c.numbers[row] = v
		case int:
			c.numbers[row] = float64(v)
		case bool:
			kind, c.numbers[row] = Bool, truth(v)
		case string:
			kind = Text
		default:
			return c, fmt.Errorf("column %q, row %d: a cell must be a number, text or boolean", name, row+1)
		}
		if seen && kind != c.Kind {
			kind = Text
		}
		c.Kind, seen = kind, true
	}
	if c.Kind == Text {
		return Texts(name, mapped(values, textOf)), nil
	}
	return c, nil
}

func textOf(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case float64:
		return Numbers("", []float64{v}).Text(0)
	}
	return fmt.Sprint(value)
}

func missingNumbers(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

func isPlainNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

// maxWords is how many distinct values a TextBuilder keeps in a dictionary. More are taken for ids or free text.
const maxWords = 1 << 12

// A TextBuilder collects a text column with no allocation per cell. The zero value is empty and ready.
type TextBuilder struct {
	// While there are few distinct values, cells are codes into words.
	codes []int32
	words []string
	known map[string]int32

	// After that, they lie end to end in packed.
	packed []byte
	ends   []int
}

// Len returns the number of cells so far.
func (b *TextBuilder) Len() int { return len(b.codes) + len(b.ends) }

// Append adds a copy of cell.
func (b *TextBuilder) Append(cell []byte) {
	if b.ends == nil {
		if code, ok := b.encode(cell); ok {
			b.codes = append(b.codes, code)
			return
		}
		b.pack()
	}
	b.packed = append(b.packed, cell...)
	b.ends = append(b.ends, len(b.packed))
}

func (b *TextBuilder) encode(cell []byte) (int32, bool) {
	if n := len(b.codes); n > 0 && b.words[b.codes[n-1]] == string(cell) {
		return b.codes[n-1], true
	}
	if code, ok := b.known[string(cell)]; ok || len(b.words) == maxWords {
		return code, ok
	}
	if b.known == nil {
		b.known = map[string]int32{}
	}
	word, code := string(cell), int32(len(b.words))
	b.words, b.known[word] = append(b.words, word), code
	return code, true
}

func (b *TextBuilder) pack() {
	for _, code := range b.codes {
		b.packed = append(b.packed, b.words[code]...)
		b.ends = append(b.ends, len(b.packed))
	}
	b.codes, b.words, b.known = nil, nil, nil
}

// Column returns the cells so far.
func (b *TextBuilder) Column(name string) Column {
	if b.ends == nil {
		return CodedTexts(name, b.codes, b.words)
	}
	packed, ends := string(b.packed), b.ends
	return LazyTexts(name, len(ends), func(row int) string {
		if row == 0 {
			return packed[:ends[0]]
		}
		return packed[ends[row-1]:ends[row]]
	})
}
