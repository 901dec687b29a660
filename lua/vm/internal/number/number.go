// Package number converts between numbers and text as Lua 5.1 does.
package number

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Spaces are the characters that may surround a number.
const Spaces = " \t\n\v\f\r"

// Append appends x as C's "%.14g" shows it.
func Append(text []byte, x float64) []byte {
	switch {
	case math.Abs(x) < 1e14 && x == math.Trunc(x) && (x != 0 || !math.Signbit(x)):
		return strconv.AppendInt(text, int64(x), 10)
	case math.IsNaN(x):
		return append(text, "nan"...)
	case math.IsInf(x, 1):
		return append(text, "inf"...)
	case math.IsInf(x, -1):
		return append(text, "-inf"...)
	}
	return strconv.AppendFloat(text, x, 'g', 14, 64)
}

// Format returns x as C's "%.14g" shows it.
func Format(x float64) string {
	var room [24]byte
	return string(Append(room[:0], x))
}

// Parse reads a decimal or hexadecimal number as C's strtod does.
func Parse(text string) (x float64, ok bool) {
	text = strings.Trim(text, Spaces)
	if strings.Contains(text, "_") { // Go allows it between digits
		return 0, false
	}
	if strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP") {
		text += "p0" // Go insists on an exponent in hexadecimal
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil || errors.Is(err, strconv.ErrRange)
}
