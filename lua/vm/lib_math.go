package vm

import (
	"math"

	lua "github.com/yuin/gopher-lua"
)

func (s *State) openMath() {
	const radiansPerDegree = math.Pi / 180
	library := s.extend(s.library(lua.MathLibName), []function{
		unary("abs", math.Abs),
		unary("acos", math.Acos),
		unary("asin", math.Asin),
		unary("atan", math.Atan),
		binary("atan2", math.Atan2),
		unary("ceil", math.Ceil),
		unary("cos", math.Cos),
		unary("cosh", math.Cosh),
		unary("deg", func(x float64) float64 { return x / radiansPerDegree }),
		unary("exp", math.Exp),
		unary("floor", math.Floor),
		binary("fmod", math.Mod),
		{"frexp", mathFrexp},
		{"ldexp", func(L *lua.LState) int { return giveNumber(L, math.Ldexp(numberArg(L, 1), intArg(L, 2))) }},
		{"log", mathLog},
		unary("log10", log10),
		{"max", func(L *lua.LState) int { return extreme(L, 1) }},
		{"min", func(L *lua.LState) int { return extreme(L, -1) }},
		{"modf", mathModf},
		binary("pow", math.Pow),
		unary("rad", func(x float64) float64 { return x * radiansPerDegree }),
		{"random", s.mathRandom},
		{"randomseed", s.mathRandomSeed},
		unary("sin", math.Sin),
		unary("sinh", math.Sinh),
		unary("sqrt", math.Sqrt),
		unary("tan", math.Tan),
		unary("tanh", math.Tanh),
	})
	library.RawSetString("huge", lua.LNumber(math.Inf(1)))
	library.RawSetString("pi", lua.LNumber(math.Pi))
}

func unary(name string, apply func(float64) float64) function {
	return function{name, func(L *lua.LState) int { return giveNumber(L, apply(numberArg(L, 1))) }}
}

func binary(name string, apply func(float64, float64) float64) function {
	return function{name, func(L *lua.LState) int { return giveNumber(L, apply(numberArg(L, 1), numberArg(L, 2))) }}
}

// extreme gives the largest argument or, if sign is -1, the smallest.
func extreme(L *lua.LState, sign float64) int {
	best, winner := numberArg(L, 1), 1
	for i, count := 2, L.GetTop(); i <= count; i++ {
		if x := numberArg(L, i); x*sign > best*sign {
			best, winner = x, i
		}
	}
	if value := L.Get(winner); value.Type() == lua.LTNumber {
		return give(L, value) // saves boxing it again
	}
	return giveNumber(L, best)
}

// log10 is exact for powers of ten. Go's falls short of some, which a floor then shows.
func log10(x float64) float64 {
	result := math.Log10(x)
	if whole := math.Round(result); math.Abs(whole) < 300 && math.Pow10(int(whole)) == x {
		return whole
	}
	return result
}

// mathLog takes the base of later Lua versions, which Lua 5.1 would ignore in silence.
func mathLog(L *lua.LState) int {
	x := numberArg(L, 1)
	switch base := optional(L, 2, numberArg, math.E); base {
	case math.E:
		return giveNumber(L, math.Log(x))
	case 2:
		return giveNumber(L, math.Log2(x))
	case 10:
		return giveNumber(L, log10(x))
	default:
		return giveNumber(L, math.Log(x)/math.Log(base))
	}
}

func mathFrexp(L *lua.LState) int {
	fraction, exponent := math.Frexp(numberArg(L, 1))
	return give(L, lua.LNumber(fraction), lua.LNumber(exponent))
}

func mathModf(L *lua.LState) int {
	whole, fraction := math.Modf(numberArg(L, 1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return give(L, lua.LNumber(whole), lua.LNumber(fraction))
}

func (s *State) mathRandom(L *lua.LState) int {
	count := L.GetTop()
	if count == 0 {
		return giveNumber(L, s.random.Float64())
	}
	if count > 2 {
		raisef(L, "wrong number of arguments")
	}
	low, high := 1, intArg(L, count)
	if count == 2 {
		low = intArg(L, 1)
	}
	if low > high {
		badArgument(L, count, "interval is empty")
	}
	return giveInt(L, low+s.random.IntN(high-low+1))
}

func (s *State) mathRandomSeed(L *lua.LState) int {
	seed := numberArg(L, 1)
	if seed == math.Trunc(seed) && math.Abs(seed) < math.MaxInt64 {
		s.Seed(uint64(int64(seed)))
	} else {
		s.Seed(math.Float64bits(seed))
	}
	return 0
}
