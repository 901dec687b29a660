package table

import (
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"patina/engine/bench"
	"patina/engine/files"
	"patina/engine/internal/testkit"
)

func TestMain(m *testing.M) { testkit.RunSeeded(m) }

func open(text string, options Options) (*Reader, error) {
	return NewReader(context.Background(), "t.csv", files.NewLines(strings.NewReader(text)), options)
}

func TestCells(t *testing.T) {
	const moment = 1710439205 // 2024-03-14 18:00:05 UTC
	number, seconds, date := (*Field).Number, (*Field).Seconds, (*Field).Time
	for _, c := range []struct {
		read  func(*Field) (float64, error)
		want  float64
		cells string
	}{
		{number, 1234.5, "1234.5|+1234.50|1.2345E+03|1234,5|1,234.5|1.234,5|1 234,5|1\u00a0234,5|1'234.5|１２３４．５|1,2345 kW"},
		{number, -0.125, "-0.125|−0,125|-.125|-12.5%|-125 ms"},
		{number, 1234567, "1,234,567|1.234.567|1 234 567"},
		{number, 100, "100 °C|212 °F|100℃"},
		{number, math.NaN(), "|NA|n/a|[N/A]|nan|-|None"},
		{seconds, 5400, "5400|90 min|90m|1.5h|1h30m|1 h 30 min|01:30:00|0-01:30|0+01:30:00|0 days 01:30:00|90:00.0001"},
		{date, moment, "1710439205|2024-03-14T18:00:05|2024/03/14 18:00:05.000|2024-03-14T18:00:05Z|2024-03-14 19:30:05+01:30|" +
			"2024-03-14 13:00:05 -0500|14.03.2024 18:00:05|14/03/2024 18:00:05|3/14/24 6:00:05 PM|14-Mar-2024 18:00:05|" +
			"March 14, 2024 18:00:05|Thu, 14 Mar 2024 18:00:05 GMT|Thu Mar 14 18:00:05 UTC 2024"},
	} {
		for cell := range strings.SplitSeq(c.cells, "|") {
			r, _ := open("x|y\n"+cell+"|1\n", Options{})
			r.Next()
			got, err := c.read(r.Find("x"))
			if err != nil || math.IsNaN(got) != math.IsNaN(c.want) || math.Abs(got-c.want) > 1e-3 {
				t.Errorf("%q gave %v, %v, want %v", cell, got, err, c.want)
			}
		}
	}
}

func TestWhatIsNoValue(t *testing.T) {
	for _, cell := range []string{
		".", "1e", "1e5x", "0x10", "1_000", "1,2,3", "1.2.3", "10.0.0.1", "12 34", "1,23.4", "1.2,3", "5 apples", "0:0", "1:60", "1-4", "1-4 9",
		"2024-02-30", "2024-13-01", "13/13/2024", "2024-03-14 25:00", "2024-03-14 10:00 CST", "5-Apr", "Mayday 1, 2024", "1.5,",
	} {
		if isValue([]byte(cell)) {
			t.Errorf("%q passes for a value", cell)
		}
	}
}

func TestFindingColumns(t *testing.T) {
	headings := []string{"Power_min", "Run Time (min)", "WALLTIME_SECONDS", "power_kw", "times", "Nodes (alloc)"}
	for name, want := range map[string]string{
		"run_time": "1 120", "walltime": "2 2", "power": "3 2000", "time": "-1", "nodes_alloc": "5 2",
	} {
		r, _ := open(strings.Join(headings, ",")+"\n2,2,2,2,2,2\n", Options{})
		got := "-1"
		if f := r.Find("absent", name); f != nil && r.Next() {
			value, _ := f.Number()
			got = fmt.Sprint(f.Index(), " ", value)
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", name, got, want)
		}
	}
	r, _ := open("a,b (W)\n1,2\n", Options{})
	if _, err := r.Require("size", "nodes"); err.Error() != `t.csv: no column is named "size" (or nodes); the columns are ["a" "b (W)"]` {
		t.Error(err)
	}
	r.Next()
	if _, err := r.Find("b").Quantity("J"); err.Error() != `t.csv:2: column "b (W)": "2" is in W, where J is expected` {
		t.Error(err)
	}
}

func TestAgainstEncodingCSV(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("ab,;\"\né")), 0, 12, -1)
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		rows := [][]string{{"id", "x", "y"}}
		for i := range rapid.IntRange(1, 5).Draw(t, "rows") {
			rows = append(rows, []string{strconv.Itoa(i), cell.Draw(t, "x"), cell.Draw(t, "y")})
		}
		_ = csv.NewWriter(&text).WriteAll(rows)
		r, err := open(text.String(), Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows[1:] {
			if !r.Next() || r.Find("x").Text() != row[1] || r.Find("y").Text() != row[2] {
				t.Fatalf("misread %q: %v", row, r.Err())
			}
		}
	})
}

func TestDatesAgainstPackageTime(t *testing.T) {
	zone, err := time.LoadLocation("America/Chicago")
	if err != nil {
		t.Skip(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom([]string{time.DateTime, time.RFC3339Nano, time.RFC1123Z, time.ANSIC, "2/1/2006 3:04 PM"}).Draw(t, "layout")
		text := time.Unix(rapid.Int64Range(0, 4e9).Draw(t, "moment"), 25e7).In(zone).Format(layout)
		want, _ := time.ParseInLocation(layout, text, zone)
		if got, ok := ParseDate([]byte(text), DayFirst, zone); !ok || got != float64(want.UnixMilli())/1e3 {
			t.Fatalf("%s gave %v, want %v", text, got, want.Unix())
		}
	})
}

func FuzzCell(f *testing.F) {
	for _, cell := range []string{"-12.5", "1.234,5 kW", "2-01:30:00", "1h 30m", "3/14/24 6:00 PM", "Thu Mar 14 18:00:05 UTC 2024"} {
		f.Add([]byte(cell))
	}
	r, _ := open("x,y\n", Options{})
	f.Fuzz(func(t *testing.T, cell []byte) {
		field := *r.Find("x")
		_, _ = field.ParseSeconds(cell)
		_, _ = field.ParseDate(cell)
		got, _, err := field.ParseNumber(cell)
		if want, wrong := strconv.ParseFloat(string(cell), 64); err == nil && wrong == nil && got != want && !math.IsNaN(want) {
			t.Errorf("%q gave %v, want %v", cell, got, want)
		}
	})
}

func jobLog(rows int) string {
	return "id,user,submit,runtime,nodes,state\n" + strings.Repeat("4817,user12,2024-03-14T18:00:05,17348.5,512,COMPLETED\n", rows)
}

func readLog(text string) {
	r, _ := open(text, Options{})
	submit, runtime, nodes := r.Find("submit"), r.Find("runtime"), r.Find("nodes")
	for r.Next() {
		_, _ = submit.Time()
		_, _ = runtime.Seconds()
		_, _ = nodes.Number()
	}
}

func TestRowsAllocateNothing(t *testing.T) {
	short, long := jobLog(5000), jobLog(10000)
	if more := testing.AllocsPerRun(2, func() { readLog(long) }) - testing.AllocsPerRun(2, func() { readLog(short) }); more > 100 {
		t.Errorf("5,000 more rows took %v more allocations", more)
	}
}

func BenchmarkRatioRows(b *testing.B) {
	text := jobLog(200000)
	bench.Ratio(b, "a table with three columns parsed / encoding/csv only splitting it", bench.AtMost(1), func() { readLog(text) }, func() {
		r := csv.NewReader(strings.NewReader(text))
		r.ReuseRecord = true
		for _, err := r.Read(); err == nil; {
			_, err = r.Read()
		}
	})
}
