package codegen

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

type local struct {
	*lua.DbgLocalInfo
	captured bool // by a closure, so it must be closed when its scope ends
}

type scope struct {
	outer  *scope
	base   int // how many locals belong to outer scopes
	labels map[string]label
	gotos  []pendingGoto
	isLoop bool
	breaks []int
}

type label struct{ pc, locals int }

// pendingGoto is a CLOSE and a JMP, both waiting for their label.
type pendingGoto struct {
	*ast.GotoStmt
	pc, locals int
}

func (g *generator) open() *scope {
	g.scope = &scope{outer: g.scope, base: len(g.locals)}
	return g.scope
}

func (g *generator) close() {
	ending := g.scope
	g.detachClosures()
	for _, variable := range g.locals[ending.base:] {
		variable.EndPc = g.here()
	}
	g.locals, g.free, g.scope = g.locals[:ending.base], ending.base, ending.outer
	for _, pending := range ending.gotos {
		if g.scope == nil {
			g.line = pending.Line()
			g.failf("no visible label '%s' for goto", pending.Label)
		}
		pending.locals = ending.base
		g.seekLabel(pending)
	}
}

func (g *generator) scopeIsCaptured() bool {
	return slices.ContainsFunc(g.locals[g.scope.base:], func(variable local) bool { return variable.captured })
}

// detachClosures gives closures their own copies of this scope's locals.
func (g *generator) detachClosures() {
	if g.scopeIsCaptured() && g.scope.outer != nil { // returning does it for the outermost
		g.emit(lua.OP_CLOSE, g.scope.base, 0, 0)
	}
}

// declare names the reserved registers that follow the locals.
func (g *generator) declare(names ...string) {
	for _, name := range names {
		info := &lua.DbgLocalInfo{Name: name, StartPc: g.here() - 1}
		g.Proto.DbgLocals = append(g.Proto.DbgLocals, info)
		g.locals = append(g.locals, local{DbgLocalInfo: info})
	}
}

// resolve finds what a name refers to, and captures it if it is an outer function's.
func (g *generator) resolve(name string) Variable {
	for register, variable := range slices.Backward(g.locals) {
		if variable.Name == name {
			return Variable{Kind: Local, Name: name, Slot: register}
		}
	}
	if index := slices.Index(g.Proto.DbgUpvalues, name); index >= 0 {
		return Variable{Kind: Upvalue, Name: name, Slot: index}
	}
	if g.outer == nil {
		return Variable{Kind: Global, Name: name}
	}
	outside := g.outer.resolve(name)
	switch {
	case outside.Kind == Global:
		return outside
	case len(g.upvalues) == maxUpvalues:
		g.failf("a function uses more than %d locals of the functions around it", maxUpvalues)
	case outside.Kind == Local:
		g.outer.locals[outside.Slot].captured = true
	}
	g.upvalues = append(g.upvalues, outside)
	g.Proto.DbgUpvalues = append(g.Proto.DbgUpvalues, name)
	return Variable{Kind: Upvalue, Name: name, Slot: len(g.upvalues) - 1}
}

func (g *generator) breakLoop() {
	for s := g.scope; s != nil; s = s.outer {
		if s.isLoop {
			g.emit(lua.OP_CLOSE, s.base, 0, 0)
			s.breaks = append(s.breaks, g.jump())
			return
		}
	}
	g.failf("no loop to break")
}

func (g *generator) goTo(node *ast.GotoStmt) {
	pc := g.emit(lua.OP_CLOSE, 0, 0, 0)
	g.jump()
	g.seekLabel(pendingGoto{node, pc, len(g.locals)})
}

// seekLabel aims a goto at its label if this scope has it, or leaves it waiting.
func (g *generator) seekLabel(pending pendingGoto) {
	target, ok := g.scope.labels[pending.Label]
	if !ok {
		g.scope.gotos = append(g.scope.gotos, pending)
		return
	}
	if target.locals > pending.locals {
		g.line = pending.Line()
		g.failf("goto %s jumps into the scope of local '%s'", pending.Label, g.locals[pending.locals].Name)
	}
	g.Proto.Code[pending.pc] = uint32(instruction(lua.OP_CLOSE, target.locals, 0, 0))
	g.aim(target.pc, pending.pc+1)
}

// label defines a label. One that ends its block is outside the block's locals.
func (g *generator) label(name string, endsBlock bool) {
	s := g.scope
	if _, taken := s.labels[name]; taken {
		g.failf("label '%s' is already defined", name)
	}
	target := label{g.here(), len(g.locals)}
	if endsBlock {
		target.locals = s.base
	}
	if s.labels == nil {
		s.labels = map[string]label{}
	}
	s.labels[name] = target
	waiting := s.gotos
	s.gotos = nil
	for _, pending := range waiting {
		g.seekLabel(pending)
	}
}
