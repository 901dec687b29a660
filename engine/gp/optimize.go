package gp

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"patina/engine/report"
	"patina/engine/units"
)

const (
	tuningRows  = 1000 // hyperparameters are fitted to at most this many rows, as each trial costs their cube
	mostTrials  = 120
	usualRatio  = 1e-2 // of noise to variance
	searchRange = 1e6  // hyperparameters stay within this factor of their usual values
)

// A search looks for the hyperparameters of greatest marginal likelihood. Its parameters are the lengths and then
// the ratio of noise to variance, each as a logarithm relative to a usual value, squashed to keep it in range.
type search struct {
	trial   Model
	x       *mat.Dense
	targets [][]float64
	usual   []float64

	last, slopes []float64 // the parameters last tried, and the gradient there
	cost         float64

	best                   []float64
	bestCost, bestVariance float64
}

func (m *Model) optimize(ctx context.Context, x, y *mat.Dense, config Config) error {
	if m.rows > tuningRows {
		report.Warnf(ctx, "the hyperparameters are fitted to %s of the %s rows, drawn at random", units.Count(tuningRows), units.Count(m.rows))
		chosen := randomRows(m.rows, tuningRows, config.Seed, "gp tuning")
		x, y = takeRows(x, chosen), takeRows(y, chosen)
	}
	s := m.newSearch(x, y, len(config.Lengths) == 1)
	if floats.Sum(squaredNorms(s.targets)) < 1/Largest { // constant outputs say nothing of the hyperparameters
		m.noise = max(m.noise, jitter*m.variance)
		return nil
	}
	progress := report.Start(ctx, "fitting hyperparameters", 0)
	defer progress.Done()

	for _, start := range s.starts(m) {
		s.try(ctx, start, false)
	}
	if s.best != nil {
		s.descend(ctx, progress)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.best == nil {
		return errors.New("no hyperparameters were found that suit these rows: set optimize = false, and give them")
	}
	lengths, ratio := s.decode(s.best)
	m.setLengths(lengths)
	m.variance, m.noise = s.bestVariance, ratio*s.bestVariance
	return nil
}

func (m *Model) newSearch(x, y *mat.Dense, sharedLength bool) *search {
	usual := Standard(x).Spread
	floats.Div(usual, m.in.Spread)
	floats.Scale(math.Sqrt(float64(len(usual))), usual)
	if sharedLength {
		usual = []float64{floats.Sum(usual) / float64(len(usual))}
	}
	return &search{trial: *m, x: x, targets: m.targets(y), usual: append(usual, usualRatio), bestCost: math.Inf(1)}
}

// starts lists the model's own hyperparameters and a coarse grid. The likelihood often has a second peak at which
// all is noise, and a single start may lie on its slope.
func (s *search) starts(m *Model) [][]float64 {
	lengths := len(s.usual) - 1
	given := append(slices.Clone(m.lengths[:lengths]), m.ratio())
	floats.Div(given, s.usual)
	starts := [][]float64{given}
	for _, length := range []float64{1.0 / 32, 1.0 / 8, 0.5, 2, 8} {
		for _, ratio := range []float64{0.1, 30} {
			starts = append(starts, append(slices.Repeat([]float64{length}, lengths), ratio))
		}
	}
	for _, start := range starts {
		for i, factor := range start {
			const inside = 0.9
			limit := math.Log(searchRange)
			start[i] = limit * math.Atanh(max(-inside, min(inside, math.Log(factor)/limit)))
		}
	}
	return starts
}

func squash(parameter float64) float64 { return math.Tanh(parameter / math.Log(searchRange)) }

func (s *search) decode(parameters []float64) (lengths []float64, ratio float64) {
	values := make([]float64, len(parameters))
	for i, p := range parameters {
		values[i] = s.usual[i] * math.Pow(searchRange, squash(p))
	}
	last := len(values) - 1
	return Config{Lengths: values[:last]}.lengthsFor(len(s.trial.lengths)), values[last]
}

func (s *search) descend(ctx context.Context, progress report.Progress) {
	visit := func(parameters []float64) {
		if !slices.Equal(parameters, s.last) {
			s.last = slices.Clone(parameters)
			s.try(ctx, parameters, true)
			progress.Add(1)
		}
	}
	problem := optimize.Problem{
		Func:   func(p []float64) float64 { visit(p); return s.cost },
		Grad:   func(dst, p []float64) { visit(p); copy(dst, s.slopes) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	settings := &optimize.Settings{
		FuncEvaluations:   mostTrials,
		GradientThreshold: 1e-6,
		Converger:         &optimize.FunctionConverge{Absolute: 1e-5, Iterations: 3},
	}
	// A line search that gives up is no failure: the best trial so far stands.
	_, _ = optimize.Minimize(problem, slices.Clone(s.best), settings, &optimize.LBFGS{})
}

// try sets the cost, which is minus the log likelihood per value less a constant, at the variance that suits the
// parameters best. Where the kernel matrix cannot be factorized the cost is huge, which sends a line search back.
func (s *search) try(ctx context.Context, parameters []float64, withSlopes bool) {
	s.cost, s.slopes = Largest, make([]float64, len(parameters))
	m := &s.trial
	lengths, ratio := s.decode(parameters)
	m.setLengths(lengths)
	m.points = m.place(s.x)
	if !allUsable(lengths) || m.factorize(ctx, ratio) != nil {
		return
	}
	weights := newRows(len(s.targets), len(s.targets[0]))
	for o := range weights {
		copy(weights[o], s.targets[o])
	}
	m.factor.solve(weights)
	rows := float64(m.points.Len())
	variance := floats.Sum(squaredNorms(weights)) / rows / float64(len(weights))
	if !usable(variance) {
		return
	}
	s.cost = (math.Log(variance) + m.factor.logDeterminant()/rows) / 2
	if s.cost < s.bestCost {
		s.best, s.bestCost, s.bestVariance = slices.Clone(parameters), s.cost, variance
	}
	if withSlopes {
		m.factor.solveTransposed(weights)
		s.setSlopes(ctx, parameters, weights, ratio, variance)
	}
}

// setSlopes uses d cost = trace((A⁻¹ - mean over outputs of w w' / variance) dA) / 2n, with A the kernel matrix.
func (s *search) setSlopes(ctx context.Context, parameters []float64, weights [][]float64, ratio, variance float64) {
	m := &s.trial
	residual, err := m.factor.inverse(ctx)
	if err != nil {
		return
	}
	points, byLength, trace := newRows(len(residual), len(m.lengths)), make([]float64, len(m.lengths)), 0.0
	for i, row := range residual {
		for _, w := range weights {
			floats.AddScaled(row[:i+1], -w[i]/variance/float64(len(weights)), w[:i+1])
		}
		m.points.Get(points[i], i)
		for j, weight := range row[:i] {
			m.kernel.addSlopes(byLength, points[i], points[j], 2*weight)
		}
		trace += row[i]
	}
	if len(parameters) == 2 {
		byLength = []float64{floats.Sum(byLength)}
	}
	for i, slope := range append(byLength, ratio*trace) {
		squashed := squash(parameters[i])
		s.slopes[i] = slope * (1 - squashed*squashed) / float64(2*len(residual))
	}
}
