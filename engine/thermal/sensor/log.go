package sensor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"patina/engine/frame"
	"patina/engine/frame/table"
	"patina/engine/report"
	"patina/engine/units"
)

// A log is one file's columns on their way to being telemetry.
type log struct {
	rows     int
	roles    map[string]frame.Column // those of node, app, run, time, temp and power that the file has
	features []frame.Column
	defaults map[string]string // for node, app and run

	// polled marks the log of a sampling tool: the devices take turns, and a pause means that it was started again.
	polled bool
}

// newLog sorts a frame's columns by the name that each role has in it.
func newLog(f *frame.Frame, nameOf map[string]string) *log {
	l := &log{rows: f.Len(), roles: map[string]frame.Column{}, defaults: map[string]string{}}
	for _, c := range f.Columns() {
		isFeature := true
		for role, name := range nameOf {
			if name == c.Name {
				l.roles[role], isFeature = c, false
			}
		}
		if isFeature {
			l.features = append(l.features, c)
		}
	}
	return l
}

// dropRowNumbers removes the first column if it is the index that a data frame library writes.
func (l *log) dropRowNumbers(ctx context.Context, first *table.Field) {
	if !slices.Contains([]string{"", "index", "unnamed0"}, table.Key(first.Heading)) || len(l.features) == 0 {
		return
	}
	if c := l.features[0]; c.Name == cmp.Or(first.Name, "column1") {
		report.Warnf(ctx, "the first column, %q, is taken for row numbers and left out", c.Name)
		l.features = l.features[1:]
	}
}

func (l *log) telemetry(ctx context.Context, o ReadOptions) (*frame.Frame, error) {
	if l.rows == 0 {
		return nil, errors.New("there are no samples below the header")
	}
	node, nodeErr := l.key("node", o.Node)
	app, appErr := l.key("app", o.App)
	run, runErr := l.key("run", o.Run)
	temp, tempErr := l.quantity("temp", "°C")
	power, powerErr := l.quantity("power", "W")
	if err := cmp.Or(nodeErr, appErr, runErr, tempErr, powerErr); err != nil {
		return nil, err
	}
	times, err := l.times(o.Interval, node, app, run)
	if err != nil {
		return nil, err
	}
	if l.polled {
		alignPolls(times, node)
		run = splitAtPauses(ctx, times, run)
	}
	columns := []frame.Column{node, app, run, frame.Numbers("time", times).WithUnit("s"), temp, power}
	taken := roles()
	for _, c := range l.features {
		name := cmp.Or(snakeCase(c.Name), c.Name)
		for slices.Contains(taken, name) {
			name = "other_" + name
		}
		columns, taken = append(columns, c.WithName(name)), append(taken, name)
	}
	return frame.New(columns...)
}

// key gives the node, app or run of each row.
func (l *log) key(role, given string) (frame.Column, error) {
	c, ok := l.roles[role]
	several := false
	for row := 0; ok && row < l.rows; row++ {
		if c.Missing(row) {
			return c, fmt.Errorf("sample %d has no %s in column %q", row+1, role, c.Name)
		}
		several = several || c.Text(row) != c.Text(0)
	}
	switch {
	case ok && given == "":
		return c.WithName(role), nil
	case several:
		return relabel(c, func(name string) string { return given + "/" + name }).WithName(role), nil
	default:
		return frame.CodedTexts(role, make([]uint8, l.rows), []string{cmp.Or(given, l.defaults[role])}), nil
	}
}

func relabel(c frame.Column, label func(string) string) frame.Column {
	return frame.LazyTexts(c.Name, c.Len(), func(row int) string {
		if c.Missing(row) {
			return ""
		}
		return label(c.Text(row))
	})
}

func (l *log) quantity(role, unit string) (frame.Column, error) {
	c, err := l.roles[role].Numeric()
	switch {
	case err != nil:
		return c, err
	case c.Unit != "" && c.Unit != unit:
		return c, fmt.Errorf("column %q is in %s, but %s must be in %s", c.Name, c.Unit, role, unit)
	case !slices.ContainsFunc(c.Floats(), func(v float64) bool { return !math.IsNaN(v) }):
		return c, fmt.Errorf("column %q has no values, and telemetry needs %s", c.Name, role)
	}
	return c.WithName(role).WithUnit(unit), nil
}

// times gives seconds. Dates count from the file's earliest; without a column, each run counts its samples.
func (l *log) times(interval float64, node, app, run frame.Column) ([]float64, error) {
	c, ok := l.roles["time"]
	if !ok {
		times, taken := make([]float64, l.rows), map[[3]string]float64{}
		for row := range times {
			key := [3]string{node.Text(row), app.Text(row), run.Text(row)}
			times[row] = taken[key] * interval
			taken[key]++
		}
		return times, nil
	}
	if interval > 0 {
		return nil, fmt.Errorf("the file has times, in column %q, so interval cannot be given", c.Name)
	}
	c, err := c.Numeric()
	if err != nil {
		return nil, err
	}
	times := slices.Clone(c.Floats())
	if row := slices.IndexFunc(times, math.IsNaN); row >= 0 {
		return nil, fmt.Errorf("sample %d has no time in column %q", row+1, c.Name)
	}
	switch c.Unit {
	case "", "s":
	case frame.Date:
		first := slices.Min(times)
		for row := range times {
			times[row] = roundTime(times[row] - first)
		}
	default:
		return nil, fmt.Errorf("column %q is in %s, and cannot be the time", c.Name, c.Unit)
	}
	return times, nil
}

// roundTime drops the digits that subtracting two Unix times makes up.
func roundTime(seconds float64) float64 { return math.Round(seconds*1e6) / 1e6 }

// alignPolls gives all devices of one poll the time of its first, so that a coupled model can match them.
func alignPolls(times []float64, node frame.Column) {
	polled, first := map[string]bool{}, 0
	for row := range times {
		if polled[node.Text(row)] {
			clear(polled)
			first = row
		}
		polled[node.Text(row)], times[row] = true, times[first]
	}
}

// splitAtPauses begins a new run wherever the clock goes back, or jumps by many of the usual intervals.
func splitAtPauses(ctx context.Context, times []float64, run frame.Column) frame.Column {
	const pause = 10
	var gaps []float64
	for row := 1; row < len(times); row++ {
		if gap := times[row] - times[row-1]; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if gaps == nil {
		return run
	}
	slices.Sort(gaps)
	longest := pause * max(1, gaps[(len(gaps)-1)/2])
	parts := make([]int32, len(times))
	for row := 1; row < len(times); row++ {
		parts[row] = parts[row-1]
		if gap := times[row] - times[row-1]; gap < 0 || gap > longest {
			parts[row]++
		}
	}
	count := int(parts[len(parts)-1]) + 1
	if count == 1 {
		return run
	}
	report.Warnf(ctx, "the log pauses for over %s or goes back in time, so it is split into %d runs", units.Format(longest, "s"), count)
	return frame.LazyTexts(run.Name, len(times), func(row int) string { return fmt.Sprintf("%s.%d", run.Text(row), parts[row]+1) })
}

// snakeCase gives the words of a heading in lower case, with underscores between: "Inlet Temp" and "inletTemp" alike.
func snakeCase(heading string) string {
	var spaced strings.Builder
	last := ' '
	for _, r := range heading {
		if unicode.IsLower(last) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		if last = r; !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Join(strings.Fields(spaced.String()), "_")
}
