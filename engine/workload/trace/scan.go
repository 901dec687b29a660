package trace

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"patina/engine/frame/table"
)

// scanIntegers sees its text through a window of a fixed size, so that the compiler can drop the bounds checks.
const (
	scanWindow = 256
	scanSlack  = scanWindow + 8 // the capacity that a text needs
)

// eachByte times a byte gives a word of eight such bytes.
const eachByte = 0x0101010101010101

// scanIntegers fills values from the start of text, which must end with a line's ending. It returns where it stopped,
// or -1 if the text is too long or has anything but whole numbers parted by blanks.
//
// This is where reading a log spends its time. It takes eight bytes at once, as a loop over digits would mispredict
// the length of most numbers.
func scanIntegers(text []byte, values []float64) int {
	if len(text) > scanWindow {
		return -1
	}
	window, at := (*[scanSlack]byte)(text[:scanSlack]), uint(0)
	for i := range values {
		word := binary.LittleEndian.Uint64(window[at%scanWindow:][:8])
		for byte(word) == ' ' {
			at += uint(bits.TrailingZeros64(word^(eachByte*' '))) / 8
			word = binary.LittleEndian.Uint64(window[at%scanWindow:][:8])
		}
		if word<<40 == ('-'|'1'<<8|' '<<16)<<40 {
			values[i], at = -1, at+3
			continue
		}
		// Digits become 0 to 9. Adding 118 sets the top bit of the first byte that is anything else.
		word ^= eachByte * '0'
		width := uint(bits.TrailingZeros64(((word+eachByte*118)|word)&(eachByte*0x80)|1<<63)) &^ 7
		if byte(word>>(width%64)) != ' '^'0' {
			value, next := scanOddInteger(window[:], int(at))
			if next < 0 {
				return -1
			}
			values[i], at = value, uint(next)
			continue
		}
		values[i], at = float64(int64(joinDigits(word<<(-width%64)))), at+width/8+1
	}
	return int(at)
}

// joinDigits turns eight digits, the first in the lowest byte, into their number by joining neighbours three times.
func joinDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// scanOddInteger reads one that is long or negative, or has a tab or the line's end beside it.
func scanOddInteger(text []byte, at int) (value float64, next int) {
	const mostDigits = 15
	for text[at] == ' ' || text[at] == '\t' {
		at++
	}
	sign := int64(1)
	if text[at] == '-' {
		sign, at = -1, at+1
	}
	first, whole := at, int64(0)
	if word := binary.LittleEndian.Uint64(text[at:]) ^ eachByte*'0'; ((word+eachByte*118)|word)&(eachByte*0x80) == 0 {
		whole, at = int64(joinDigits(word)), at+8
	}
	for ; text[at]-'0' <= 9; at++ {
		whole = whole*10 + int64(text[at]-'0')
	}
	if at == first || at-first > mostDigits || text[at] > ' ' {
		return 0, -1
	}
	if text[at] == ' ' {
		at++
	}
	return float64(sign * whole), at
}

// parseNumber reads a finite number as programs write it.
func parseNumber(word []byte) (float64, bool) {
	if value, _, ok := table.PlainNumber(word); ok {
		return value, true
	}
	if len(word) == 0 || word[0] > '9' {
		return 0, false // spares the error that strconv would make of each word
	}
	value, err := strconv.ParseFloat(string(word), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

func nextWord(text []byte) (word, rest []byte) {
	from := 0
	for from < len(text) && text[from] <= ' ' {
		from++
	}
	to := from
	for to < len(text) && text[to] > ' ' {
		to++
	}
	return text[from:to], text[to:]
}

func isBlank(text []byte) bool {
	for _, c := range text {
		if c > ' ' {
			return false
		}
	}
	return true
}
