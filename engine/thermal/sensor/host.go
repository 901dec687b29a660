package sensor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"patina/engine/frame"
	"patina/engine/report"
)

// host samples all processors of a Linux host as one node: the hottest of their sensors, the sum of their packages'
// power, their load and their mean clock.
type host struct {
	root          fs.FS
	temps, clocks []string // files
	meters        []meter
	last          time.Time
	busy, total   float64 // ticks of the kernel's clock at last
}

// A meter is a RAPL counter, which counts microjoules up to a limit and then starts again.
type meter struct {
	file         string
	limit, count float64
}

func openHost(ctx context.Context, root string) (*host, error) {
	h := &host{root: os.DirFS(root)}
	h.findTemps(ctx)
	if h.temps == nil {
		return nil, fmt.Errorf("%s has no temperature sensor", path.Join(root, "sys/class/hwmon"))
	}
	if err := h.findMeters(); err != nil {
		h.meters = nil
		report.Warnf(ctx, "the processor's power is not recorded: %v", err)
	}
	h.clocks = h.glob("sys/devices/system/cpu/cpu[0-9]*/cpufreq/scaling_cur_freq")
	_, err := h.sample(ctx) // sets the counters
	return h, err
}

func (h *host) glob(pattern string) []string {
	matches, _ := fs.Glob(h.root, pattern) // only a bad pattern is an error
	return matches
}

// text is "" for a file that cannot be read, as a sensor's may be at any time.
func (h *host) text(file string) string {
	content, _ := fs.ReadFile(h.root, file)
	return strings.TrimSpace(string(content))
}

func (h *host) number(file string) float64 { return parseReading(h.text(file)) }

// readable gives the numbers in those files that have one.
func (h *host) readable(files []string) []float64 {
	var values []float64
	for _, file := range files {
		if v := h.number(file); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	return values
}

func (h *host) findTemps(ctx context.Context) {
	drivers := []string{"coretemp", "k10temp", "k8temp", "zenpower", "cpu_thermal", "via_cputemp"}
	all := h.glob("sys/class/hwmon/*/temp*_input")
	for _, file := range all {
		if slices.Contains(drivers, h.text(path.Join(path.Dir(file), "name"))) && !h.isOffset(file) {
			h.temps = append(h.temps, file)
		}
	}
	if h.temps == nil && all != nil {
		h.temps = all
		report.Warnf(ctx, "no sensor is known to be the processor's, so the hottest of the host's %d is recorded", len(all))
	}
}

// isOffset recognises AMD's Tctl where there is a Tdie beside it: Tctl is then raised on purpose, to drive the fans.
func (h *host) isOffset(input string) bool {
	return h.text(strings.TrimSuffix(input, "input")+"label") == "Tctl" &&
		slices.ContainsFunc(h.glob(path.Join(path.Dir(input), "temp*_label")), func(file string) bool { return h.text(file) == "Tdie" })
}

// findMeters takes the packages only, since the other zones are parts of them or hold them.
func (h *host) findMeters() error {
	for _, zone := range h.glob("sys/class/powercap/intel-rapl:*") {
		if !strings.HasPrefix(h.text(path.Join(zone, "name")), "package") {
			continue
		}
		m := meter{file: path.Join(zone, "energy_uj"), limit: h.number(path.Join(zone, "max_energy_range_uj"))}
		if _, err := fs.ReadFile(h.root, m.file); err != nil {
			return fmt.Errorf("%w (most kernels let only root read RAPL counters)", err)
		}
		h.meters = append(h.meters, m)
	}
	if h.meters == nil {
		return errors.New("there is no RAPL counter in sys/class/powercap")
	}
	return nil
}

func (h *host) columns() []frame.Column {
	columns := []frame.Column{column("temp", "°C"), column("power", "W"), column("cpu_load", "share")}
	if h.clocks != nil {
		columns = append(columns, column("cpu_clock", "GHz"))
	}
	return columns
}

func (h *host) sample(context.Context) ([]reading, error) {
	now := time.Now()
	watts, load := h.joules()/now.Sub(h.last).Seconds(), h.load()
	h.last = now
	millidegrees := h.readable(h.temps)
	if millidegrees == nil {
		return nil, fmt.Errorf("the sensor %s cannot be read", h.temps[0])
	}
	kilohertz, sum := h.readable(h.clocks), 0.0
	for _, v := range kilohertz {
		sum += v
	}
	return []reading{{"cpu", []float64{slices.Max(millidegrees) / 1e3, watts, load, sum / float64(len(kilohertz)) / 1e6}}}, nil
}

// joules is the energy used since the last call.
func (h *host) joules() float64 {
	if h.meters == nil {
		return math.NaN()
	}
	used := 0.0
	for i := range h.meters {
		m := &h.meters[i]
		count := h.number(m.file)
		if used += count - m.count; count < m.count {
			used += m.limit
		}
		m.count = count
	}
	return used / 1e6
}

// load is the share of the time since the last call that the processors were busy.
func (h *host) load() float64 {
	// The first line is "cpu user nice system idle iowait irq softirq steal guest guest_nice"; user includes the guests.
	const idle, iowait, steal = 4, 5, 8
	line, _, _ := strings.Cut(h.text("proc/stat"), "\n")
	cells := strings.Fields(line)
	busy, total := 0.0, 0.0
	for i := 1; i < len(cells) && i <= steal; i++ {
		ticks := parseReading(cells[i])
		if total += ticks; i != idle && i != iowait {
			busy += ticks
		}
	}
	load := math.NaN()
	if total > h.total {
		load = min(1, max(0, (busy-h.busy)/(total-h.total)))
	}
	h.busy, h.total = busy, total
	return load
}
