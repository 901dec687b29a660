package sensor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"patina/engine/frame"
	"patina/engine/report"
	"patina/engine/units"
)

// The range of RecordOptions.Interval and Duration, in seconds.
const (
	shortestInterval = 0.01
	longestDuration  = 365 * units.Day
)

// RecordOptions say what to run and how to sample. At least one of Command and Duration is needed.
type RecordOptions struct {
	Command        []string // a program and its arguments
	Stdout, Stderr io.Writer
	App, Run       string
	Interval       float64 // seconds
	Duration       float64 // seconds after which the command is stopped; 0 waits for it
	Restart        bool    // start the command again if it ends before Duration
	Root           string  // the folder that holds sys and proc
}

// A reading is one sample of one node. Its values are in the order of its source's columns, NaN where missing.
type reading struct {
	node   string
	values []float64
}

// A source is a kind of sensor. It only ever reads.
type source interface {
	columns() []frame.Column // without cells; the first two are temp and power
	sample(ctx context.Context) ([]reading, error)
}

// Record samples this host's processors and NVIDIA cards while a command runs.
func Record(ctx context.Context, o RecordOptions) (*frame.Frame, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	var tapes []*tape
	host, hostErr := openHost(ctx, cmp.Or(o.Root, "/"))
	if hostErr == nil {
		tapes = append(tapes, &tape{source: host})
	}
	cards, cardsErr := openCards(ctx)
	if cardsErr == nil {
		tapes = append(tapes, &tape{source: cards})
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case tapes == nil:
		return nil, fmt.Errorf("this host has no temperature to record: %w, and %w", hostErr, cardsErr)
	case hostErr != nil:
		report.Warnf(ctx, "the processor is not recorded: %v", hostErr)
	case cardsErr != nil && !errors.Is(cardsErr, errNoNvidia):
		report.Warnf(ctx, "no card is recorded: %v", cardsErr)
	}
	if err := o.record(ctx, tapes); err != nil {
		return nil, err
	}
	var frames []*frame.Frame
	for _, t := range tapes {
		frames = append(frames, t.frame(ctx, o))
	}
	return frame.Concat(frames...)
}

func (o RecordOptions) check() error {
	switch {
	case len(o.Command) == 0 && o.Duration == 0:
		return errors.New("give a command to run, a duration, or both")
	case o.Restart && (len(o.Command) == 0 || o.Duration == 0):
		return errors.New("restart needs both a command and a duration")
	case !(o.Interval >= shortestInterval && o.Interval <= longestDuration):
		return fmt.Errorf("interval must lie between %g s and a year, not %g s", shortestInterval, o.Interval)
	case !(o.Duration >= 0 && o.Duration <= longestDuration):
		return fmt.Errorf("duration must be at most a year, not %g s", o.Duration)
	default:
		return nil
	}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// record takes the first sample before the command starts, as a rollout begins from the state that it finds.
func (o RecordOptions) record(ctx context.Context, tapes []*tape) error {
	progress := report.Start(ctx, "recording", int(o.Duration/o.Interval))
	defer progress.Done()
	ticker := time.NewTicker(seconds(o.Interval))
	defer ticker.Stop()
	select { // power and load are means over an interval, so one has to pass
	case <-ticker.C:
	case <-ctx.Done():
		return ctx.Err()
	}
	began := time.Now()
	sample := func(at float64) {
		for _, t := range tapes {
			t.sample(ctx, at)
		}
	}
	sample(0)

	running, stop := context.WithCancel(ctx)
	if o.Duration > 0 {
		defer time.AfterFunc(seconds(o.Duration), stop).Stop()
	}
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- o.runCommand(running) }()
	for {
		select {
		case <-ticker.C:
			if running.Err() == nil {
				sample(math.Round(time.Since(began).Seconds()*1000) / 1000)
				progress.Add(1)
			}
		case err := <-ended:
			return cmp.Or(ctx.Err(), err)
		}
	}
}

// A tape holds what one source gave.
type tape struct {
	source   source
	times    []float64
	readings []reading
	failures []error
}

func (t *tape) sample(ctx context.Context, at float64) {
	readings, err := t.source.sample(ctx)
	if err != nil {
		t.failures = append(t.failures, err)
		return
	}
	t.readings = append(t.readings, readings...)
	t.times = append(t.times, slices.Repeat([]float64{at}, len(readings))...)
}

func (t *tape) frame(ctx context.Context, o RecordOptions) *frame.Frame {
	if t.failures != nil {
		report.Warnf(ctx, "lost %s: %v", units.Plural(len(t.failures), "sample"), t.failures[0])
	}
	nodes, same := make([]string, len(t.readings)), make([]uint8, len(t.readings))
	for i, r := range t.readings {
		nodes[i] = r.node
	}
	columns := []frame.Column{
		frame.Texts("node", nodes), frame.CodedTexts("app", same, []string{o.appName()}),
		frame.CodedTexts("run", same, []string{cmp.Or(o.Run, o.appName())}), frame.Numbers("time", t.times).WithUnit("s"),
	}
	for j, c := range t.source.columns() {
		values := make([]float64, len(t.readings))
		for i, r := range t.readings {
			values[i] = r.values[j]
		}
		columns = append(columns, frame.Numbers(c.Name, values).WithUnit(c.Unit))
	}
	return frame.Must(columns...)
}

func (o RecordOptions) appName() string {
	if len(o.Command) == 0 {
		return cmp.Or(o.App, "idle")
	}
	return cmp.Or(o.App, strings.Join(o.Command, " "))
}

func column(name, unit string) frame.Column { return frame.Numbers(name, nil).WithUnit(unit) }
