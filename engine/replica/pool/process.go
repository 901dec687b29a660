package pool

import (
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"time"
)

// A process is one life of a child.
type process struct {
	*exec.Cmd
	tether io.Closer
	began  time.Time
	ended  chan struct{}
}

func spawn(program string, r role, stdout, stderr io.Writer) (*process, error) {
	cmd := exec.Command(program, r.arguments()...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = stdout, stderr, ownGroup()
	cmd.WaitDelay = 10 * time.Millisecond // what its tasks started may hold the streams open
	tether, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	_ = json.NewEncoder(tether).Encode(r) // if the child is dead already, ended will tell
	p := &process{cmd, tether, time.Now(), make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		killGroup(cmd.Process.Pid)
		close(p.ended)
	}()
	return p, nil
}

// outlast waits for the process to end. It kills it when doom fires, and lets it go when ctx ends.
func (p *process) outlast(ctx context.Context, doom <-chan time.Time) {
	select {
	case <-p.ended:
		return
	case <-doom:
	case <-ctx.Done():
		_ = p.tether.Close()
		select {
		case <-p.ended:
			return
		case <-time.After(exitTime):
		}
	}
	killGroup(p.Process.Pid)
	<-p.ended
}

// gaveUp reports whether a process that has ended did so of its own accord, and soon.
func (p *process) gaveUp() bool { return p.ProcessState.Exited() && time.Since(p.began) < exitTime }

// A note is a writer that passes on the first thing written to it: a child's one line.
type note chan string

func newNote() note { return make(note, 1) }

func (n note) Write(text []byte) (int, error) {
	select {
	case n <- string(text):
	default:
	}
	return len(text), nil
}

// or returns what was written, or else the fallback.
func (n note) or(fallback string) string {
	select {
	case text := <-n:
		return text
	default:
		return fallback
	}
}
