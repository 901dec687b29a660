package vm

import (
	"fmt"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/vm/internal/codegen"
	"patina/lua/vm/internal/peek"
)

// maxCandidates bounds the search for the name that was meant.
const maxCandidates = 500

// explainInstruction rewords the interpreter's message about an operand of the
// wrong type so that it names the variable. It returns "" for any other message.
func explainInstruction(L *lua.LState, call *peek.Frame, message string) string {
	if _, rest, ok := strings.Cut(message, ": for statement "); ok {
		return "'for' " + strings.Replace(rest, "init", "initial value", 1)
	}
	site := siteOf(call)
	isAboutType := func(sign string) bool { return strings.Contains(message, sign) }
	if site.Action == "" || !slices.ContainsFunc([]string{": attempt to ", ": cannot perform ", " undefined"}, isAboutType) {
		return ""
	}
	values := make([]lua.LValue, len(site.Operands))
	for i, operand := range site.Operands {
		if index, isConstant := operand.Place(); isConstant {
			values[i] = call.Fn.Proto.Constants[index]
		} else {
			values[i] = register(L, call, index)
		}
	}
	if site.Action == codegen.Compare {
		return explainComparison(L, call, values)
	}
	culprit := 0
	if _, isNumber := asNumber(values[0]); isNumber && len(values) > 1 {
		culprit = 1
	}
	return explainOperand(L, call, site.Action, culprit, values[culprit])
}

// explainOperand blames one operand of the instruction that a call is at.
func explainOperand(L *lua.LState, call *peek.Frame, action codegen.Action, operand int, value lua.LValue) string {
	site := siteOf(call)
	if site.Action != action || operand >= len(site.Operands) || site.Operands[operand].Variable == nil {
		return fmt.Sprintf("attempt to %s a %s value", action, value.Type())
	}
	variable := site.Operands[operand].Variable
	fault := fmt.Sprintf("attempt to %s %s '%s' (a %s value)", action, variable.Kind, variable.Name, value.Type())
	if value == lua.LNil {
		fault += didYouMean(variable.Name, namesBeside(L, call, variable))
	}
	return fault
}

func explainComparison(L *lua.LState, call *peek.Frame, values []lua.LValue) string {
	fault := incomparable(values[0], values[1])
	for i, operand := range siteOf(call).Operands {
		if variable := operand.Variable; variable != nil && values[i] == lua.LNil {
			hint := didYouMean(variable.Name, namesBeside(L, call, variable))
			return fmt.Sprintf("%s: %s '%s' is nil%s", fault, variable.Kind, variable.Name, hint)
		}
	}
	return fault
}

func incomparable(a, b lua.LValue) string {
	if a.Type() == b.Type() {
		return fmt.Sprintf("attempt to compare two %s values", a.Type())
	}
	return fmt.Sprintf("attempt to compare %s with %s", a.Type(), b.Type())
}

// namesBeside lists the names that could have been written in a variable's place.
func namesBeside(L *lua.LState, call *peek.Frame, variable *codegen.Variable) []string {
	if variable.Kind != codegen.Global {
		return fieldNames(L, currentValue(L, call, variable.Owner))
	}
	names := slices.Concat(fieldNames(L, call.Fn.Env), Of(L).Preloaded(), call.Fn.Proto.DbgUpvalues)
	for _, local := range call.Fn.Proto.DbgLocals {
		if local.StartPc < call.Pc && call.Pc <= local.EndPc {
			names = append(names, local.Name)
		}
	}
	return names
}

// currentValue reads a variable without running any Lua.
func currentValue(L *lua.LState, call *peek.Frame, variable *codegen.Variable) lua.LValue {
	switch {
	case variable == nil:
	case variable.Kind == codegen.Local:
		return register(L, call, variable.Slot)
	case variable.Kind == codegen.Upvalue:
		return call.Fn.Upvalues[variable.Slot].Value()
	case variable.Kind == codegen.Global:
		return call.Fn.Env.RawGetString(variable.Name)
	default:
		if owner, ok := currentValue(L, call, variable.Owner).(*lua.LTable); ok {
			return owner.RawGetString(variable.Name)
		}
	}
	return lua.LNil
}

// fieldNames lists a value's own names and those of its __index table.
func fieldNames(L *lua.LState, value lua.LValue) []string {
	var names []string
	for _, holder := range []lua.LValue{value, L.GetMetaField(value, "__index")} {
		table, ok := holder.(*lua.LTable)
		if !ok {
			continue
		}
		key := lua.LNil
		for range maxCandidates {
			if key, _ = table.Next(key); key == lua.LNil {
				break
			}
			if name, ok := key.(lua.LString); ok {
				names = append(names, string(name))
			}
		}
	}
	return names
}
