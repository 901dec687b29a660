package repl

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// stuckAfter is how long an entry may ignore Ctrl-C before another one ends the process.
const stuckAfter = 2 * time.Second

// interrupts turns Ctrl-C into the end of one entry's context.
type interrupts struct {
	signals chan os.Signal
	out     io.Writer
}

func watchInterrupts(out io.Writer) *interrupts {
	i := &interrupts{make(chan os.Signal, 1), out}
	signal.Notify(i.signals, os.Interrupt)
	return i
}

func (i *interrupts) close() { signal.Stop(i.signals) }

func (i *interrupts) during(ctx context.Context, work func(context.Context) error) error {
	i.forget()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	finished, watched := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(watched)
		i.watch(cancel, finished)
	}()
	err := work(ctx)
	close(finished)
	<-watched
	return err
}

func (i *interrupts) watch(cancel func(), finished <-chan struct{}) {
	if !await(i.signals, finished) {
		return
	}
	cancel()
	if !await(time.After(stuckAfter), finished) {
		return
	}
	i.forget()
	fmt.Fprintln(i.out, "\nIt has not stopped yet. Another Ctrl-C ends Patina.")
	if await(i.signals, finished) {
		os.Exit(signalStatus(syscall.SIGINT)) // while an entry runs, the terminal is as the shell left it
	}
}

// forget drops a signal that came while nothing could heed it.
func (i *interrupts) forget() {
	select {
	case <-i.signals:
	default:
	}
}

// await reports whether the event came before the end.
func await[T any](event <-chan T, end <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-end:
		return false
	}
}

// signalStatus is the exit status by which shells report a signal.
func signalStatus(s syscall.Signal) int { return 128 + int(s) }
