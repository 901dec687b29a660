package codegen

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

func (g *generator) block(nodes []ast.Stmt) {
	g.open()
	g.statements(nodes, true)
	g.close()
}

// statements compiles a list, after which the scope ends unless an "until" follows.
func (g *generator) statements(nodes []ast.Stmt, scopeEnds bool) {
	lastAction := -1
	for i, node := range nodes {
		if _, isLabel := node.(*ast.LabelStmt); !isLabel {
			lastAction = i
		}
	}
	for i, node := range nodes {
		leave := g.visit(node)
		g.statement(node, scopeEnds && i > lastAction)
		g.free = len(g.locals)
		leave()
	}
}

func (g *generator) statement(node ast.Stmt, endsBlock bool) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		g.assign(node.Lhs, node.Rhs)
	case *ast.LocalAssignStmt:
		g.localAssign(node)
	case *ast.FuncDefStmt:
		g.define(node)
	case *ast.FuncCallStmt:
		g.call(lua.OP_CALL, node.Expr.(*ast.FuncCallExpr), 0)
	case *ast.ReturnStmt:
		g.returnValues(node.Exprs)
	case *ast.DoBlockStmt:
		g.block(node.Stmts)
	case *ast.IfStmt:
		g.choose(node)
	case *ast.WhileStmt:
		g.loop(func() { g.while(node) })
	case *ast.RepeatStmt:
		g.loop(func() { g.repeat(node) })
	case *ast.NumberForStmt:
		g.loop(func() { g.numericFor(node) })
	case *ast.GenericForStmt:
		g.loop(func() { g.genericFor(node) })
	case *ast.BreakStmt:
		g.breakLoop()
	case *ast.GotoStmt:
		g.goTo(node)
	case *ast.LabelStmt:
		g.label(node.Name, endsBlock)
	}
}

func (g *generator) localAssign(node *ast.LocalAssignStmt) {
	// The parser records a last line only for "local function f", whose body sees f.
	if node.LastLine() != 0 {
		register := g.reserve(1)
		g.declare(node.Names...)
		g.into(register, node.Exprs[0])
		return
	}
	g.pushExactly(len(node.Names), node.Exprs)
	g.declare(node.Names...)
}

func (g *generator) define(node *ast.FuncDefStmt) {
	target, body := node.Name.Func, *node.Func
	if target == nil {
		target = &ast.AttrGetExpr{Object: node.Name.Receiver, Key: &ast.StringExpr{Value: node.Name.Method}}
		body.ParList = &ast.ParList{HasVargs: body.ParList.HasVargs, Names: slices.Concat([]string{"self"}, body.ParList.Names)}
	}
	g.assign([]ast.Expr{target}, []ast.Expr{&body})
}

func (g *generator) returnValues(values []ast.Expr) {
	first := g.free
	if len(values) == 1 {
		if !isOpen(values[0]) {
			g.emit(lua.OP_RETURN, g.inRegister(values[0]).slot, 2, 0)
			return
		}
		if call, ok := values[0].(*ast.FuncCallExpr); ok {
			g.call(lua.OP_TAILCALL, call, lua.MultRet)
			g.emit(lua.OP_RETURN, first, 0, 0)
			return
		}
	}
	g.emit(lua.OP_RETURN, first, g.pushAll(values)+1, 0)
}

func (g *generator) choose(node *ast.IfStmt) {
	otherwise := g.branch(node.Condition, false)
	g.block(node.Then)
	if len(node.Else) == 0 {
		g.land(otherwise...)
		return
	}
	end := g.jump()
	g.land(otherwise...)
	g.block(node.Else)
	g.land(end)
}

// loop runs compile in the scope that break leaves.
func (g *generator) loop(compile func()) {
	loop := g.open()
	loop.isLoop = true
	compile()
	g.close()
	g.land(loop.breaks...)
}

func (g *generator) while(node *ast.WhileStmt) {
	top := g.here()
	exits := g.branch(node.Condition, false)
	g.block(node.Stmts)
	g.aim(top, g.jump())
	g.land(exits...)
}

func (g *generator) repeat(node *ast.RepeatStmt) {
	top := g.here()
	g.open()
	g.statements(node.Stmts, false)
	again := g.branch(node.Condition, false)
	if g.scopeIsCaptured() { // both ways out of the round must close its locals
		exit := g.jump()
		g.land(again...)
		g.detachClosures()
		again = []int{g.jump()}
		g.land(exit)
	}
	g.aim(top, again...)
	g.close()
}

func (g *generator) numericFor(node *ast.NumberForStmt) {
	step := node.Step
	if step == nil {
		step = &ast.NumberExpr{Value: "1"}
	}
	base := g.push(node.Init)
	g.push(node.Limit)
	g.push(step)
	g.declare("(for index)", "(for limit)", "(for step)")
	prepare := g.emit(lua.OP_FORPREP, base, 0, 0)
	g.forBody([]string{node.Name}, node.Stmts)
	g.land(prepare)
	g.aim(prepare+1, g.emit(lua.OP_FORLOOP, base, 0, 0))
}

func (g *generator) genericFor(node *ast.GenericForStmt) {
	base := g.pushExactly(3, node.Exprs)
	g.declare("(for generator)", "(for state)", "(for control)")
	start := g.jump()
	g.forBody(node.Names, node.Stmts)
	g.land(start)
	g.note(g.emit(lua.OP_TFORLOOP, base, 0, len(node.Names)), Call, Operand{slot: base})
	g.aim(start+1, g.jump())
}

func (g *generator) forBody(names []string, body []ast.Stmt) {
	g.open()
	g.reserve(len(names))
	g.declare(names...)
	g.statements(body, true)
	g.close()
}
