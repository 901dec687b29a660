package vm

import (
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/vm/internal/peek"
)

// interpreterOverflow is what gopher-lua panics with when a thread has no room for a call.
const interpreterOverflow = "lua callstack overflow"

// Raise raises err in the Lua code that called the running Go function. If err
// wraps an error from [State.Call], that error's traceback is kept.
func Raise(L *lua.LState, err error) {
	if inner, ok := err.(*Error); ok && inner.Value != nil && inner.Traceback != nil { //nolint:errorlint // unless reworded, it goes on as it is
		panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: inner.Value, Cause: err})
	}
	panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: lua.LString(Of(L).where(1) + err.Error()), Cause: err})
}

func raisef(L *lua.LState, format string, args ...any) {
	throw(lua.LString(Of(L).where(1) + fmt.Sprintf(format, args...)))
}

func throw(value lua.LValue) { panic(&lua.ApiError{Type: lua.ApiErrorRun, Object: value}) }

// raiseReworded is how the interpreter raises its own errors.
func raiseReworded(L *lua.LState) {
	message, isText := L.Get(-1).(lua.LString)
	call := peek.Innermost(L)
	switch {
	case !isText:
		throw(L.Get(-1))
	case call == nil || call.Fn.IsG:
		message = lua.LString(strings.TrimPrefix(string(message), " ")) // left by a missing position
	case Of(L).halted() == nil:
		if fault := explainInstruction(L, call, string(message)); fault != "" {
			message = lua.LString(Of(L).where(0) + fault)
		}
	}
	throw(lua.LString(strings.Replace(string(message), "registry overflow", "stack overflow", 1)))
}

// asFailure turns whatever a thread panicked with into a Lua error.
func (s *State) asFailure(raised any) *lua.ApiError {
	if failure, ok := raised.(*lua.ApiError); ok {
		return failure
	}
	message := fmt.Sprintf("internal error, please report it: %v", raised)
	if raised == interpreterOverflow {
		message = "stack overflow"
	}
	for call := range s.calls() {
		if !call.Fn.IsG {
			message = positionOf(call).String() + ": " + message
			break
		}
	}
	return &lua.ApiError{Type: lua.ApiErrorPanic, Object: lua.LString(message)}
}

// newError describes a failure while its calls still stand.
func (s *State) newError(failure *lua.ApiError) error {
	if err := s.halted(); err != nil {
		return err
	}
	var inner *Error
	if errors.As(failure.Cause, &inner) && inner.Value == failure.Object {
		return inner
	}
	err := &Error{Value: failure.Object, Message: s.messageOf(failure.Object), Traceback: s.traceback(), cause: failure.Cause}
	if inner != nil && inner.Traceback != nil {
		err.Traceback = inner.Traceback
	}
	s.locate(err)
	return err
}

// locate moves the position from the front of the message into its own field. An
// error raised in an embedded module is laid at the user's line that led there.
func (s *State) locate(err *Error) {
	for call := range s.calls() {
		if call.Fn.IsG || !strings.HasPrefix(err.Message, call.Fn.Proto.SourceName) {
			continue
		}
		position := positionOf(call)
		if message, ok := strings.CutPrefix(err.Message, position.String()+": "); ok {
			if !isUsers(call) && len(err.Traceback) > 0 {
				position = err.Traceback[0].Position
			}
			err.Position, err.Message, err.Source = position, message, s.usersSource(position.Chunk)
			return
		}
	}
}

func (s *State) messageOf(value lua.LValue) string {
	if text, ok := asText(value); ok {
		return text
	}
	if method := s.L.GetMetaField(value, "__tostring"); method != lua.LNil {
		s.enter()
		defer s.leave()
		if s.attempt(method, 1, []lua.LValue{value}) == nil {
			return s.L.Get(-1).String()
		}
	}
	return fmt.Sprintf("(error object is a %s value)", value.Type())
}
