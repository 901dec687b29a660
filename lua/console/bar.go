package console

import (
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mattn/go-runewidth"

	"patina/engine/units"
)

const barCells = 24

// bar is the progress of one piece of work.
type bar struct {
	console *Console
	label   string
	total   int64 // 0 if unknown
	began   time.Time
	steps   atomic.Int64
}

func (b *bar) Add(steps int) { b.steps.Add(int64(steps)) }

func (b *bar) Done() { b.console.finish(b) }

// line draws the bar in at most width columns, shortening the label first.
func (b *bar) line(elapsed time.Duration, width int) string {
	status := b.status(elapsed)
	label := strings.Join(strings.Fields(inert(b.label)), " ")
	label = runewidth.Truncate(label, max(width-runewidth.StringWidth(status)-1, 1), "…")
	return runewidth.Truncate(label+" "+status, width, "")
}

func (b *bar) status(elapsed time.Duration) string {
	steps := max(b.steps.Load(), 0)
	if b.total <= 0 {
		return fmt.Sprintf("%s done in %s", units.Count(steps), wholeSeconds(elapsed.Seconds()))
	}
	share := min(float64(steps)/float64(b.total), 1)
	filled := int(share * barCells)
	status := fmt.Sprintf("%s%s %3d%%", strings.Repeat("█", filled), strings.Repeat("░", barCells-filled), int(100*share))
	if steps > 0 {
		status += ", " + wholeSeconds(elapsed.Seconds()*(1-share)/share) + " left"
	}
	return status
}

func wholeSeconds(seconds float64) string { return units.Format(max(math.Round(seconds), 1), "s") }
