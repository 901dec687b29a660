package resilience

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"patina/engine/frame"
	"patina/engine/units"
)

// SampleOf takes a sample from two columns of a frame. The column failed holds 1 and 0, or true and false. If it is
// "", the column "failed" serves, and without that every lifetime ended in a failure. The unit, such as "h", is that
// of times that carry none; "" means seconds.
func SampleOf(f *frame.Frame, time, failed, unit string) (Sample, error) {
	times, err := numbers(f, time)
	if err != nil {
		return Sample{}, err
	}
	s := Sample{Times: times.Floats(), Failed: slices.Repeat([]bool{true}, f.Len())}
	if s.Unit, err = secondsIn(times, unit); err != nil {
		return s, err
	}
	if _, has := f.Find("failed"); failed == "" && !has {
		return s, nil
	}
	flags, err := f.Require(cmp.Or(failed, "failed"))
	if err != nil {
		return s, err
	}
	for row := range s.Failed {
		switch text := flags.Text(row); strings.ToLower(text) {
		case "1", "true", "yes":
		case "0", "false", "no":
			s.Failed[row] = false
		default:
			return s, fmt.Errorf("column %q, row %d is %.40q: it must be 1 or TRUE for a failure, and 0 or FALSE for a survivor", flags.Name, row+1, text)
		}
	}
	return s, nil
}

func numbers(f *frame.Frame, name string) (frame.Column, error) {
	c, err := f.Require(name)
	if err != nil {
		return c, err
	}
	return c.Numeric()
}

func secondsIn(times frame.Column, unit string) (float64, error) {
	if times.Unit == frame.Date {
		return 0, fmt.Errorf("column %q holds dates, not lifetimes: resilience.uptimes turns a log of outages into lifetimes", times.Name)
	}
	unit = cmp.Or(times.Unit, unit, "s")
	seconds, err := units.Seconds("1 " + unit)
	if err != nil {
		return 0, fmt.Errorf(`%.40q is not a unit of time: use "s", "min", "h", "d", "w" or "y"`, unit)
	}
	return seconds, nil
}

// A Watch says which nodes a log of outages covers, and when.
type Watch struct {
	Nodes    int     // with those that never failed; 0 for just the ones in the log
	From, To float64 // NaN for the start of the first outage, and the end of the last
}

type outage struct{ from, to float64 }

// Uptimes turns a log of outages (node, time and, if known, repair) into a frame of lifetimes (node, time, failed).
// Outages of one node that overlap or touch count as one. A node's last uptime is censored, and its first is taken
// to begin with the watch.
func Uptimes(log *frame.Frame, w Watch) (*frame.Frame, error) {
	nodes, byNode, err := outagesByNode(log)
	if err != nil {
		return nil, err
	}
	if err := w.complete(byNode); err != nil {
		return nil, err
	}
	var (
		names  []string
		times  []float64
		failed []bool
	)
	add := func(node string, from, to float64, fails bool) {
		if to > from {
			names, times, failed = append(names, node), append(times, to-from), append(failed, fails)
		}
	}
	for _, node := range nodes {
		upSince := w.From
		for _, o := range byNode[node] {
			if o.from <= w.To {
				add(node, upSince, o.from, true)
				upSince = max(upSince, o.to)
			}
		}
		add(node, upSince, w.To, false)
	}
	for range w.Nodes - len(nodes) {
		add("", w.From, w.To, false)
	}
	return frame.New(frame.Texts("node", names), frame.Numbers("time", times).WithUnit("s"), frame.Bools("failed", failed))
}

func (w *Watch) complete(byNode map[string][]outage) error {
	const mostNodes = 1 << 25
	first, last := math.Inf(1), math.Inf(-1)
	for _, outages := range byNode {
		for _, o := range outages {
			first, last = min(first, o.from), max(last, o.to)
		}
	}
	if math.IsNaN(w.From) {
		w.From = first
	}
	if math.IsNaN(w.To) {
		w.To = last
	}
	switch {
	case w.Nodes != 0 && w.Nodes < len(byNode):
		return fmt.Errorf("nodes is %d, but the log names %d", w.Nodes, len(byNode))
	case w.Nodes > mostNodes:
		return fmt.Errorf("too many nodes: the limit is %s (2^25)", units.Count(mostNodes))
	case !isPositive(w.To - w.From):
		return fmt.Errorf("the log must cover some time, but from is %g and to is %g", w.From, w.To)
	}
	return nil
}

// outagesByNode returns the nodes in order of appearance, and the outages of each in order of time.
func outagesByNode(log *frame.Frame) (nodes []string, byNode map[string][]outage, err error) {
	names, err := log.Require("node")
	if err != nil {
		return nil, nil, err
	}
	times, err := numbers(log, "time")
	if err != nil {
		return nil, nil, err
	}
	repairs := frame.Numbers("repair", make([]float64, log.Len()))
	if _, has := log.Find("repair"); has {
		if repairs, err = numbers(log, "repair"); err != nil {
			return nil, nil, err
		}
	}
	byNode = map[string][]outage{}
	for row := range log.Len() {
		node, from, repair := names.Text(row), times.Float(row), repairs.Float(row)
		if node == "" || !(repair >= 0) || !(math.Abs(from+repair) < math.Inf(1)) {
			return nil, nil, fmt.Errorf("row %d needs a node, a time and a repair of 0 or more seconds, but has %q, %g and %g", row+1, node, from, repair)
		}
		if byNode[node] == nil {
			nodes = append(nodes, node)
		}
		byNode[node] = append(byNode[node], outage{from, from + repair})
	}
	for _, outages := range byNode {
		slices.SortFunc(outages, func(a, b outage) int { return cmp.Compare(a.from, b.from) })
	}
	return nodes, byNode, nil
}
