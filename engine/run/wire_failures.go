package run

import (
	"context"
	"errors"
	"fmt"
	"math"

	"patina/engine/effect"
	"patina/engine/frame"
	"patina/engine/nodeset"
	"patina/engine/resilience"
	"patina/engine/sim"
	"patina/engine/units"
)

// maxLoggedFailures bounds a log whose rows each name many nodes.
const maxLoggedFailures = 10_000_000

func (s *Simulation) wireFailures(ctx context.Context) error {
	var law *resilience.Law // what policies believe; nil if nodes do not fail
	if given := s.options.Failures; given != nil {
		model := effect.FailureModel{Law: given.Law, Repair: given.Repair, Age: given.Age}
		if law = given.Law; given.Log != nil {
			var err error
			if model.Log, err = s.readFailureLog(given.Log); err != nil {
				return fmt.Errorf("failures: %w", err)
			}
			if law == nil {
				law = lawOfLog(model.Log, s.machine.Len())
			}
		}
		failures, err := forEachNode(ctx, s, func() (*effect.Failures, error) {
			return effect.NewFailures(model, s.config.Layout, s.options.Seed), nil
		})
		if err != nil {
			return err
		}
		s.config.Sources = append(s.config.Sources, failures)
	}
	return errors.Join(s.wireCheckpoints(law), s.wireReplicas(law))
}

// lawOfLog returns the exponential law with a log's rate of failures, or nil if it has none.
func lawOfLog(log []effect.LoggedFailure, nodes int) *resilience.Law {
	var last float64
	for _, entry := range log {
		last = max(last, entry.Time)
	}
	law, _ := resilience.Exponential(last * float64(nodes) / float64(len(log)))
	return law
}

func (s *Simulation) readFailureLog(log *frame.Frame) ([]effect.LoggedFailure, error) {
	if log.Len() == 0 {
		return nil, nil
	}
	nodes, err := log.Require("node", "nodes")
	if err != nil {
		return nil, err
	}
	times, timeErr := requireSeconds(log, "time")
	repairs, repairErr := requireSeconds(log, "repair")
	if err := errors.Join(timeErr, repairErr); err != nil {
		return nil, err
	}
	var origin float64
	if w := s.options.Workload; times.Unit == frame.Date {
		if origin = w.Origin(); !w.Source().Dated {
			return nil, errors.New("the log has dates and the workload has none: give the times in seconds from the first job")
		}
	}
	var entries []effect.LoggedFailure
	for row := range log.Len() {
		set, err := nodeset.Parse(nodes.Text(row))
		time, repair := times.Float(row)-origin, repairs.Float(row)
		switch {
		case err != nil || len(set) == 0 || int(set[len(set)-1].Hi) > s.machine.Len():
			return nil, fmt.Errorf(`row %d: node %.40q must be a number from 1 to %d, or ranges of them such as "1-4 9"`,
				row+1, nodes.Text(row), s.machine.Len())
		case !(math.Abs(time) <= sim.MaxTime && repair >= 0):
			return nil, fmt.Errorf("row %d needs a time, and a repair of 0 seconds or more", row+1)
		case len(entries)+int(set.Len()) > maxLoggedFailures:
			return nil, fmt.Errorf("the log has more than the limit of %d failures", maxLoggedFailures)
		}
		for node := range set.All() {
			entries = append(entries, effect.LoggedFailure{Node: node, Time: time, Repair: repair})
		}
	}
	return entries, nil
}

// requireSeconds returns a column of numbers, or of durations such as "36h".
func requireSeconds(f *frame.Frame, name string) (frame.Column, error) {
	column, err := f.Require(name)
	if err != nil {
		return column, err
	}
	if column.Kind != frame.Text {
		return column, nil
	}
	values := missing(column.Len())
	for row := range values {
		if text := column.Text(row); text != "" {
			if values[row], err = units.Seconds(text); err != nil {
				return column, fmt.Errorf("column %q, row %d: %w", name, row+1, err)
			}
		}
	}
	return seconds(name, values), nil
}

func jobMTTF(law *resilience.Law, s *sim.State, job sim.JobID) float64 {
	if law == nil {
		return math.Inf(1)
	}
	return resilience.SeriesMTTF(law.MTTF(), int(s.Size(job)))
}

func (s *Simulation) wireCheckpoints(law *resilience.Law) error {
	given := s.options.Checkpoint
	if given == nil {
		return nil
	}
	tuner := &effect.Checkpointing{Cost: given.Cost, Restart: given.Restart}
	switch interval := given.Interval; {
	case interval.Custom:
		chosen := map[sim.JobID]float64{}
		tuner.Interval = func(state *sim.State, job sim.JobID) float64 {
			if chosen[job] == 0 {
				chosen[job] = interval.Func(state, job, jobMTTF(law, state, job))
			}
			return chosen[job]
		}
	case interval.Values != nil:
		tuner.Interval = func(*sim.State, sim.JobID) float64 { return interval.Values[0] }
	case law == nil:
		return errors.New(`checkpoint.interval "daly" needs failures: without them, give the interval in seconds`)
	case given.Cost == 0:
		return errors.New(`checkpoint.interval "daly" needs a cost above 0`)
	default:
		tuner.Interval = effect.Daly(given.Cost, law.MTTF())
	}
	s.config.Tuners = append(s.config.Tuners, tuner)
	return nil
}

func (s *Simulation) wireReplicas(law *resilience.Law) error {
	switch p := s.options.Replicas; {
	case p.Custom:
		s.config.Copies = func(state *sim.State, job sim.JobID) int32 {
			return p.Func(state, job, resilience.Index(jobMTTF(law, state, job), state.Estimate(job)))
		}
	case p.Name == "target" && law == nil:
		return errors.New("replicas.target needs failures")
	case p.Name == "target":
		s.config.Copies = effect.CopiesFor(p.Values[0], law, int(p.value(1, float64(s.machine.Len()))))
	case p.given():
		copies := int32(p.value(0, 1))
		s.config.Copies = func(*sim.State, sim.JobID) int32 { return copies }
	}
	return nil
}
