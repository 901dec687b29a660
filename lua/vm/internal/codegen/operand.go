package codegen

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"patina/lua/vm/internal/number"
)

// push evaluates an expression into a new register.
func (g *generator) push(node ast.Expr) int {
	g.into(g.free, node)
	return g.reserve(1)
}

// pushAll evaluates a list into new registers. It returns how many, or lua.MultRet
// if only the interpreter will know.
func (g *generator) pushAll(nodes []ast.Expr) int {
	for i, node := range nodes {
		if i == len(nodes)-1 && isOpen(node) {
			g.several(node, lua.MultRet)
			return lua.MultRet
		}
		g.push(node)
	}
	return len(nodes)
}

// pushExactly evaluates a list into n new registers, and returns the first.
func (g *generator) pushExactly(n int, nodes []ast.Expr) int {
	first := g.free
	for i, node := range nodes {
		if wanted := n - i; i == len(nodes)-1 && isOpen(node) && wanted > 1 {
			g.several(node, wanted)
			g.reserve(wanted)
		} else {
			g.push(node)
		}
	}
	if missing := first + n - g.free; missing > 0 {
		g.emit(lua.OP_LOADNIL, g.reserve(missing), first+n-1, 0)
	}
	g.free = first + n
	return first
}

// isOpen reports whether an expression can give any number of values.
func isOpen(node ast.Expr) bool {
	switch node := node.(type) {
	case *ast.FuncCallExpr:
		return !node.AdjustRet
	case *ast.Comma3Expr:
		return !node.AdjustRet
	}
	return false
}

// several leaves n values of a call or "..." in the free registers, unreserved.
func (g *generator) several(node ast.Expr, n int) {
	if call, ok := node.(*ast.FuncCallExpr); ok {
		g.call(lua.OP_CALL, call, n)
		return
	}
	if g.Proto.IsVarArg == 0 {
		g.failf("cannot use '...' outside a vararg function")
	}
	g.emit(lua.OP_VARARG, g.free, n+1, 0)
}

func (g *generator) localRegister(node ast.Expr) (register int, ok bool) {
	name, ok := node.(*ast.IdentExpr)
	if !ok {
		return 0, false
	}
	variable := g.resolve(name.Value)
	return variable.Slot, variable.Kind == Local
}

// inRegister evaluates an expression into a new register, unless it is a local.
func (g *generator) inRegister(node ast.Expr) Operand {
	register, ok := g.localRegister(node)
	if !ok {
		register = g.push(node)
	}
	return Operand{register, g.variable(node, maxOwners)}
}

// operand is like inRegister, for an instruction that also takes a constant.
func (g *generator) operand(node ast.Expr) Operand {
	if value, ok := g.literal(node); ok {
		return Operand{slot: g.constantOperand(value)}
	}
	return g.inRegister(node)
}

func (g *generator) constantOperand(value lua.LValue) int {
	index := g.constant(value)
	if index < constantBit {
		return index | constantBit
	}
	g.emitBx(lua.OP_LOADK, g.free, index)
	return g.reserve(1)
}

func (g *generator) literal(node ast.Expr) (value lua.LValue, ok bool) {
	switch node := node.(type) {
	case *ast.NilExpr:
		return lua.LNil, true
	case *ast.TrueExpr:
		return lua.LTrue, true
	case *ast.FalseExpr:
		return lua.LFalse, true
	case *ast.StringExpr:
		return lua.LString(node.Value), true
	case *ast.NumberExpr:
		return g.number(node), true
	case *ast.UnaryMinusOpExpr:
		if magnitude, ok := node.Expr.(*ast.NumberExpr); ok {
			return -g.number(magnitude), true
		}
	}
	return nil, false
}

func (g *generator) number(node *ast.NumberExpr) lua.LNumber {
	x, ok := number.Parse(node.Value)
	if !ok || node.Value[len(node.Value)-1] <= ' ' {
		g.failf("malformed number near %q", node.Value)
	}
	return lua.LNumber(x)
}
