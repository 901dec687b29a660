// Package report lets the engine warn and show progress without knowing who listens. The listener travels in the
// context that every long computation takes anyway; without one, reports go nowhere.
package report

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// A Reporter shows warnings and progress. Its methods may be called from several goroutines at once.
type Reporter interface {
	Warn(message string)
	// Start announces work of total steps, or of unknown length if total is 0. It is called for short work too,
	// so it must be cheap, and should show nothing until the work has taken a while.
	Start(label string, total int) Progress
}

// Progress follows one piece of work.
type Progress interface {
	Add(steps int)
	Done()
}

type (
	reporterKey struct{}
	filesKey    struct{}
)

// With returns a context whose reports go to r.
func With(ctx context.Context, r Reporter) context.Context {
	return context.WithValue(ctx, reporterKey{}, r)
}

// From returns the context's reporter, or Silent.
func From(ctx context.Context) Reporter {
	if r, ok := ctx.Value(reporterKey{}).(Reporter); ok {
		return r
	}
	return Silent{}
}

// Warnf tells the user of something that does not stop the work.
func Warnf(ctx context.Context, format string, args ...any) {
	From(ctx).Warn(fmt.Sprintf(format, args...))
}

// Start announces work of total steps. The caller ends it with Done.
func Start(ctx context.Context, label string, total int) Progress {
	return From(ctx).Start(label, total)
}

// OnFileRead returns a context under which listen, and any earlier listener, hears of each file opened for reading.
func OnFileRead(ctx context.Context, listen func(path string)) context.Context {
	return context.WithValue(ctx, filesKey{}, func(path string) {
		listen(path)
		FileRead(ctx, path)
	})
}

// FileRead says that the work under ctx depends on the file at path. A sweep listens, to know when a point is stale.
func FileRead(ctx context.Context, path string) {
	if listen, ok := ctx.Value(filesKey{}).(func(string)); ok {
		listen(path)
	}
}

// Silent is a Reporter, and a Progress, that shows nothing.
type Silent struct{}

// Warn drops the message.
func (Silent) Warn(string) {}

// Start returns a Progress that shows nothing.
func (Silent) Start(string, int) Progress { return Silent{} }

// Add does nothing.
func (Silent) Add(int) {}

// Done does nothing.
func (Silent) Done() {}

// A Log is a Reporter that keeps warnings and shows no progress. Its zero value is ready.
type Log struct {
	Silent
	mu       sync.Mutex
	warnings []string
}

// Warn keeps the message.
func (l *Log) Warn(message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.warnings = append(l.warnings, message)
}

// Warnings returns the messages so far, oldest first.
func (l *Log) Warnings() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.warnings)
}
