package effect

import (
	"math"

	"patina/engine/power"
	"patina/engine/sim"
	"patina/engine/units"
)

// calendarCycle is how far ahead a calendar has to be read: after that it repeats.
const calendarCycle = units.Year + units.Week

// A Response brings the draw within the budget. If it holds jobs back, it says so, and is asked again when there
// is more room.
type Response func(p sim.Pass) (holding bool, err error)

// Budget limits the machine's power. It is the source of the limit's changes, and sees to it that the limit is kept.
// It must come after the failures among the sources, since a repair raises the draw.
type Budget struct {
	// Respond, which may be nil, is asked when the draw is over the limit. If it does not do enough, the newest jobs
	// are evicted.
	Respond Response
	// Drain starts no job that would break a coming cut.
	Drain bool
	// Gate, if Drain is set, replaces its test of a job.
	Gate func(s *sim.State, q *sim.Quote) bool

	holding     bool    // Respond wants to hear when there is more room
	draw, limit float64 // as it left them

	steps    Steps // from time 0; a calendar's are added as they are needed
	current  int
	calendar *power.Schedule
	origin   float64
	ended    bool // no more steps will be added
}

// NewBudget returns the budget of some steps. There is no limit before the first.
func NewBudget(steps Steps) *Budget {
	b := &Budget{steps: append(Steps{{0, math.Inf(1)}}, steps...), ended: true}
	b.catchUp(0)
	return b
}

// NewCalendarBudget returns the budget of a calendar, for a run whose time 0 is origin in Unix seconds.
func NewCalendarBudget(calendar *power.Schedule, origin float64) *Budget {
	return &Budget{steps: Steps{{0, calendar.At(origin, 0)}}, calendar: calendar, origin: origin}
}

// step returns the i-th step. One that never comes is at +Inf.
func (b *Budget) step(i int) Step {
	for i >= len(b.steps) && !b.ended {
		at := b.calendar.Next(b.origin, b.steps[len(b.steps)-1].At)
		if b.ended = math.IsInf(at, 1); !b.ended {
			b.steps = append(b.steps, Step{at, b.calendar.At(b.origin, at)})
		}
	}
	if i >= len(b.steps) {
		return Step{At: math.Inf(1)}
	}
	return b.steps[i]
}

func (b *Budget) catchUp(now float64) (changed bool) {
	for ; b.step(b.current+1).At <= now; changed = true {
		b.current++
	}
	return changed
}

// sight returns how far ahead the steps are worth reading.
func (b *Budget) sight(now float64) float64 {
	if b.calendar != nil {
		return now + calendarCycle
	}
	return math.MaxFloat64
}

// History returns the limits that have held so far.
func (b *Budget) History() Steps { return b.steps[:b.current+1] }

// Coming returns the changes after now and before a time. A calendar is read a year ahead at most.
func (b *Budget) Coming(now, before float64) Steps {
	end := b.current + 1
	for b.step(end).At < min(before, b.sight(now)) {
		end++
	}
	return b.steps[b.current+1 : end]
}

// Limit returns the watts allowed now.
func (b *Budget) Limit() float64 { return b.steps[b.current].Value }

// Ever reports whether some limit, now or later, allows a draw.
func (b *Budget) Ever(watts float64) bool {
	if b.calendar != nil {
		_, most := b.calendar.Range()
		return sim.Slack(watts, most) >= 0
	}
	for _, step := range b.steps[b.current:] {
		if sim.Slack(watts, step.Value) >= 0 {
			return true
		}
	}
	return false
}

// Allows reports, when draining, whether a job would keep every limit that begins before its expected end.
func (b *Budget) Allows(s *sim.State, q *sim.Quote) bool {
	if !b.Drain {
		return true
	}
	if b.Gate != nil {
		return b.Gate(s, q)
	}
	draw, ended := s.Power()+q.Watts, 0
	for _, step := range b.Coming(s.Now(), q.End) {
		for ; sim.Slack(draw, step.Value) < 0; ended++ {
			if ended == s.RunningCount() || s.Running(ended).End > step.At {
				return false
			}
			draw -= s.WattsOf(s.Running(ended).Job)
		}
	}
	return true
}

// Opening returns when the budget would first let a job start on an idle machine, and the limit it must then keep.
func (b *Budget) Opening(s *sim.State, q *sim.Quote) (at, limit float64) {
	draw := s.IdlePower() + q.Watts
	at, limit = s.Now(), math.Inf(1)
	for i, sight := b.current, b.sight(s.Now()); at <= sight; i++ {
		next := b.step(i + 1).At
		if limit = min(limit, b.steps[i].Value); sim.Slack(draw, limit) < 0 {
			at, limit = next, math.Inf(1)
		} else if !b.Drain || next >= min(at+q.Duration, b.sight(at)) {
			return at, limit
		}
	}
	return math.Inf(1), 0
}

func (b *Budget) exceeded(s *sim.State) bool {
	return s.RunningCount() > 0 && sim.Slack(s.Power(), b.Limit()) < 0
}

func (b *Budget) hasRoom(s *sim.State) bool {
	return b.holding && (s.Power() < b.draw || b.Limit() > b.limit)
}

// Next returns the time of the next change, or now if the draw calls for a response.
func (b *Budget) Next(s *sim.State) float64 {
	if b.exceeded(s) || b.hasRoom(s) {
		return s.Now()
	}
	return b.step(b.current + 1).At
}

// Fire moves on to the present limit, and brings the draw within it.
func (b *Budget) Fire(c sim.Control) (err error) {
	if b.catchUp(c.Now()) {
		c.Disturb()
	}
	if b.Respond != nil && (b.exceeded(c.State) || b.hasRoom(c.State)) {
		b.holding, err = b.Respond(c.Pass)
	}
	for err == nil && b.exceeded(c.State) {
		err = evictNewest(c.Pass)
	}
	b.draw, b.limit = c.Power(), b.Limit()
	return err
}

// evictNewest evicts the job that started last, and of several the one that was submitted last.
func evictNewest(p sim.Pass) error {
	newest, latest := sim.NoJob, math.Inf(-1)
	for k := range p.RunningCount() {
		job := p.Running(k).Job
		if start := p.RunningJob(job).Start; start > latest || start == latest && job > newest {
			newest, latest = job, start
		}
	}
	return p.Evict(newest)
}

// MayUnblock reports whether the budget will rise or, when draining, whether a cut will pass.
func (b *Budget) MayUnblock(s *sim.State) bool {
	for i, sight := b.current+1, b.sight(s.QuietSince()); b.step(i).At <= sight; i++ {
		if b.steps[i].Value > b.Limit() || b.Drain && b.steps[i].Value > b.steps[i-1].Value {
			return true
		}
	}
	return false
}
