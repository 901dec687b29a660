package sensor

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"patina/engine/frame"
	"patina/engine/frame/table"
	"patina/engine/realdata"
	"patina/engine/report"
)

func write(tb testing.TB, path, text string) string {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		tb.Fatal(err)
	}
	return path
}

// lines shows a frame as its names and then its rows, with commas between cells.
func lines(f *frame.Frame) string {
	text := strings.Join(f.Names(), ",")
	for row := range f.Len() {
		var cells []string
		for _, c := range f.Columns() {
			cells = append(cells, c.Text(row))
		}
		text += "\n" + strings.Join(cells, ",")
	}
	return text
}

func listening(t *testing.T) (context.Context, func() string) {
	log := new(report.Log)
	return report.With(t.Context(), log), func() string { return strings.Join(log.Warnings(), "\n") }
}

const turbostatLog = `turbostat version 2024.05.10
cpu0: MSR_PLATFORM_INFO: 0x80839ff012200
Core	CPU	Busy%	CPU%c6	CoreTmp	PkgTmp	PkgWatt	RAMWatt
-	-	50.00	1.5	60	62	41.5	3
0	0	99.00	0	60	62	41.5	3
0	1	1.00
Core	CPU	Busy%	CPU%c6	CoreTmp	PkgTmp	PkgWatt	RAMWatt
-	-	25.00	***	58	59	30.25	2
0	0	49.00	0	58	59	30.25	2
`

var readable = []struct {
	name, text    string
	options       ReadOptions
	want, warning string
}{
	{
		name: "tidy", text: "node,app,time,load,power,temp\n007,fft,0,0.5,100,40\n007,fft,1,0.6,110,41\n",
		want: "node,app,run,time,temp,power,load\n007,fft,1,0,40,100,0.5\n007,fft,1,1,41,110,0.6",
	},
	{
		name: "spreadsheet", text: "Rack test\r\n\r\nHost;Timestamp;Temperature (°F);Power_kW\r\nn1;14.03.2024 08:00:00;104;0,25\r\nn1;14.03.2024 08:00:30;104;0,5\r\n",
		want: "node,app,run,time,temp,power\nn1,log,1,0,40,250\nn1,log,1,30,40,500",
	},
	{
		name: "spellings", text: "TIME,Temp,Power,GPU Util,inletTemp,Größe\n0,40,100,1,2,3\n",
		want: "node,app,run,time,temp,power,gpu_util,inlet_temp,größe\nnode,log,1,0,40,100,1,2,3",
	},
	{
		name: "other headings, no times", text: ",card,die,temp,power\n0,a,70,20,9\n1,b,71,21,8\n2,a,72,22,7\n",
		options: ReadOptions{Node: "host", App: "lu", Run: "r", Interval: 2, Columns: map[string]string{"temp": "die"}},
		want:    "node,app,run,time,temp,power,other_temp\nhost/a,lu,r,0,70,9,20\nhost/b,lu,r,0,71,8,21\nhost/a,lu,r,2,72,7,22", warning: "row numbers",
	},
	{
		name: "nvidia-smi with two cards", text: `timestamp, index, name, temperature.gpu, power.draw [W], utilization.gpu [%], clocks.current.sm [MHz]
2025/01/13 10:00:00.100, 0, NVIDIA A40, 40, 60.50 W, 0 %, 210 MHz
2025/01/13 10:00:00.104, 1, NVIDIA A40, 42, [N/A], 50 %, 1500 MHz
2025/01/13 10:00:00.600, 0, NVIDIA A40, 41, 70.00 W, 100 %, 210 MHz
2025/01/13 10:00:00.603, 1, NVIDIA A40, 43, 80.00 W, 25 %, 1500 MHz
`,
		want: `node,app,run,time,temp,power,gpu_util,sm_clock
gpu0,log,1,0,40,60.5,0,0.21
gpu1,log,1,0,42,,0.5,1.5
gpu0,log,1,0.5,41,70,1,0.21
gpu1,log,1,0.5,43,80,0.25,1.5`,
	},
	{
		name:    "nvidia-smi without header or units, with a pause",
		text:    "2025/01/13 10:00:00.000, 40, 60, 50\n2025/01/13 10:00:01.000, 41, 61, 50\n2025/01/13 11:00:00.000, 30, 20, 0\n",
		options: ReadOptions{Options: table.Options{Names: []string{"timestamp", "temperature.gpu", "power.draw", "utilization.gpu"}}},
		want:    "node,app,run,time,temp,power,gpu_util\ngpu0,log,1.1,0,40,60,0.5\ngpu0,log,1.1,1,41,61,0.5\ngpu0,log,1.2,3600,30,20,0", warning: "split into 2 runs",
	},
	{
		name: "turbostat", text: turbostatLog, warning: "taken to be 5 s apart",
		want: "node,app,run,time,temp,power,busy_pct,cpu_pct_c6,core_temp,ram_power\ncpu,log,1,0,62,41.5,50,1.5,60,3\ncpu,log,1,5,59,30.25,25,,58,2",
	},
	{
		name: "turbostat --Summary, cut short", warning: "skipped 2 lines that turbostat's header does not fit, from line 3",
		text: "Time_Of_Day_Seconds\tCoreTmp\tPkgWatt\n1700000000.25\t50\t20\nsolver: step 1\n1700000001.5\t51\t21\n1700000002.5\t5",
		want: "node,app,run,time,temp,power\ncpu,log,1,0,50,20\ncpu,log,1,1.25,51,21",
	},
}

func TestRead(t *testing.T) {
	for _, c := range readable {
		ctx, warnings := listening(t)
		f, err := Read(ctx, []string{write(t, filepath.Join(t.TempDir(), "log.csv"), c.text)}, c.options)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if lines(f) != c.want || !strings.Contains(warnings(), c.warning) || c.warning == "" && warnings() != "" {
			t.Errorf("%s: got\n%s\n%s\nwant\n%s\n%s", c.name, lines(f), warnings(), c.want, c.warning)
		}
	}
}

func TestEachFileIsAnApp(t *testing.T) {
	dir := t.TempDir()
	f, err := Read(t.Context(), []string{write(t, dir+"/cg.C.csv", "time,temp,power\n0,1,2\n"), write(t, dir+"/lu", "time,temp,power,x\n0,3,4,5\n")}, ReadOptions{})
	if err != nil || lines(f) != "node,app,run,time,temp,power,x\nnode,cg.C,1,0,1,2,\nnode,lu,2,0,3,4,5" {
		t.Errorf("got %v, %v", f, err)
	}
}

func TestUnreadable(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "empty",
		"time,temp,power\n":                  "no samples",
		"time,heat,power\n0,1,2\n":           `no column is named "temp" (or temperature); the columns are ["time" "heat" "power"]`,
		"temp,power\n1,2\n":                  "give interval",
		"time,temp,power\n0,1,2\n1,hot,2\n":  `"hot"`,
		"time,temp,power\n0,1,2\n,1,2\n":     "sample 2 has no time",
		"time,temp,power (J)\n0,1,2\n":       "power must be in W",
		"app,time,temp,power\n,0,1,2\n":      "sample 1 has no app",
		"turbostat version 1\n":              "no header",
		"Busy%\tBzy_MHz\n1\t2\n":             `no column is named "PkgTmp"`,
		"PkgTmp PkgWatt\n1 2\nPkgWatt IRQ\n": "log:3: turbostat's columns change",
		"timestamp, temperature.gpu, power.draw\n2025/01/13 10:00:00.000, 40, [N/A]\n": "no values",
	} {
		_, err := Read(t.Context(), []string{write(t, filepath.Join(t.TempDir(), "log"), text)}, ReadOptions{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "log") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestRealLogs(t *testing.T) {
	for name, want := range map[string]string{
		"nvidia-smi-units.csv.gz":     "0,70,85.28",
		"nvidia-smi-nounits-a100.csv": "0,25,36.02",
		"turbostat-bdwup0.txt":        "0,22,",
	} {
		f, err := Read(t.Context(), []string{realdata.Path(t, "thermal/raw/"+name)}, ReadOptions{})
		if err == nil {
			f, err = f.Slice(0, 1).Select("time", "temp", "power")
		}
		if err != nil || !strings.Contains(lines(f), "\n"+want) {
			t.Errorf("%s: got %v, %v", name, f, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range readable {
		f.Add(c.text)
	}
	path := filepath.Join(f.TempDir(), "log")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Read(t.Context(), []string{write(t, path, text)}, ReadOptions{})
		if err == nil && !strings.HasPrefix(lines(got), "node,app,run,time,temp,power") {
			t.Errorf("got %v", got)
		}
		if readings, err := parseCards(text); err == nil && len(readings[0].values) != len(cards{}.columns()) {
			t.Errorf("got %v", readings)
		}
	})
}
