package vm

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

// Call calls fn in protected mode and leaves nret results (all of them for
// lua.MultRet) on top of s.L's stack, for the caller to read and pop. On failure
// it leaves nothing, and the error is an [*Error], an [*Exit] or the context's.
// It is re-entrant and allocates nothing.
func (s *State) Call(fn lua.LValue, nret int, args ...lua.LValue) error {
	caller := s.L
	if len(s.waiting) >= maxNesting {
		return &Error{Message: "stack overflow", Value: lua.LString("stack overflow")}
	}
	thread := s.enter()
	thread.Push(fn)
	for _, arg := range args {
		thread.Push(arg)
	}
	if failure := attempt(thread, len(args), nret); failure != nil {
		err := s.newError(failure)
		s.leave()
		return err
	}
	thread.XMoveTo(caller, thread.GetTop())
	s.leave()
	s.spare = append(s.spare, thread)
	return nil
}

// enter switches to an empty thread. Every protected call has one of its own,
// because an error makes gopher-lua detach all closures from the locals of the
// thread it happens on, even from those of calls that go on afterwards.
func (s *State) enter() *lua.LState {
	s.waiting = append(s.waiting, s.L)
	if last := len(s.spare) - 1; last >= 0 {
		s.L, s.spare = s.spare[last], s.spare[:last]
	} else {
		s.L = s.newThread()
	}
	return s.L
}

func (s *State) leave() {
	last := len(s.waiting) - 1
	s.L, s.waiting = s.waiting[last], s.waiting[:last]
}

func attempt(thread *lua.LState, nargs, nret int) (failure any) {
	defer func() { failure = recover() }()
	thread.Call(nargs, nret)
	return nil
}

func (s *State) newError(failure any) error {
	if err := s.halted(); err != nil {
		return err
	}
	if raised, ok := failure.(*lua.ApiError); ok {
		return &Error{Value: raised.Object, Message: raised.Object.String(), cause: raised.Cause}
	}
	return &Error{Value: lua.LString(fmt.Sprint(failure)), Message: fmt.Sprint(failure)}
}

// Raise raises err in the Lua code that called the running Go function. If err
// wraps an error from [State.Call], that error's traceback is kept.
func Raise(L *lua.LState, err error) {
	panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: lua.LString(L.Where(1) + " " + err.Error()), Cause: err})
}
