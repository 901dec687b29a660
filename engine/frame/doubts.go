package frame

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"patina/engine/frame/table"
	"patina/engine/report"
)

// warnOfSerialDates speaks of a column that is named like a date, and whose numbers would be recent days in a spreadsheet.
func warnOfSerialDates(ctx context.Context, path string, c Column) {
	const unixDay, year1990, year2050 = 25569, 32874, 54789
	if c.Kind != Number || c.Unit != "" || c.Count() == 0 ||
		slices.ContainsFunc(c.numbers, func(day float64) bool { return day < year1990 || day > year2050 }) {
		return
	}
	name := table.Key(c.Name)
	dated := slices.ContainsFunc([]string{"date", "day", "datetime", "timestamp"}, func(word string) bool { return strings.HasSuffix(name, word) })
	timed := slices.Contains([]string{"", "at", "when", "submit", "submitted", "start", "started", "end", "ended", "finish"}, strings.TrimSuffix(name, "time"))
	if dated || timed && slices.ContainsFunc(c.numbers, func(day float64) bool { return day > math.Floor(day) }) {
		report.Warnf(ctx, "%s: column %q is read as numbers, but looks like a spreadsheet's dates: (x - %d) * 86400 gives their Unix "+
			"seconds. If it holds none, add its unit to the heading", path, c.Name, unixDay)
	}
}

// unquoted reads the texts of a JSON column as numbers, if each is empty or spells one as JSON would.
// That rules out ids with leading zeros; those with too many digits stay text too.
func unquoted(texts Column, unit table.Unit) (Column, bool) {
	const exactDigits = 15
	numbers := missingNumbers(texts.Len())
	for row := range numbers {
		text := texts.Text(row)
		if text == "" {
			continue
		}
		value, err := strconv.ParseFloat(text, 64)
		long := len(text) > exactDigits && !strings.ContainsAny(text, ".eE")
		if err != nil || !json.Valid([]byte(text)) || long && !survivesRounding([]byte(text)) {
			return Column{}, false
		}
		numbers[row] = unit.Convert(value)
	}
	c := Numbers("", numbers).WithUnit(unit.Base)
	return c, c.Count() > 0
}
