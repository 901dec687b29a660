package run

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"patina/engine/frame"
	"patina/engine/nodeset"
	"patina/engine/sched"
	"patina/engine/sim"
	"patina/engine/suggest"
	"patina/engine/units"
	"patina/engine/workload"
)

func (s *Simulation) wireJobs(context.Context) error {
	w, c := s.options.Workload, &s.config
	c.Jobs = sim.Jobs{
		Submit: w.Submit(), Runtime: w.Runtime(), Limit: w.Limit(), Size: w.Size(), Endless: w.Endless(), Period: w.Period(),
	}
	switch s.options.Overrun {
	case "allow":
		c.Overrun = sim.Allow
	case "extend":
		c.Jobs.Limit = make([]float64, w.Len())
		for i, limit := range w.Limit() {
			c.Jobs.Limit[i] = max(limit, c.Jobs.Runtime[i])
		}
	}
	return nil
}

func (s *Simulation) codedColumn(name, neededBy string) (codes []int32, values []string, err error) {
	column, ok := s.options.Workload.Column(name)
	if !ok {
		return nil, nil, fmt.Errorf("%s needs a column %q in the workload", neededBy, name)
	}
	codes, values = column.Codes()
	return codes, values, nil
}

func (s *Simulation) wireQueue(context.Context) (err error) {
	o, c := &s.options, &s.config
	if c.QueueOrder, err = s.queueOrder(o.QueueOrder); err != nil {
		return err
	}
	if c.BackfillOrder, err = s.queueOrder(o.BackfillOrder); err != nil {
		return err
	}
	if o.BackfillOrder.Name == "fcfs" && !o.BackfillOrder.Custom && c.QueueOrder != nil {
		c.BackfillOrder = sched.ByKeys(func(_ *sim.State, _ int32, dst []float64) []float64 { return append(dst, 0) }, true)
	}
	switch o.Estimate.builtin(Estimates()) {
	case "":
		c.Estimate = o.Estimate.Func
	case "runtime":
		c.Estimate = (*sim.State).Runtime
	case "last-two":
		userOf, users, err := s.codedColumn("user", `estimate "last-two"`)
		if err != nil {
			return err
		}
		predictor := sched.NewLastTwo(userOf, len(users))
		c.Estimate, c.Observers = predictor.Estimate, append(c.Observers, predictor.Observe)
	}
	return nil
}

// queueOrder returns nil for submission order.
func (s *Simulation) queueOrder(p Policy[sched.Keys]) (sim.QueueOrder, error) {
	switch name := p.builtin(QueueOrders()); name {
	case "":
		return sched.ByKeys(p.Func, p.Cached), nil
	case "fcfs":
		return nil, nil
	case "fairshare":
		userOf, users, err := s.codedColumn("user", `the order "fairshare"`)
		if err != nil {
			return nil, err
		}
		order := sched.NewFairShare(userOf, len(users), p.value(0, units.Week))
		s.config.Observers = append(s.config.Observers, order.Observe)
		return order, nil
	default:
		return sched.ByKeys(sched.JobKeys(name), true), nil
	}
}

// value returns one of a built-in policy's values, or a default.
func (p Policy[F]) value(i int, otherwise float64) float64 {
	if i < len(p.Values) {
		return p.Values[i]
	}
	return otherwise
}

type schedulerFunc func(sim.Pass) error

func (f schedulerFunc) Schedule(p sim.Pass) error { return f(p) }

func (s *Simulation) wireSchedulers(context.Context) (err error) {
	if s.options.Partitions == nil {
		s.config.Scheduler, err = s.newScheduler()
		return err
	}
	var names []string
	var taken nodeset.Pool
	for _, p := range s.options.Partitions {
		partition := sim.Partition{Name: p.Name}
		if partition.Nodes, err = s.nodesOf(p); err != nil {
			return err
		}
		if taken.Set().Overlaps(partition.Nodes) && s.options.Scheduler.builtin(Schedulers()) == "conservative" {
			return fmt.Errorf(`scheduler "conservative" cannot book nodes that partition %q shares with another`, p.Name)
		}
		if partition.Scheduler, err = s.newScheduler(); err != nil {
			return err
		}
		taken.Add(partition.Nodes)
		s.config.Partitions, names = append(s.config.Partitions, partition), append(names, p.Name)
	}
	if names == nil {
		return errors.New("partitions must name at least one partition")
	}
	codes, values, err := s.codedColumn("partition", "partitions")
	for row, code := range codes {
		codes[row] = int32(slices.Index(names, values[code]))
	}
	s.config.Jobs.Partition = codes
	return err
}

func (s *Simulation) nodesOf(p Partition) (nodeset.Set, error) {
	var names []string
	for _, group := range s.machine.Groups() {
		names = append(names, group.Name)
	}
	layout := s.config.Layout
	var nodes nodeset.Pool
	for _, name := range p.Groups {
		group := slices.Index(names, name)
		if group < 0 {
			return nil, fmt.Errorf("partition %q: %w", p.Name, suggest.Unknown("group", name, names))
		}
		nodes.Add(layout.InGroup(nil, nodeset.Range(0, layout.Len()), int32(group)))
	}
	return nodes.Set(), nil
}

func (s *Simulation) newScheduler() (sim.Scheduler, error) {
	switch s.options.Scheduler.builtin(Schedulers()) {
	case "easy":
		return &sched.Easy{}, nil
	case "easy-nodes":
		return &sched.EasyNodes{}, nil
	case "fcfs":
		return &sched.FCFS{}, nil
	case "conservative":
		if why := s.whyUnsteady(); why != "" {
			return nil, fmt.Errorf(`scheduler "conservative" must know a job's speed before its nodes, so it cannot have %s`, why)
		}
		return &sched.Conservative{}, nil
	case "recorded":
		return s.newRecorded()
	}
	return schedulerFunc(s.options.Scheduler.Func), nil
}

func (s *Simulation) newRecorded() (sim.Scheduler, error) {
	w := s.options.Workload
	column, ok := w.Column(workload.StartColumn)
	if !ok || column.Kind != frame.Number {
		return nil, fmt.Errorf(`scheduler "recorded" needs a column %q of times in the workload`, workload.StartColumn)
	}
	if row := slices.IndexFunc(column.Floats(), math.IsNaN); row >= 0 {
		return nil, fmt.Errorf(`scheduler "recorded" needs a recorded_start for every job, and job %d (id %s) has none: `+
			`keep the others with w:where(function(job) return job.recorded_start end)`, row+1, frame.Printable(w.ID(row)))
	}
	scheduler := &sched.Recorded{Starts: column.Floats()}
	s.config.QueueOrder, s.recorded = sched.ByKeys(scheduler.Keys, true), append(s.recorded, scheduler)
	return scheduler, nil
}
