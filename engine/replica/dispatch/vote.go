package dispatch

import (
	"bytes"
	"slices"
	"time"

	"patina/engine/replica/protocol"
)

const (
	quorum       = 2 // workers that must agree
	mostVotes    = 5 // differing results, after which a task is given up
	mostOutvoted = 3 // lost votes, after which a worker gets no more tasks
	// absenceFactor times the allowed silence is how long a disputed task waits for a lost worker to return and vote.
	absenceFactor = 6
)

// A vote is one worker's answer. In resilient mode it stays in memory until its task is decided.
type vote struct {
	worker        *worker
	result        protocol.Result
	start, finish time.Time
}

func (v vote) outcome() protocol.Outcome {
	if v.result.Failed {
		return protocol.Failed
	}
	return protocol.Done
}

func (t *task) takeVotes() []vote {
	votes := t.votes
	for _, v := range votes {
		t.job.voteBytes -= len(v.result.Value)
	}
	t.votes = nil
	return votes
}

// count takes a vote, and decides the task if an earlier one agrees with it.
func (d *Dispatcher) count(t *task, latest vote) {
	earlier := t.votes
	t.votes = append(t.votes, latest)
	t.job.voteBytes += len(latest.result.Value)
	for i, v := range earlier {
		if same, err := d.agree(t.job, v.result, latest.result); err != nil {
			d.stop(t.job, err.Error())
			return
		} else if same {
			d.decide(t, i)
			return
		}
	}
	if t.requeue(); len(t.votes) >= mostVotes {
		d.giveUpVote(t)
	}
}

// agree compares two results. Any two errors agree, since their texts may hold addresses or the names of hosts.
func (d *Dispatcher) agree(j *job, a, b protocol.Result) (bool, error) {
	if a.Failed || b.Failed {
		return a.Failed == b.Failed, nil
	}
	if equal := bytes.Equal(a.Value, b.Value); len(j.spec.SameRule) == 0 && (equal || d.config.Rules == nil) {
		return equal, nil
	}
	rules, err := d.rulesOf(j)
	if err != nil {
		return false, err
	}
	return rules.Same(a.Value, b.Value)
}

// decide settles a task on the vote that the last one confirmed.
func (d *Dispatcher) decide(t *task, winner int) {
	votes := t.takeVotes()
	for i, v := range votes {
		switch i {
		case winner:
			d.log(t, v, v.outcome())
		case len(votes) - 1:
			d.log(t, v, protocol.Agreed)
		default:
			d.log(t, v, protocol.Outvoted)
			d.outvote(v.worker)
		}
	}
	d.settle(t, votes[winner].result)
}

func (d *Dispatcher) outvote(w *worker) {
	w.Outvoted++
	d.store.SaveWorker(w.Record)
	if w.Outvoted == mostOutvoted {
		d.roster++
		for len(w.held) > 0 {
			t := w.held[0].task
			d.abort(w.held[0], protocol.Cancelled)
			t.requeue()
		}
	}
}

// deadlocked reports whether a task's votes differ and no further one can be had.
func (d *Dispatcher) deadlocked(t *task) bool {
	if len(t.votes) < quorum || len(t.copies) > 0 || d.Settling() {
		return false
	}
	return !slices.ContainsFunc(d.workers, func(w *worker) bool {
		mayReturn := w.lost && w.silent < absenceFactor*d.silentTicks()
		return (w.Alive || mayReturn) && w.trusted() && w.CanRun(t.job.spec) && !t.involves(w)
	})
}

func (d *Dispatcher) giveUpVote(t *task) {
	d.settle(t, protocol.Failure("given up: %d workers gave results that never agree; "+
		"if they may differ by rounding or by chance, say with the option same when two count as equal", len(t.votes)))
}
