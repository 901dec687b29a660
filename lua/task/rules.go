package task

import (
	"context"
	"fmt"
	"time"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/replica/dispatch"
	"patina/engine/replica/protocol"
	"patina/engine/resilience"
	"patina/lua/bind"
	"patina/lua/ship"
	"patina/lua/vm"
)

// ruleTime bounds one call of a rule, during which the manager serves nobody.
const ruleTime = 3 * time.Second

// Copies is the kind of a number of copies.
var Copies = bind.Whole("a whole number from 1 to 1000", 1, protocol.MaxCopies)

// rules are a job's functions copies and same. They keep what they write to their variables, until the manager ends.
type rules struct{ copies, same *function }

func newRules(config vm.Config, spec *protocol.Spec) (dispatch.Rules, error) {
	config.Stdout = config.Stderr // a manager's own output is its URL
	copies, err := load(config, spec.CopiesRule)
	if err != nil {
		return nil, fmt.Errorf("copies: %w", err)
	}
	same, err := load(config, spec.SameRule)
	if err != nil {
		copies.state.Close()
		return nil, fmt.Errorf("same: %w", err)
	}
	return &rules{copies, same}, nil
}

// Close implements dispatch.Rules.
func (r *rules) Close() {
	r.copies.state.Close()
	r.same.state.Close()
}

// Same implements dispatch.Rules. What cannot even be read agrees with nothing.
func (r *rules) Same(a, b []byte) (bool, error) {
	left, errLeft := ship.DecodeData(r.same.state.L, a)
	right, errRight := ship.DecodeData(r.same.state.L, b)
	if readable := errLeft == nil && errRight == nil; !readable || r.same.copy == nil {
		return readable && equal(left, right), nil
	}
	verdict, err := r.same.consult("same", left, right)
	return err == nil && lua.LVAsBool(verdict), err
}

// Copies implements dispatch.Rules.
func (r *rules) Copies(task dispatch.Task, workers []protocol.Worker) (int, error) {
	L := r.copies.state.L
	item, err := ship.Decode(L, task.Input)
	if err != nil {
		return 0, err
	}
	list := L.CreateTable(len(workers), 0)
	for i := range workers {
		list.Append(sealed(L, "the worker", describeWorker(&workers[i], task.Runtime)))
	}
	count, err := r.copies.consult("copies", sealed(L, "the task", describeTask(task, item)), list)
	if err != nil {
		return 0, err
	}
	copies, err := Copies.Check(L, fmt.Sprintf("what copies gives for task %d", task.Index), count)
	if err != nil {
		return 0, err
	}
	return copies.(int), nil
}

func describeTask(task dispatch.Task, item lua.LValue) bind.Ordered {
	return bind.Ordered{
		{Name: "index", Value: task.Index},
		{Name: "item", Value: item},
		{Name: "runtime", Value: task.Runtime},
		{Name: "mttf", Value: task.MTTF},
		{Name: "resilience", Value: resilience.Index(task.MTTF, task.Runtime)},
		{Name: "survival", Value: dispatch.Survival(task.MTTF, task.Runtime)},
		{Name: "losses", Value: task.Losses},
		{Name: "remaining", Value: task.Remaining},
	}
}

func describeWorker(w *protocol.Worker, runtime float64) bind.Ordered {
	return bind.Ordered{
		{Name: "name", Value: w.Name},
		{Name: "host", Value: w.Host},
		{Name: "slots", Value: w.Slots},
		{Name: "cores", Value: w.Cores},
		{Name: "load", Value: w.Load},
		{Name: "completed", Value: w.Completed},
		{Name: "failures", Value: w.Failures},
		{Name: "mttf", Value: w.MTTF},
		{Name: "survival", Value: dispatch.Survival(w.MTTF, runtime)},
	}
}

func sealed(L *lua.LState, name string, fields bind.Ordered) *lua.LTable {
	table := bind.MustLua(L, fields).(*lua.LTable)
	bind.Seal(L, table, name)
	return table
}

// consult is call within ruleTime. Its error names the rule.
func (f *function) consult(name string, args ...lua.LValue) (lua.LValue, error) {
	ctx, cancel := context.WithTimeout(context.Background(), ruleTime)
	defer cancel()
	defer f.state.SetContext(f.state.SetContext(ctx))
	value, err := f.call(args...)
	switch {
	case err == nil:
		return value, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s ran past its limit of %s", name, ruleTime)
	}
	return nil, fmt.Errorf("%s: %s", name, vm.Describe(err))
}
