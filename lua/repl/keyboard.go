package repl

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"

	// lineEnders make liner return: Enter in both its forms, and Ctrl-C.
	lineEnders = "\r\n\x03"

	pollInterval = 50 * time.Millisecond
	pasteTimeout = time.Second // for the rest of a paste that has begun
)

// keyboard stands between the terminal and liner, which knows nothing of pasting. It passes on a line
// at a time and only while one is wanted, so the prompt can look ahead, and a pasted tab is no key.
type keyboard struct {
	terminal       *os.File
	filtered, pipe *os.File // liner reads from the one what is written to the other
	pending        []byte
}

func newKeyboard(terminal *os.File) (*keyboard, error) {
	filtered, pipe, err := os.Pipe()
	return &keyboard{terminal: terminal, filtered: filtered, pipe: pipe}, err
}

func (k *keyboard) close() { _ = errors.Join(k.pipe.Close(), k.filtered.Close()) }

func (k *keyboard) discard() { k.pending = nil }

// waiting must not be called while feeding.
func (k *keyboard) waiting() string { return strings.ReplaceAll(string(k.pending), "\r", "\n") }

// feed passes on one line in the background. A signal among endings closes the input instead, and stop returns it.
func (k *keyboard) feed(endings <-chan os.Signal) (stop func() os.Signal) {
	stopping, ended := make(chan struct{}), make(chan os.Signal)
	go func() { ended <- k.passLine(stopping, endings) }()
	return func() os.Signal {
		close(stopping)
		return <-ended
	}
}

func (k *keyboard) passLine(stopping <-chan struct{}, endings <-chan os.Signal) os.Signal {
	for {
		select {
		case <-stopping:
			return nil
		case ending := <-endings:
			_ = k.pipe.Close()
			return ending
		default:
		}
		whole, err := k.passSome()
		if err != nil {
			_ = k.pipe.Close() // liner then reports the end of input
		}
		if whole || err != nil {
			return nil
		}
	}
}

// passSome reports whether it has passed on the end of a line.
func (k *keyboard) passSome() (bool, error) {
	if len(k.pending) == 0 {
		return false, k.receive()
	}
	line := k.pending
	end := bytes.IndexAny(line, lineEnders)
	if end >= 0 {
		line = line[:end+1]
	}
	k.pending = k.pending[len(line):]
	_, err := k.pipe.Write(line)
	return end >= 0, err
}

// receive takes what the terminal has, and the whole of any paste that begins in it.
func (k *keyboard) receive() error {
	var burst []byte
	for patience := pollInterval; ; {
		more, err := k.read(patience)
		if err != nil || len(more) == 0 {
			k.pending = []byte(cleanInput(string(burst)))
			return err
		}
		burst, patience = append(burst, more...), 0
		if bytes.LastIndex(burst, []byte(pasteStart)) > bytes.LastIndex(burst, []byte(pasteEnd)) {
			patience = pasteTimeout
		}
	}
}

// read gives nothing if nothing comes in time. It uses select, as poll does not serve terminals on macOS.
func (k *keyboard) read(patience time.Duration) ([]byte, error) {
	fd, timeout := int(k.terminal.Fd()), unix.NsecToTimeval(patience.Nanoseconds())
	var readable unix.FdSet
	readable.Set(fd)
	ready, err := unix.Select(fd+1, &readable, nil, nil, &timeout)
	if errors.Is(err, unix.EINTR) {
		return k.read(patience)
	} else if err != nil || ready == 0 {
		return nil, err
	}
	buffer := make([]byte, 4096)
	n, err := k.terminal.Read(buffer)
	return buffer[:n], err
}

// cleanInput turns what was pasted into plain typing. Where the terminal marks no pastes,
// a tab that indents text is still known for one.
func cleanInput(input string) string {
	var clean strings.Builder
	for input = strings.ReplaceAll(input, "\r\n", "\r"); input != ""; {
		typed, rest, _ := strings.Cut(input, pasteStart)
		var pasted string
		pasted, input, _ = strings.Cut(rest, pasteEnd)
		clean.WriteString(expandIndents(typed))
		clean.WriteString(strings.Map(func(r rune) rune {
			if r < ' ' && r != '\r' && r != '\n' {
				return -1
			}
			return r
		}, strings.ReplaceAll(expandIndents(pasted), "\t", tabSign)))
	}
	return clean.String()
}

// expandIndents replaces the tabs that follow a line end with spaces.
func expandIndents(text string) string {
	var expanded strings.Builder
	indenting := false
	for i := range len(text) {
		if c := text[i]; c == '\t' && indenting {
			expanded.WriteString(indentation)
		} else {
			expanded.WriteByte(c)
			indenting = c == '\r' || c == '\n' || c == ' ' && indenting
		}
	}
	return expanded.String()
}
