package console

import (
	"context"
	"sync"

	"patina/engine/report"
)

// mostRemembered bounds the memory of a run that warns without end. Later warnings are all shown.
const mostRemembered = 10_000

// WarnOnce returns a context under which the console shows each warning once, whatever it showed before.
// A script, or one entry at the prompt, runs under it. Other reporters are left as they are.
func WarnOnce(ctx context.Context) context.Context {
	switch r := report.From(ctx).(type) {
	case *Console:
		return report.With(ctx, &once{Console: r, shown: map[string]bool{}})
	case *once:
		return WarnOnce(report.With(ctx, r.Console))
	}
	return ctx
}

type once struct {
	*Console
	guard sync.Mutex
	shown map[string]bool
}

func (o *once) Warn(message string) {
	o.guard.Lock()
	defer o.guard.Unlock()
	if o.shown[message] {
		return
	}
	if len(o.shown) < mostRemembered {
		o.shown[message] = true
	}
	o.Console.Warn(message)
}
