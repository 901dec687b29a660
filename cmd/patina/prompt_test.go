package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	ctrlC   = "\x03"
	ctrlD   = "\x04"
	ctrlR   = "\x12"
	upArrow = "\x1b[A"
)

func paste(text string) string {
	return "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
}

func TestPromptCompletes(t *testing.T) {
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "waits.csv"), []byte("größe,waiting\n1,4711\n"), 0o666))
	c := openTerminal(t, home, nil)
	c.enter("f = fram\t.rea\t(\"wai\t)")
	c.enter("'é' and f:col(\"wa\t):su\t()", "4711")
	c.press("sim.run{ schedu\t\"easy\t\t")
	c.await("easy-nodes")
	c.press(ctrlC)
	c.await("^C", "> ")
	c.press(ctrlD)
	c.ends(0)
}

func TestPromptTakesPastedBlocks(t *testing.T) {
	const block = "local function twice(x)\n\treturn 2 * x\nend\n\nlocal text = ('ab')\n\t:rep(twice(2))\n\t-- shout\n\t:upper()\n"
	c := openTerminal(t, t.TempDir(), nil)
	c.press(paste(block + "print(text,\tstring.byte('\t') * 111)\n"))
	c.await("ABABABAB\t999", "> ")
	c.press(strings.ReplaceAll(block, "ab", "cd") + "text\n") // from a terminal that marks no pastes
	c.await("CDCDCDCD")
}

func TestHistorySurvivesARestart(t *testing.T) {
	home := t.TempDir()
	c := openTerminal(t, home, nil)
	c.enter("for i = 1, 2 do -- a comment")
	c.enter("print(i * 1111)")
	c.enter("end", "2222")
	c.enter("6 * 7000", "42000")
	must(t, c.process.Process.Kill())

	c = openTerminal(t, home, nil)
	c.enter(upArrow+upArrow, "1111", "2222")
	c.enter(ctrlR+"7000", "42000")
}

func TestCtrlCKeepsTheVariables(t *testing.T) {
	c := openTerminal(t, t.TempDir(), nil)
	c.enter("local kept = 1234")
	c.enter(`endless = workload.generate{ model = "poisson", jobs = 100, nodes = 64, load = 0.5 }:repeated()`)
	for _, work := range []string{
		`print("go" .. "ing") while true do end`,
		`print("go" .. "ing") sim.run{ workload = endless, nodes = 64, stop = { time = 1e14 } }`,
	} {
		c.press(work + "\r")
		c.await("going")
		c.press(ctrlC)
		c.await("interrupted", "> ")
		c.enter("kept * 2", "2468")
	}
	c.press(ctrlD)
	c.ends(0)
}

func TestTerminalIsRestored(t *testing.T) {
	c := openTerminal(t, t.TempDir(), nil)
	c.press("os.exit(3)\r")
	c.ends(3)

	c = openTerminal(t, t.TempDir(), nil)
	must(t, c.process.Process.Signal(syscall.SIGTERM))
	c.ends(143)

	c = openTerminal(t, t.TempDir(), nil)
	c.press("print('go' .. 'ing') while true do end\r")
	c.await("going")
	must(t, c.process.Process.Kill())
	c.ends(-1)
}

func TestAnEntryCanReadTheTerminal(t *testing.T) {
	c := openTerminal(t, t.TempDir(), nil)
	c.press("print('go' .. 'ing') print(io.read():upper())\r")
	c.await("going")
	c.press("answer\r")
	c.await("answer", "ANSWER")
}

func TestColourCanBeRefused(t *testing.T) {
	openTerminal(t, t.TempDir(), []string{"NO_COLOR="}).enter("6 * 7", "\x1b[36m42")
	c := openTerminal(t, t.TempDir(), nil)
	if c.enter("6 * 7", "42"); strings.Contains(c.transcript(), "\x1b[0m") {
		t.Errorf("colour under NO_COLOR: %q", c.transcript())
	}
}

func TestPromptAfterAScript(t *testing.T) {
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "setup.lua"), []byte("local given = ... .. arg[1]"), 0o666))
	openTerminal(t, home, nil, "-i", "setup.lua", "ha").enter("given", "haha")
}

func TestPipedInputShowsNoPrompt(t *testing.T) {
	for _, args := range [][]string{nil, {"-i"}} {
		process := exec.Command("patina", args...)
		process.Stdin = strings.NewReader("local text = '" + strings.Repeat("x", 100_000) + "'\nprint(#text)\n")
		if output, err := process.CombinedOutput(); err != nil || string(output) != "100000\n" {
			t.Errorf("patina %v gave %.200q, %v", args, output, err)
		}
	}
}
