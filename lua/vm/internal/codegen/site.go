package codegen

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Site describes an instruction that fails on a value of the wrong type.
type Site struct {
	Action   Action
	Operands []Operand
}

// Action is what a site attempts, in the words of Lua's messages.
type Action string

// The actions.
const (
	Index       Action = "index"
	Call        Action = "call"
	Arithmetic  Action = "perform arithmetic on"
	Length      Action = "get length of"
	Concatenate Action = "concatenate"
	Compare     Action = "compare"
)

// Operand is a value that a site uses.
type Operand struct {
	slot     int       // a register, or a constant with constantBit set
	Variable *Variable // where it came from; nil if it has no name
}

// Place returns the operand's register, or its index among the constants.
func (o Operand) Place() (index int, isConstant bool) {
	return o.slot &^ constantBit, o.slot&constantBit != 0
}

// Variable is a named source of a value.
type Variable struct {
	Kind  Kind
	Name  string
	Slot  int       // a local's register or an upvalue's index
	Owner *Variable // the table that holds a field or a method, if that has a name
}

// Kind is a sort of variable, in the words of Lua's messages.
type Kind string

// The kinds.
const (
	Global  Kind = "global"
	Local   Kind = "local"
	Upvalue Kind = "upvalue"
	Field   Kind = "field"
	Method  Kind = "method"
)

const maxOwners = 4

func (g *generator) note(pc int, action Action, operands ...Operand) {
	g.Sites[pc] = Site{action, operands}
}

// variable names the source of an expression's value, through so many owners.
func (g *generator) variable(node ast.Expr, owners int) *Variable {
	switch node := node.(type) {
	case *ast.IdentExpr:
		variable := g.resolve(node.Value)
		return &variable
	case *ast.AttrGetExpr:
		key, ok := node.Key.(*ast.StringExpr)
		if !ok {
			return &Variable{Kind: Field, Name: "?"}
		}
		field := &Variable{Kind: Field, Name: key.Value}
		if owners > 0 {
			field.Owner = g.variable(node.Object, owners-1)
		}
		return field
	}
	return nil
}

// IsCall reports whether an instruction is a plain call: one that, unlike a metamethod
// or a loop's iterator, runs its Lua function without going through Go.
func IsCall(instruction uint32) bool { return int(instruction>>26) == lua.OP_CALL }
