package sensor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// madeUpHost lays out sensors as the kernel's documents on hwmon, powercap, cpufreq and /proc/stat describe them.
func madeUpHost(t *testing.T) string {
	root := t.TempDir()
	for file, text := range map[string]string{
		"sys/class/hwmon/hwmon0/name":                          "nvme",
		"sys/class/hwmon/hwmon0/temp1_input":                   "90000",
		"sys/class/hwmon/hwmon1/name":                          "k10temp",
		"sys/class/hwmon/hwmon1/temp1_label":                   "Tctl",
		"sys/class/hwmon/hwmon1/temp1_input":                   "82500",
		"sys/class/hwmon/hwmon1/temp2_label":                   "Tdie",
		"sys/class/hwmon/hwmon1/temp2_input":                   "55500",
		"sys/class/hwmon/hwmon2/name":                          "k10temp",
		"sys/class/hwmon/hwmon2/temp1_label":                   "Tctl",
		"sys/class/hwmon/hwmon2/temp1_input":                   "48000",
		"sys/class/powercap/intel-rapl:0/name":                 "package-0",
		"sys/class/powercap/intel-rapl:0/energy_uj":            "1000000",
		"sys/class/powercap/intel-rapl:0/max_energy_range_uj":  "100000000",
		"sys/class/powercap/intel-rapl:0:0/name":               "core",
		"sys/class/powercap/intel-rapl:0:0/energy_uj":          "5",
		"sys/class/powercap/intel-rapl:1/name":                 "package-1",
		"sys/class/powercap/intel-rapl:1/energy_uj":            "99000000",
		"sys/class/powercap/intel-rapl:1/max_energy_range_uj":  "100000000",
		"sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": "2000000",
		"sys/devices/system/cpu/cpu1/cpufreq/scaling_cur_freq": "3000000",
		"proc/stat": "cpu  100 0 50 800 50 0 0 0 40 0\ncpu0 1 2 3",
	} {
		write(t, filepath.Join(root, file), text+"\n")
	}
	return root
}

// standIn makes a script the only nvidia-smi on the PATH. Without a script there is none.
func standIn(t *testing.T, script string) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if script != "" {
		write(t, filepath.Join(dir, "nvidia-smi"), "#!/bin/sh\n"+script)
	}
}

// twoCards refuses anything but a query, and so any attempt to change a setting.
const twoCards = `[ "$*" = "--query-gpu=` + nvidiaQuery + ` --format=csv,noheader,nounits" ] || exit 2
echo "0, 61, 250.75, 100, 40, 1410, 1215"
echo "1, 35, [N/A], 0, [Not Supported], 210, 405"
`

func shell(line string) []string { return []string{"/bin/sh", "-c", "PATH=/usr/bin:/bin; " + line} }

func TestHostCountersAreDifferences(t *testing.T) {
	root := madeUpHost(t)
	h, err := openHost(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	write(t, root+"/sys/class/powercap/intel-rapl:0/energy_uj", "31000000\n")
	write(t, root+"/sys/class/powercap/intel-rapl:0:0/energy_uj", "20000000\n")
	write(t, root+"/sys/class/powercap/intel-rapl:1/energy_uj", "5000000\n") // it has wrapped
	write(t, root+"/proc/stat", "cpu  160 0 65 820 55 0 0 0 90 0\n")
	h.last = time.Now().Add(-10 * time.Hour) // so long that the time this test takes does not count
	readings, err := h.sample(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for j, want := range []float64{55.5, (30.0 + 6) / 36000, 0.75, 2.5} {
		if got := readings[0].values[j]; !(math.Abs(got/want-1) < 1e-3) {
			t.Errorf("%s: got %g, want %g", h.columns()[j].Name, got, want)
		}
	}
}

func TestRecordWhileACommandRuns(t *testing.T) {
	root := madeUpHost(t)
	standIn(t, `echo >> "`+root+`/calls"`+"\n"+twoCards)
	var output bytes.Buffer
	ctx, warnings := listening(t)
	// The command outlasts two more samples, however slow the machine.
	command := shell(`cd "` + root + `"; : > calls; while [ $(wc -l < calls) -lt 2 ]; do sleep 0.01; done; echo finished`)
	f, err := Record(ctx, RecordOptions{Command: command, Stdout: &output, App: "fft", Interval: 0.01, Root: root})
	if err != nil || warnings() != "" || output.String() != "finished\n" || f.Len() < 9 {
		t.Fatalf("got %v, %v, warnings %q, output %q", f, err, warnings(), &output)
	}
	for _, want := range []string{
		"node,app,run,time,temp,power,cpu_load,cpu_clock,gpu_util,mem_util,sm_clock,mem_clock\ncpu,fft,fft,0,55.5,0,,2.5,,,,\n",
		"\ngpu0,fft,fft,0,61,250.75,,,1,0.4,1.41,1.215\ngpu1,fft,fft,0,35,,,,0,,0.21,0.405\n",
	} {
		if !strings.Contains(lines(f), want) {
			t.Errorf("got\n%s\nwant it to hold\n%s", lines(f), want)
		}
	}
}

// A writerFunc lets a test hear that its command has started.
type writerFunc func()

func (w writerFunc) Write(p []byte) (int, error) { w(); return len(p), nil }

func TestInterruptionEndsTheCommandsChildren(t *testing.T) {
	standIn(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	heldOpen, stderr, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer heldOpen.Close()
	_, err = Record(ctx, RecordOptions{
		Command: shell("sleep 600 & echo started; wait"), Stdout: writerFunc(cancel), Stderr: stderr, Interval: 0.01, Root: madeUpHost(t),
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	stderr.Close()
	if err := heldOpen.SetDeadline(time.Now().Add(30 * time.Second)); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(heldOpen); err != nil {
		t.Errorf("a child still holds the pipe: %v", err)
	}
}

func TestDurationStopsTheCommand(t *testing.T) {
	standIn(t, "")
	for _, command := range [][]string{nil, shell("exec sleep 600")} {
		if f, err := Record(t.Context(), RecordOptions{Command: command, Interval: 0.01, Duration: 0.05, Root: madeUpHost(t)}); err != nil || f.Len() == 0 {
			t.Errorf("%q: got %v, %v", command, f, err)
		}
	}
}

func TestRestart(t *testing.T) {
	standIn(t, "")
	root := madeUpHost(t)
	thirdTimeFails := shell(`cd "` + root + `"; echo >> starts; [ $(wc -l < starts) -lt 3 ] || exit 7`)
	_, err := Record(t.Context(), RecordOptions{Command: thirdTimeFails, Interval: 0.01, Duration: 600, Restart: true, Root: root})
	if err == nil || !strings.Contains(err.Error(), "exit status 7") {
		t.Errorf("got %v", err)
	}
}

func TestWhatCannotBeRecordedIsSaid(t *testing.T) {
	bare := t.TempDir()
	write(t, bare+"/sys/class/hwmon/hwmon0/temp1_input", "30000\n")
	for _, c := range []struct{ root, script, want string }{
		{t.TempDir(), "", "no temperature to record"},
		{t.TempDir(), twoCards, "the processor is not recorded"},
		{bare, "", "no sensor is known to be the processor's"},
		{bare, "", "power is not recorded"},
		{bare, "echo NVIDIA-SMI has failed; exit 9", "NVIDIA-SMI has failed"},
		{bare, "echo No devices were found", "No devices were found"},
		{bare, `[ -e "$0.seen" ] && exit 15; : > "$0.seen"` + "\n" + twoCards, "lost "},
	} {
		standIn(t, c.script)
		ctx, warnings := listening(t)
		_, err := Record(ctx, RecordOptions{Duration: 0.01, Interval: 0.01, Root: c.root})
		said := warnings()
		if err != nil {
			said = err.Error()
		}
		if !strings.Contains(said, c.want) {
			t.Errorf("got %q, want %q", said, c.want)
		}
	}
}
