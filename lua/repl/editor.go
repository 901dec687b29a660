package repl

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/peterh/liner"
	"golang.org/x/term"

	"patina/lua/inspect"
	"patina/lua/vm"
)

const (
	narrowest       = 20  // columns that liner needs
	mostCompletions = 100 // beyond that, liner asks a question
	indentation     = "  "

	// Liner edits one line of printable characters, in which these stand for the other two.
	newlineSign = "⏎"
	tabSign     = "⇥"

	markPastes   = "\x1b[?2004h" // xterm's bracketed paste
	unmarkPastes = "\x1b[?2004l"
)

// editor reads lines from a terminal through liner. Between lines the terminal is as
// the shell left it, so an entry can read from it, and may end the process in any way.
type editor struct {
	liner            *liner.State
	keyboard         *keyboard
	original, typing liner.ModeApplier
	complete         func(source string) (start int, words []string)
	earlier          string // the lines of the entry so far
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func canEdit() bool {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	return err == nil && width >= narrowest && liner.TerminalSupported()
}

func newEditor(in *os.File, history []string, complete func(string) (int, []string)) (*editor, error) {
	original, err := liner.TerminalMode()
	if err != nil {
		return nil, err
	}
	keys, err := newKeyboard(in)
	if err != nil {
		return nil, err
	}
	e := &editor{keyboard: keys, original: original, complete: complete}
	standard := os.Stdin
	os.Stdin = keys.filtered // the only way to give liner its input
	e.liner = liner.NewLiner()
	os.Stdin = standard
	e.liner.SetCtrlCAborts(true)
	e.liner.SetMultiLineMode(true)
	e.liner.SetTabCompletionStyle(liner.TabPrints)
	e.liner.SetWordCompleter(e.completeWord)
	for _, entry := range history {
		e.remember(entry)
	}
	e.typing, err = liner.TerminalMode()
	return e, errors.Join(err, original.ApplyMode())
}

func (e *editor) readLine(prompt, earlier string) (string, error) {
	if !canEdit() { // the window has shrunk
		return (&plainReader{e.keyboard.terminal, os.Stdout}).readLine(prompt, earlier)
	}
	endings := make(chan os.Signal, 1)
	signal.Notify(endings, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(endings)
	if err := e.typing.ApplyMode(); err != nil {
		return "", err
	}
	defer e.original.ApplyMode() //nolint:errcheck // fails only if the terminal is gone
	if e.earlier = earlier; earlier == "" {
		startOnFreshLine()
	}
	fmt.Print(markPastes)
	defer fmt.Print(unmarkPastes)

	stopFeeding := e.keyboard.feed(endings)
	line, err := e.liner.Prompt(prompt)
	if ending := stopFeeding(); ending != nil {
		return "", &vm.Exit{Status: signalStatus(ending.(syscall.Signal))}
	}
	switch {
	case errors.Is(err, liner.ErrPromptAborted):
		return "", errAbandoned
	case errors.Is(err, io.EOF):
		fmt.Println()
	}
	return fromSigns(line), err
}

// startOnFreshLine keeps the prompt from overwriting output that did not end its line:
// a screen's width of spaces wraps unless it starts in the first column.
func startOnFreshLine() {
	fmt.Print(strings.Repeat(" ", inspect.ScreenOf(os.Stdout).Width), "\r\x1b[K")
}

func fromSigns(line string) string {
	return strings.NewReplacer(newlineSign, "\n", tabSign, "\t").Replace(line)
}

func (e *editor) completeWord(line string, cursor int) (head string, words []string, tail string) {
	runes := []rune(line)
	head, tail = string(runes[:cursor]), string(runes[cursor:])
	if strings.TrimSpace(head) == "" && e.earlier != "" && !e.expectsOption() {
		return head, []string{indentation}, tail
	}
	source := e.earlier + fromSigns(head)
	start, words := e.complete(source)
	head, found := strings.CutSuffix(head, source[start:])
	if !found {
		return line, nil, ""
	}
	if len(words) > mostCompletions { // the first and the last decide what all have in common
		words = append(words[:mostCompletions-1], words[len(words)-1])
	}
	return head, words, tail
}

func (e *editor) expectsOption() bool {
	_, words := e.complete(e.earlier)
	return len(words) > 0 && strings.HasSuffix(words[0], " = ")
}

func (e *editor) pasted() string { return e.keyboard.waiting() }

func (e *editor) discard() { e.keyboard.discard() }

func (e *editor) remember(entry string) {
	e.liner.AppendHistory(inspect.Inert(strings.NewReplacer("\n", newlineSign, "\t", tabSign).Replace(entry)))
}

func (e *editor) close() {
	_ = e.liner.Close() // never fails
	e.keyboard.close()
}
