package vm

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/vm/internal/number"
)

// directive is one conversion of string.format, which follows C's printf.
type directive struct {
	flags            string
	width, precision int // precision is -1 if absent
	verb             byte
}

func stringFormat(L *lua.LState) int {
	var result strings.Builder
	template := textArg(L, 1)
	for argument := 1; ; {
		plain, rest, found := strings.Cut(template, "%")
		result.WriteString(plain)
		if !found {
			return giveText(L, result.String())
		}
		if template, found = strings.CutPrefix(rest, "%"); found {
			result.WriteByte('%')
			continue
		}
		if argument++; argument > L.GetTop() {
			badArgument(L, argument, "no value")
		}
		var d directive
		template = d.parse(L, rest)
		result.WriteString(d.format(L, argument))
		checkLength(L, result.Len())
	}
}

func (d *directive) parse(L *lua.LState, text string) (rest string) {
	rest = text
	span := func(of string) string {
		taken := rest[:len(rest)-len(strings.TrimLeft(rest, of))]
		rest = rest[len(taken):]
		return taken
	}
	digits := func() int {
		taken := span("0123456789")
		if len(taken) > 2 {
			raisef(L, "invalid format (width or precision too long)")
		}
		n, _ := strconv.Atoi("0" + taken)
		return n
	}
	d.flags, d.width, d.precision = span("-+ #0"), digits(), -1
	if after, ok := strings.CutPrefix(rest, "."); ok {
		rest = after
		d.precision = digits()
	}
	if rest == "" {
		raisef(L, "invalid option '%%' to 'format'")
	}
	d.verb = rest[0]
	return rest[1:]
}

func (d *directive) has(flag string) bool { return strings.Contains(d.flags, flag) }

func (d *directive) format(L *lua.LState, argument int) string {
	switch d.verb {
	case 'd', 'i':
		x := math.Trunc(numberArg(L, argument))
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return d.float(x, 'f')
		}
		return d.pad(d.sign(x < 0), d.wholeDigits(strconv.FormatFloat(math.Abs(x), 'f', 0, 64)), d.precision < 0)
	case 'u', 'o', 'x', 'X':
		return d.unsigned(numberArg(L, argument))
	case 'e', 'E', 'f', 'g', 'G':
		return d.float(numberArg(L, argument), d.verb)
	case 'c':
		return d.pad("", string([]byte{byte(intArg(L, argument))}), false)
	case 'q':
		return quote(textArg(L, argument))
	case 's':
		value := L.Get(argument)
		if L.GetMetaField(value, "__tostring") == lua.LNil {
			value = lua.LString(textArg(L, argument))
		}
		text := ToString(L, value)
		if d.precision >= 0 {
			text = text[:min(d.precision, len(text))]
		}
		return d.pad("", text, false)
	}
	raisef(L, "invalid option '%%%c' to 'format'", d.verb)
	return ""
}

func (d *directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has("+"):
		return "+"
	case d.has(" "):
		return " "
	}
	return ""
}

// wholeDigits applies the precision of a whole number: its least count of digits.
func (d *directive) wholeDigits(digits string) string {
	if d.precision == 0 && digits == "0" {
		return ""
	}
	return strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
}

func (d *directive) unsigned(x float64) string {
	n := uint64(x)
	if x < 0 {
		n = uint64(int64(x))
	}
	verb, prefix := strings.Replace(string(d.verb), "u", "d", 1), ""
	digits := d.wholeDigits(fmt.Sprintf("%"+verb, n))
	switch {
	case !d.has("#") || verb == "d":
	case verb == "o" && !strings.HasPrefix(digits, "0"):
		digits = "0" + digits
	case verb != "o" && n != 0:
		prefix = "0" + verb
	}
	return d.pad(prefix, digits, d.precision < 0)
}

func (d *directive) float(x float64, verb byte) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		word := number.Format(math.Abs(x))
		if verb == 'E' || verb == 'G' {
			word = strings.ToUpper(word)
		}
		return d.pad(d.sign(x < 0), word, false)
	}
	precision := d.precision
	if precision < 0 {
		precision = 6
	}
	digits := strconv.FormatFloat(math.Abs(x), verb, precision, 64)
	if d.has("#") {
		digits = fmt.Sprintf("%#.*"+string(verb), precision, math.Abs(x))
	}
	return d.pad(d.sign(math.Signbit(x)), digits, true)
}

// pad widens a field. Zeros, if they are allowed and asked for, go after the prefix.
func (d *directive) pad(prefix, body string, zerosAllowed bool) string {
	missing := max(d.width-len(prefix)-len(body), 0)
	switch {
	case d.has("-"):
		return prefix + body + strings.Repeat(" ", missing)
	case zerosAllowed && d.has("0"):
		return prefix + strings.Repeat("0", missing) + body
	}
	return strings.Repeat(" ", missing) + prefix + body
}

func quote(text string) string {
	escapes := strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)
	return `"` + escapes.Replace(text) + `"`
}
