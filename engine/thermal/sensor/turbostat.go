package sensor

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"patina/engine/files"
	"patina/engine/frame"
	"patina/engine/frame/table"
	"patina/engine/report"
	"patina/engine/units"
)

const (
	turbostatClock    = "Time_Of_Day_Seconds"
	turbostatInterval = 5 // seconds, unless it is told otherwise
)

// isTurbostat looks for its first line or its header. The notes between them can be very long.
func isTurbostat(start []byte) bool {
	for line := range bytes.Lines(start) {
		if bytes.HasPrefix(line, []byte("turbostat version")) || isTurbostatHeader(line) {
			return true
		}
	}
	return false
}

func isTurbostatHeader(line []byte) bool {
	return slices.ContainsFunc([]string{"PkgWatt", "PkgTmp", "CoreTmp", "Bzy_MHz"}, func(name string) bool {
		return bytes.Contains(line, []byte(name)) && slices.Contains(strings.Fields(string(line)), name)
	})
}

// isTopology reports whether a column says which processor a row is of. The row for the whole system has "-" there.
func isTopology(heading string) bool {
	return slices.Contains([]string{"Package", "Die", "L3", "Node", "Core", "CPU", "APIC", "X2APIC"}, heading)
}

// A turbostatTable collects the rows for the whole system. Those for single processors, which are shorter, are skipped.
type turbostatTable struct {
	header   []string
	topology int // a column that isTopology, or -1
	columns  [][]float64
	strays   []int // lines below the header that are no rows
}

func readTurbostat(ctx context.Context, path string, lines *files.Lines, o ReadOptions) (*log, error) {
	var t turbostatTable
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		if err := t.add(line, lines.Number()); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, lines.Number(), err)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, lines.Number()+1, err)
	}
	if t.header == nil {
		return nil, fmt.Errorf("%s: turbostat's notes are there, but no header with PkgTmp and PkgWatt", path)
	}
	if t.strays != nil {
		report.Warnf(ctx, "%s: skipped %s that turbostat's header does not fit, from line %d", path, units.Plural(len(t.strays), "line"), t.strays[0])
	}
	l, err := t.log(o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if _, timed := l.roles["time"]; !timed && o.Interval == 0 {
		report.Warnf(ctx, "%s has no times, so samples are taken to be %d s apart: give interval, or run turbostat with --enable %s",
			path, turbostatInterval, turbostatClock)
		times := make([]float64, l.rows)
		for row := range times {
			times[row] = float64(row * turbostatInterval)
		}
		l.roles["time"] = frame.Numbers("time", times)
	}
	return l, nil
}

func (t *turbostatTable) add(line []byte, number int) error {
	cells := strings.Fields(string(line))
	switch {
	case len(cells) == 0:
	case isTurbostatHeader(line) && t.header == nil:
		t.header, t.topology, t.columns = cells, slices.IndexFunc(cells, isTopology), make([][]float64, len(cells))
	case isTurbostatHeader(line) && len(cells) < len(t.header) && strings.HasPrefix(strings.Join(t.header, " "), strings.Join(cells, " ")):
		t.strays = append(t.strays, number) // cut short
	case isTurbostatHeader(line) && !slices.Equal(cells, t.header):
		return fmt.Errorf("turbostat's columns change here, to %.200q: split the file", cells)
	case t.header == nil || isTurbostatHeader(line):
	case cells[0] != "-" && math.IsNaN(parseReading(cells[0])):
		t.strays = append(t.strays, number)
	case t.topology >= 0 && t.topology < len(cells) && cells[t.topology] != "-":
	case len(cells) != len(t.header):
		t.strays = append(t.strays, number)
	default:
		for j, cell := range cells {
			t.columns[j] = append(t.columns[j], parseReading(cell))
		}
	}
	return nil
}

// parseReading gives NaN for what a tool writes in place of a number.
func parseReading(cell string) float64 {
	v, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
	if err != nil || math.IsInf(v, 0) {
		return math.NaN()
	}
	return v
}

func (t *turbostatTable) log(o ReadOptions) (*log, error) {
	nameOf := map[string]string{}
	headings := map[string][]string{"time": {turbostatClock}, "temp": {"PkgTmp", "CoreTmp"}, "power": {"PkgWatt"}}
	for _, role := range roles() {
		names := headings[role]
		if chosen := o.Columns[role]; chosen != "" {
			names = []string{chosen}
		}
		if i, _ := table.Match(t.header, names...); i >= 0 {
			nameOf[role] = t.header[i]
		} else if role == "temp" || role == "power" || o.Columns[role] != "" {
			return nil, fmt.Errorf("%w; telemetry needs %s", table.MissingColumn(t.header, names...), advice(role))
		}
	}
	var columns []frame.Column
	for j, heading := range t.header {
		switch {
		case heading == turbostatClock:
			columns = append(columns, frame.Numbers(heading, t.columns[j]).WithUnit(frame.Date))
		case !isTopology(heading) && heading != "usec":
			columns = append(columns, frame.Numbers(heading, t.columns[j]))
		}
	}
	f, err := frame.New(columns...)
	if err != nil {
		return nil, err
	}
	l := newLog(f, nameOf)
	l.polled, l.defaults["node"] = true, "cpu"
	// The new names let training tell readings of heat from features.
	words := strings.NewReplacer("%", "_pct_", "Watt", "_power", "Tmp", "_temp", "_J", "_energy")
	for i, c := range l.features {
		l.features[i] = c.WithName(words.Replace(c.Name))
	}
	return l, nil
}
