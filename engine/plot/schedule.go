package plot

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"patina/engine/frame"
)

// Gantt draws a box for each run of nodes in each row of spans, which has the columns job, from, to and nodes (text such
// as "1-4 9"). Colours tell jobs apart, or show the column By.
func Gantt(ctx context.Context, spans *frame.Frame, o Options) (*Figure, error) {
	const mostLabels, mostCategories = 2000, 8
	spans = o.XAxis.during(spans)
	job, errJob := spans.Column("job")
	nodes, errNodes := spans.Column("nodes")
	from, errFrom := spans.Numeric("from")
	to, errTo := spans.Numeric("to")
	groups, errBy := spans.Group(o.By...)
	if err := cmp.Or(errJob, errNodes, errFrom, errTo, errBy); err != nil {
		return nil, err
	}
	figure := single("", axis{Label: "time", Unit: cmp.Or(from.Unit, "s"), Tight: true}, axis{Label: "node", Tight: true, Whole: true})
	p := &figure.Panels[0]
	var shade frame.Column
	if keys := groups.Keys().Columns(); len(keys) == 1 && keys[0].Kind == frame.Number && groups.Len() > mostCategories {
		shade, _ = spans.Column(keys[0].Name) // Group found it
		p.Shade = &axis{Label: heading(shade.Name), Unit: shade.Unit, Tight: true}
		groups, _ = spans.Group()
	}
	for group, name := range groups.Labels() {
		l := layer{Mark: boxesMark, Name: o.seriesName(name, "", 1, groups)}
		for _, row := range groups.Rows(group) {
			err := eachRun(nodes.Text(row), func(first, last float64) {
				l.addBox(from.Float(row), first-0.5, to.Float(row), last+0.5)
				if p.Shade != nil {
					l.Shade = append(l.Shade, shade.Float(row))
				} else if len(o.By) == 0 {
					l.Tint = append(l.Tint, tintOf(job, row))
				}
				if spans.Len() <= mostLabels {
					l.Labels = append(l.Labels, job.Text(row))
				}
			})
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, fmt.Errorf("row %d: %w", row+1, err)
			}
		}
		p.Layers = append(p.Layers, l)
	}
	return o.finish(ctx, figure)
}

// during keeps the spans that reach into the axis, so that a close look at a long schedule is drawn like a short one.
func (o Axis) during(spans *frame.Frame) *frame.Frame {
	from, hasFrom := spans.Lookup("from")
	to, hasTo := spans.Lookup("to")
	if !hasFrom || !hasTo || o.Min == nil && o.Max == nil {
		return spans
	}
	return spans.Filter(func(row int) bool {
		return (o.Min == nil || to.Float(row) > *o.Min) && (o.Max == nil || from.Float(row) < *o.Max)
	})
}

// tintOf gives all spans of a job one colour, and jobs that follow each other different ones.
func tintOf(job frame.Column, row int) int32 {
	if v := job.Float(row); v >= 0 && v <= math.MaxInt32 {
		return int32(v)
	}
	var sum int32
	for _, b := range []byte(job.Text(row)) {
		sum = (31*sum + int32(b)) & 0xffffff
	}
	return sum
}

func eachRun(nodes string, visit func(first, last float64)) error {
	for run := range strings.FieldsFuncSeq(nodes, func(r rune) bool { return r == ' ' || r == ',' }) {
		low, high, _ := strings.Cut(run, "-")
		first, errFirst := strconv.Atoi(low)
		last, errLast := strconv.Atoi(cmp.Or(high, low))
		if errFirst != nil || errLast != nil || last < first {
			return fmt.Errorf(`nodes must be written as in "1-4 9", got %.40q`, nodes)
		}
		visit(float64(first), float64(last))
	}
	return nil
}

// Timeline draws each column of Y over the column time, in panels one above the other. By default they are the nodes
// that are busy (and alive, if that changes), the jobs that are queued, and power if there is any.
func Timeline(ctx context.Context, timeline *frame.Frame, o Options) (*Figure, error) {
	panels := defaultPanels(timeline)
	if len(o.Y) > 0 {
		panels = slices.Collect(slices.Chunk(o.Y, 1))
	}
	figures := make([]*Figure, len(panels))
	for i, columns := range panels {
		options := Options{X: []string{"time"}, Y: columns, By: o.By, Step: true, Title: o.Title, XAxis: o.XAxis}
		if i == len(panels)-1 {
			options.YAxis = o.YAxis
		}
		f, err := Line(ctx, timeline, options)
		if err != nil {
			return nil, err
		}
		y := &f.Panels[0].Y
		y.Zero, f.X.Tight, f.X.Unit = true, true, cmp.Or(f.X.Unit, "s")
		if label := map[string]string{"busy": "busy nodes", "busy, alive": "nodes", "queued": "queued jobs"}[y.Label]; label != "" {
			y.Label = label
		}
		figures[i] = f
	}
	return Stack(figures[0], figures[1:]...)
}

func defaultPanels(timeline *frame.Frame) [][]string {
	panels := [][]string{{"busy"}, {"queued"}}
	if alive, ok := timeline.Lookup("alive"); ok && alive.Min() < alive.Max() {
		panels[0] = append(panels[0], "alive")
	}
	if power, ok := timeline.Lookup("power"); ok && power.Max() > 0 {
		panels = append(panels, []string{"power"})
	}
	return panels
}
