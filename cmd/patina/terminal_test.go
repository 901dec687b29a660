package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

const terminalPatience = 30 * time.Second

// terminal is the program at its prompt, on a pseudo-terminal.
type terminal struct {
	*testing.T
	process       *exec.Cmd
	keyboard, tty *os.File
	original      *term.State

	mutex sync.Mutex
	shown []byte
	seen  int // how much of it await has passed
}

// openTerminal starts the program in home, which also takes its history.
func openTerminal(t *testing.T, home string, environment []string, args ...string) *terminal {
	t.Helper()
	keyboard, tty, err := pty.Open()
	must(t, err)
	must(t, pty.Setsize(keyboard, &pty.Winsize{Rows: 30, Cols: 100}))
	c := &terminal{T: t, keyboard: keyboard, tty: tty, process: exec.Command("patina", args...)}
	c.original, err = term.GetState(int(tty.Fd()))
	must(t, err)
	c.process.Dir, c.process.Stdin, c.process.Stdout, c.process.Stderr = home, tty, tty, tty
	c.process.Env = append(append(os.Environ(), "TERM=xterm", "NO_COLOR=1", "XDG_STATE_HOME="+home), environment...)
	c.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, c.process.Start())
	t.Cleanup(func() {
		_ = c.process.Process.Kill() // unless it has ended
		_ = errors.Join(c.process.Wait(), tty.Close(), keyboard.Close())
	})
	go io.Copy(c, keyboard) //nolint:errcheck // ends when the terminal is closed
	c.await("> ")
	return c
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *terminal) Write(p []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.shown = append(c.shown, p...)
	return len(p), nil
}

func (c *terminal) transcript() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return string(c.shown)
}

func (c *terminal) press(keys string) {
	c.Helper()
	_, err := c.keyboard.WriteString(keys)
	must(c, err)
}

// await waits for each text in turn.
func (c *terminal) await(texts ...string) {
	c.Helper()
	for _, text := range texts {
		deadline := time.Now().Add(terminalPatience)
		for !strings.Contains(c.transcript()[c.seen:], text) {
			if time.Now().After(deadline) {
				escapes := regexp.MustCompile("\x1b\\[[?0-9]*.|\r| {20,}")
				c.Fatalf("no %q after:\n%s", text, escapes.ReplaceAllString(c.transcript(), ""))
			}
			time.Sleep(2 * time.Millisecond)
		}
		c.seen += strings.Index(c.transcript()[c.seen:], text) + len(text)
	}
}

// enter types keys and Enter, and waits for the output and the next prompt.
func (c *terminal) enter(keys string, output ...string) {
	c.Helper()
	c.press(keys + "\r")
	c.await("\x1b[?2004l")
	c.await(output...)
	c.await("\x1b[?2004h", "> ")
}

// ends waits for the program to end with a status, and to leave the terminal as it found it.
func (c *terminal) ends(status int) {
	c.Helper()
	stuck := time.AfterFunc(terminalPatience, func() { _ = c.process.Process.Kill() })
	defer stuck.Stop()
	_ = c.process.Wait() // the status says it all
	if got := c.process.ProcessState.ExitCode(); got != status {
		c.Errorf("status %d, want %d:\n%s", got, status, c.transcript())
	}
	if now, err := term.GetState(int(c.keyboard.Fd())); err != nil || !reflect.DeepEqual(now, c.original) {
		c.Errorf("the terminal was left as %v, not %v: %v", now, c.original, err)
	}
}
