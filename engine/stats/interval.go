package stats

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"patina/engine/frame"
)

// DefaultLevel is the usual share of intervals that hold the true value.
const DefaultLevel = 0.95

// An Interval is an estimate from N values, with its confidence bounds. With fewer than two values, they are NaN.
type Interval struct {
	Estimate, Low, High float64
	N                   int
}

func checkLevel(level float64) error {
	if level > 0 && level < 1 {
		return nil
	}
	return fmt.Errorf("level must lie between 0 and 1, such as 0.95, but is %v", level)
}

// around returns Student's interval about an estimate.
func around(estimate, standardError, freedom float64, n int, level float64) Interval {
	margin := math.NaN()
	switch {
	case standardError == 0:
		margin = 0
	case freedom > 0:
		margin = standardError * distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile((1+level)/2)
	}
	return Interval{estimate, estimate - margin, estimate + margin, n}
}

// A sample is the mean of some values and how uncertain that is.
type sample struct {
	mean, standardError float64
	n                   int
}

func sampleOf(values []float64) sample {
	c := frame.Numbers("", values)
	n := c.Count()
	return sample{c.Mean(), c.Std() / math.Sqrt(float64(n)), n}
}

// Mean returns Student's t interval for the mean of the values that are not NaN.
func Mean(values []float64, level float64) Interval {
	s := sampleOf(values)
	return around(s.mean, s.standardError, float64(s.n-1), s.n, level)
}

// Median returns the interval between two of the values that holds the median with at least that confidence, whatever
// their distribution. At 95% it takes six values.
func Median(values []float64, level float64) Interval {
	c := frame.Numbers("", values)
	n := c.Count()
	interval := Interval{c.Quantile(0.5), math.NaN(), math.NaN(), n}
	// The number of values below the median is binomial. Leave out as many at each end as the level allows.
	below := distuv.Binomial{N: float64(n), P: 0.5}
	outside := n / 2
	for outside >= 0 && (n == 0 || below.CDF(float64(outside)) > (1-level)/2) {
		outside--
	}
	if outside >= 0 {
		q := float64(outside) / float64(n-1)
		interval.Low, interval.High = c.Quantile(q), c.Quantile(1-q)
	}
	return interval
}

// An Estimator is Mean or Median.
type Estimator func(values []float64, level float64) Interval

// Intervals returns a row for each group and metric: the keys, then metric, estimate, low, high and n.
func Intervals(ctx context.Context, f *frame.Frame, by, metrics []string, estimator Estimator, level float64) (*frame.Frame, error) {
	if err := checkLevel(level); err != nil {
		return nil, err
	}
	groups, err := f.Group(by...)
	if err != nil {
		return nil, err
	}
	columns, err := numericColumns(f, metrics)
	if err != nil {
		return nil, err
	}
	var table intervalTable
	for group := range groups.Len() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, c := range columns {
			table.add(group, c.Name, estimator(c.Take(groups.Rows(group)).Floats(), level))
		}
	}
	return table.frame(groups.Keys(), commonUnit(columns))
}

func numericColumns(f *frame.Frame, names []string) ([]frame.Column, error) {
	columns := make([]frame.Column, len(names))
	for i, name := range names {
		var err error
		if columns[i], err = f.Numeric(name); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// commonUnit returns the unit of the columns, or none if they differ.
func commonUnit(columns []frame.Column) string {
	unit := ""
	for i, c := range columns {
		if i > 0 && c.Unit != unit {
			return ""
		}
		unit = c.Unit
	}
	return unit
}

// An intervalTable collects the rows of a result.
type intervalTable struct {
	keyRows              []int
	metrics              []string
	estimates, low, high []float64
	counts               []int
}

func (t *intervalTable) add(keyRow int, metric string, i Interval) {
	t.keyRows, t.metrics, t.counts = append(t.keyRows, keyRow), append(t.metrics, metric), append(t.counts, i.N)
	t.estimates, t.low, t.high = append(t.estimates, i.Estimate), append(t.low, i.Low), append(t.high, i.High)
}

func (t *intervalTable) frame(keys *frame.Frame, unit string) (*frame.Frame, error) {
	result, err := frame.New(append(keys.Take(t.keyRows).Columns(),
		frame.Texts("metric", t.metrics),
		frame.Numbers("estimate", t.estimates).WithUnit(unit),
		frame.Numbers("low", t.low).WithUnit(unit),
		frame.Numbers("high", t.high).WithUnit(unit),
		frame.Integers("n", t.counts),
	)...)
	if err != nil {
		return nil, fmt.Errorf("in the result, %w; rename yours first", err)
	}
	return result, nil
}
