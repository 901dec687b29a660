package console

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mattn/go-runewidth"
)

func TestOnlyWarningsReachAPipe(t *testing.T) {
	var out strings.Builder
	c := New(&out)
	c.Start("reading", 10).Add(5)
	c.tick()
	c.Warn("job \x1b]0;title\a\r\u009b was\tskipped")
	if want := "warning: job \\x1b]0;title\\x07\\x0d\\x9b was\tskipped\n"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}

func TestTheOldestWorkIsDrawnOnceItTakesAWhile(t *testing.T) {
	var out strings.Builder
	synctest.Test(t, func(t *testing.T) {
		c := &Console{out: &out, width: func() int { return 80 }}
		shownAfter := func(wait time.Duration) string {
			time.Sleep(wait)
			synctest.Wait()
			c.mu.Lock()
			defer c.mu.Unlock()
			return out.String()[max(strings.LastIndex(out.String(), eraseLine), 0):]
		}
		outer := c.Start("sweep", 4)
		defer c.Start("point", 0).Done()
		outer.Add(1)
		if shown := shownAfter(patience / 2); shown != "" {
			t.Errorf("short work shows %q", shown)
		}
		if shown := shownAfter(10 * time.Second); !strings.Contains(shown, "sweep ██████░") || !strings.HasSuffix(shown, "25%, 31 s left") {
			t.Errorf("long work shows %q", shown)
		}
		c.Warn("late")
		if shown := shownAfter(0); shown != eraseLine+"warning: late\n" {
			t.Errorf("a warning shows as %q", shown)
		}
		outer.Done()
		if shown := shownAfter(time.Second); !strings.Contains(shown, "point 0 done in 11 s") {
			t.Errorf("the next work shows %q", shown)
		}
	})
	if !strings.HasSuffix(out.String(), eraseLine) {
		t.Error("the bar stays on the screen")
	}
}

func TestABarFitsItsLine(t *testing.T) {
	b := &bar{label: strings.Repeat("日本\n語", 30), total: 3}
	b.Add(7)
	for width := range 100 {
		if line := b.line(time.Minute, width); runewidth.StringWidth(line) > width || strings.Contains(line, "\n") {
			t.Errorf("%q does not fit %d columns", line, width)
		}
	}
}
