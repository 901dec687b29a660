// Package peek reaches the three private parts of gopher-lua that the repairs
// need. It depends on the layout of that library's structs, which its test checks.
package peek

import (
	"reflect"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// Frame mirrors gopher-lua's record of a call in progress.
type Frame struct {
	Idx        int
	Fn         *lua.LFunction
	Parent     *Frame
	Pc         int // the next instruction
	Base       int
	LocalBase  int
	ReturnBase int
	NArgs      int
	NRet       int
	TailCall   int // calls that this one has replaced
}

// Innermost returns the call that a thread is in, or nil.
func Innermost(thread *lua.LState) *Frame {
	call, _ := thread.GetStack(0)
	return *(**Frame)(unsafe.Pointer(call))
}

// Debug returns the handle by which gopher-lua's debug functions know a call.
func (f *Frame) Debug() *lua.Debug {
	call := new(lua.Debug)
	*(**Frame)(unsafe.Pointer(call)) = f
	return call
}

// Table mirrors gopher-lua's table.
type Table struct {
	Metatable lua.LValue
	Array     []lua.LValue // the values of the keys 1, 2, 3 and so on
	Dict      map[lua.LValue]lua.LValue
	StrDict   map[string]lua.LValue
	Keys      []lua.LValue       // all that the two maps ever held, in the order of traversal
	K2I       map[lua.LValue]int // each key's index in Keys
}

// Inside returns the parts of a table.
func Inside(table *lua.LTable) *Table { return (*Table)(unsafe.Pointer(table)) }

// Array returns the part of a table that holds the keys 1, 2, 3 and so on.
func Array(table *lua.LTable) *[]lua.LValue { return &Inside(table).Array }

// SetStringConstants fills in the interpreter's second copy of a function's constants.
func SetStringConstants(proto *lua.FunctionProto, constants []string) {
	field := reflect.ValueOf(proto).Elem().FieldByName("stringConstants")
	*(*[]string)(field.Addr().UnsafePointer()) = constants
}
