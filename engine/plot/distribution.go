package plot

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"patina/engine/frame"
	"patina/engine/report"
	"patina/engine/units"
)

// MaxBins is the most bins of a histogram.
const MaxBins = 10000

// samples returns the sorted values of each series of X.
func (o Options) samples(f *frame.Frame) ([]series, [][]float64, axis, error) {
	all, x, err := o.split(f, o.X)
	values := make([][]float64, len(all))
	for i, s := range all {
		values[i] = s.column.Take(s.rows).Present()
		slices.Sort(values[i])
	}
	x.Log = o.XAxis.Log
	return all, values, x, err
}

// CDF draws the share of rows whose X is at most each value, for each of By. On a log axis, values that are not
// positive still count: the curve starts above 0.
func CDF(ctx context.Context, f *frame.Frame, o Options) (*Figure, error) {
	all, samples, x, err := o.samples(f)
	if err != nil {
		return nil, err
	}
	reach := newScale(x, samples)
	layers := make([]layer, len(all))
	for i, values := range samples {
		l := layer{Mark: stepsMark, Name: all[i].name, Named: all[i].named()}
		share := func(v float64) float64 { return float64(countUpTo(values, v)) / float64(len(values)) }
		l.X, l.Y = []float64{reach.low}, []float64{share(reach.low)}
		for j, v := range values {
			if x.shows(v) && (j+1 == len(values) || values[j+1] != v) {
				l.X, l.Y = append(l.X, v), append(l.Y, float64(j+1)/float64(len(values)))
			}
		}
		l.X, l.Y = append(l.X, reach.high), append(l.Y, share(reach.high))
		layers[i] = l
	}
	x.Tight = true
	return o.finish(ctx, single("", x, axis{Label: "cumulative share", Unit: "share", Zero: true}, layers...))
}

func countUpTo(sorted []float64, v float64) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i] > v })
}

// Histogram counts the values of X in Bins, as bars, or as an outline for each of By. With Share, each series sums to 1.
func Histogram(ctx context.Context, f *frame.Frame, o Options) (*Figure, error) {
	if o.Bins > MaxBins {
		return nil, fmt.Errorf("a histogram may have up to %s bins", units.Count(MaxBins))
	}
	all, samples, x, err := o.samples(f)
	if err != nil {
		return nil, err
	}
	x.Min, x.Max = o.XAxis.Min, o.XAxis.Max
	edges := binEdges(x, samples, o.Bins)
	y := axis{Label: "count", Zero: true, Whole: true}
	if o.Share {
		y = axis{Label: "share", Unit: "share", Zero: true}
	}
	layers, lost := make([]layer, len(all)), 0
	for i, values := range samples {
		heights := binCounts(values, edges)
		for bin := range heights {
			if o.Share {
				heights[bin] /= float64(len(values))
			}
		}
		layers[i] = binLayer(all[i].name, edges, heights, len(all) > 1, o.YAxis.Log)
		layers[i].Named = all[i].named()
		lost += len(kept(values, func(j int) bool { return !x.shows(values[j]) }))
	}
	if lost > 0 {
		report.Warnf(ctx, "the histogram leaves out %s: infinite, or not positive on a log axis", units.Plural(lost, "value"))
	}
	return o.finish(ctx, single("", x, y, layers...))
}

// binEdges divides the range evenly. Left to choose, it makes the edges round, or centres bins on whole numbers.
func binEdges(x axis, samples [][]float64, bins int) []float64 {
	const fewest, most = 5, 50
	x.Tight = true
	s, count := newScale(x, samples), 0
	for _, values := range samples {
		count = max(count, len(values))
	}
	low, high := s.warp(s.low), s.warp(s.high)
	chosen := bins == 0
	if chosen {
		bins = min(max(int(2*math.Sqrt(float64(count))), fewest), most)
	}
	width := (high - low) / float64(bins)
	if chosen && !x.Log {
		width = roundStep(width/s.size, s.multiple) * s.size
		if x.Whole && width <= 1 {
			width, low = 1, math.Ceil(low)-0.5
		} else {
			low = math.Floor(low/width) * width
		}
		bins = min(max(1, int(math.Ceil((high-low)/width))), most+2)
	}
	edges := make([]float64, bins+1)
	for i := range edges {
		edges[i] = s.unwarp(low + float64(i)*width)
	}
	edges[0], edges[bins] = min(edges[0], s.low), max(edges[bins], s.high) // rounding must lose no value
	return edges
}

// binCounts counts a value on an edge with the bin above, or with the last.
func binCounts(sorted, edges []float64) []float64 {
	counts := make([]float64, len(edges)-1)
	for bin := range counts {
		end := sort.SearchFloat64s(sorted, edges[bin+1])
		if bin == len(counts)-1 {
			end = countUpTo(sorted, edges[bin+1])
		}
		counts[bin] = float64(end - sort.SearchFloat64s(sorted, edges[bin]))
	}
	return counts
}

func binLayer(name string, edges, heights []float64, outline, logY bool) layer {
	if !outline {
		return layer{Mark: barsMark, Name: name, X: edges[:len(heights)], X2: edges[1:], Y: heights}
	}
	l := layer{Mark: stepsMark, Name: name, X: slices.Concat(edges[:1], edges), Y: slices.Concat([]float64{0}, heights, []float64{0})}
	for i, y := range l.Y {
		if y == 0 && logY {
			l.Y[i] = math.NaN()
		}
	}
	return l
}
