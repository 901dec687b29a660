package inspect

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"patina/lua/bind"
)

// Style is a terminal's colour or weight.
type Style string

// The styles, as parameters of the terminal's "select graphic rendition".
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Paint gives text in the style if color is set, and else as it is.
func (s Style) Paint(text string, color bool) string {
	if !color || s == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// ScreenOf measures where out goes. What is not a terminal is 100 by 40, without colour.
func ScreenOf(out io.Writer) bind.Screen {
	screen := bind.Screen{Width: 100, Height: 40}
	file, ok := out.(interface{ Fd() uintptr })
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return screen
	}
	if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 && height > 0 {
		screen.Width, screen.Height = width, height
	}
	screen.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return screen
}

// Quote writes text as a Lua string that cannot act on a terminal.
func Quote(text string) string {
	quote := `"`
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") {
		quote = "'"
	}
	escapes := strings.NewReplacer(`\`, `\\`, quote, `\`+quote, "\n", `\n`, "\t", `\t`, "\r", `\r`)
	return quote + Inert(escapes.Replace(text)) + quote
}

// Inert spells out invalid bytes and control characters, but for line ends and tabs.
func Inert(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || unicode.IsControl(r) && r != '\n' && r != '\t' {
			for _, c := range []byte(text[:size]) {
				fmt.Fprintf(&safe, `\%03d`, c)
			}
		} else {
			safe.WriteString(text[:size])
		}
		text = text[size:]
	}
	return safe.String()
}
