package sim

import (
	"errors"
	"math"

	"patina/engine/nodeset"
)

// A Cap is a power cap in watts: one for the node in CPU alone, or one each for CPU and GPU. Zero is none.
type Cap struct{ CPU, GPU float64 }

// A Part is a job's nodes within one group, which all behave alike.
type Part struct {
	Group, Nodes int32
	Cap          Cap
	Pace         float64 // the speed that the cap leaves, as a share of that without one
	Watts        float64 // the draw of one node
}

// Checkpoints is how an attempt protects its work. The zero value takes none.
type Checkpoints struct {
	Interval      float64 // work between two, in seconds at the nominal frequency
	Cost, Restart float64 // seconds
}

// A Wish is what a scheduler insists on in a quote. What it leaves at zero is for the policies to choose.
type Wish struct {
	Frequency float64
	Cap       Cap
	Caps      []Cap // one for each part, in place of Cap
	Copies    int32
	Placed    bool // take the first candidates, without asking the placement
}

// A Quote says how a job would run on certain nodes if it started now. Its buffers are reused when it is quoted again.
type Quote struct {
	Job          JobID
	Copies, Need int32
	Retune       bool        // the job is running already
	Nodes        nodeset.Set // empty in an anonymous run
	Parts        []Part
	Frequency    float64
	Speed        float64 // relative to the nominal frequency without a cap
	Watts        float64 // added to the machine's draw, PUE included
	Checkpoints  Checkpoints
	Duration     float64 // how long it would be expected to take
	End          float64 // now plus the duration
}

// Quote quotes a waiting job on the free nodes. It reports false if there are too few, or the placement refuses them.
func (s *State) Quote(job JobID, q *Quote) bool {
	need := s.Need(job)
	if need > s.view.freeCount {
		return false
	}
	if s.detailed {
		return s.QuoteOn(job, s.Free(), nil, q)
	}
	q.Job, q.Copies, q.Need, q.Speed, q.Frequency = job, 1, need, 1, s.cfg.Frequency
	q.Duration = s.jobs.estimate[job]
	q.End = s.now + q.Duration
	return true
}

// QuoteOn quotes a job on some of the candidates, which need not be free. The wish may be nil.
func (s *State) QuoteOn(job JobID, candidates nodeset.Set, wish *Wish, q *Quote) bool {
	q.Job, q.Copies, q.Retune, q.Frequency, q.Checkpoints = job, s.Copies(job), false, 0, Checkpoints{}
	if wish != nil && wish.Copies > 0 {
		q.Copies = wish.Copies
	}
	if int64(q.Copies)*int64(s.jobs.Size[job]) > int64(s.whole.aliveCount) {
		return false
	}
	q.Need = s.jobs.Size[job] * q.Copies
	if s.cfg.Anonymous {
		q.Parts = append(q.Parts[:0], Part{Nodes: q.Need, Pace: 1})
	} else {
		var ok bool
		if wish != nil && wish.Placed {
			q.Nodes, ok = s.first(q.Nodes, candidates, q.Need)
		} else {
			q.Nodes, ok = s.Place(q.Nodes, job, q.Need, candidates)
		}
		if !ok {
			return false
		}
		q.Parts = s.cfg.Layout.Parts(q.Parts, q.Nodes)
	}
	s.tune(q, wish)
	var c course
	c.begin(s.now, q)
	q.Duration = c.timeFor(s.jobs.estimate[job])
	q.End = s.now + q.Duration
	return s.err == nil
}

// Place returns the n candidates that a job would get, written over dst, or false if it would get none.
func (s *State) Place(dst nodeset.Set, job JobID, n int32, candidates nodeset.Set) (nodeset.Set, bool) {
	if s.cfg.Place == nil {
		return s.first(dst, candidates, n)
	}
	if candidates.Len() < n || !s.enterPolicy() {
		return dst, false
	}
	dst, ok := s.cfg.Place(s, job, n, candidates, dst)
	s.quoting = false
	return dst, ok && s.err == nil
}

func (s *State) first(dst, candidates nodeset.Set, n int32) (nodeset.Set, bool) {
	dst = s.First(dst, candidates, n)
	return dst, dst.Len() == n
}

// enterPolicy guards against a policy that asks for the very quote it is helping to make.
func (s *State) enterPolicy() bool {
	if s.quoting {
		s.Abort(errors.New("a policy that helps to make a quote may not ask for a quote itself"))
	}
	s.quoting = s.err == nil
	return s.quoting
}

func (s *State) tune(q *Quote, wish *Wish) {
	q.Speed = 1
	if wish != nil {
		wish.apply(q)
	}
	if len(s.cfg.Tuners) > 0 && s.enterPolicy() {
		for i := 0; i < len(s.cfg.Tuners) && s.err == nil; i++ {
			s.cfg.Tuners[i].Tune(s, q)
		}
		s.quoting = false
	}
	if q.Frequency == 0 {
		q.Frequency = s.cfg.Frequency
	}
	q.Watts = s.addedWatts(q.Parts)
}

func (w *Wish) apply(q *Quote) {
	if w.Frequency > 0 {
		q.Frequency = w.Frequency
	}
	for i := range q.Parts {
		if len(w.Caps) == len(q.Parts) {
			q.Parts[i].Cap = w.Caps[i]
		} else if w.Cap != (Cap{}) {
			q.Parts[i].Cap = w.Cap
		}
	}
}

func (s *State) addedWatts(parts []Part) float64 {
	if s.cfg.IdleWatts == nil {
		return 0
	}
	var watts float64
	for i := range parts {
		watts += float64(parts[i].Nodes) * (parts[i].Watts - s.cfg.IdleWatts[parts[i].Group])
	}
	return watts * s.cfg.PUE
}

// Affords reports whether the power budget lets a job start now as quoted.
func (s *State) Affords(q *Quote) bool {
	b := s.cfg.Budget
	if b == nil {
		return true
	}
	if Slack(s.Power()+q.Watts, b.Limit()) < 0 || !s.enterPolicy() {
		return false
	}
	allowed := b.Allows(s, q)
	s.quoting = false
	return allowed
}

// Opening returns the first time from now at which the budget would let the quoted job start on an otherwise idle
// machine, or +Inf, and the limit that it would have to keep.
func (s *State) Opening(q *Quote) (at, limit float64) {
	if s.cfg.Budget == nil {
		return s.now, math.Inf(1)
	}
	return s.cfg.Budget.Opening(s, q)
}
