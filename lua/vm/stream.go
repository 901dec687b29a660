package vm

import (
	"bufio"
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"patina/engine/report"
)

// screen is an output stream that a progress bar may share a terminal with.
type screen struct {
	state *State
	io.Writer
}

func (w screen) Write(text []byte) (int, error) {
	if bar, ok := report.From(w.state.ctx).(interface{ Clear() }); ok {
		bar.Clear()
	}
	return w.Writer.Write(text)
}

// input returns the one buffered reader of the state's standard input.
func (s *State) input() *bufio.Reader {
	if s.stdin == nil {
		s.stdin = bufio.NewReader(interruptible{s, s.config.Stdin})
	}
	return s.stdin
}

// interruptible is a reader that gives up waiting on Ctrl-C. It leaves no read
// pending, which would take the next line away from the prompt.
type interruptible struct {
	state *State
	io.Reader
}

func (r interruptible) Read(buffer []byte) (int, error) {
	file, isFile := r.Reader.(*os.File)
	for {
		if err := r.state.halted(); err != nil {
			return 0, err
		}
		if !isFile || waitBriefly(file) {
			return r.Reader.Read(buffer)
		}
	}
}

// waitBriefly reports whether a read would return at once, be it with an error.
func waitBriefly(file *os.File) (ready bool) {
	const milliseconds = 50
	raw, err := file.SyscallConn()
	if err != nil {
		return true
	}
	err = raw.Control(func(descriptor uintptr) {
		count, err := unix.Poll([]unix.PollFd{{Fd: int32(descriptor), Events: unix.POLLIN}}, milliseconds)
		ready = count != 0 && !errors.Is(err, unix.EINTR)
	})
	return ready || err != nil
}
