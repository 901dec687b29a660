package sim

import (
	"math"

	"patina/engine/sim"
)

// history remembers the jobs that have completed or been killed, which the simulator itself has no use for.
type history struct {
	endings []ending    // by job
	unfiled []sim.JobID // ended since the last question about a user
	byUser  map[any][]sim.JobID
}

type ending struct{ start, finish float64 }

func notEnded() ending { return ending{math.NaN(), math.NaN()} }

func (h *history) observe(s *sim.State, e *sim.Event) {
	if e.Kind != sim.OnFinish {
		return
	}
	for int(e.Job) >= len(h.endings) {
		h.endings = append(h.endings, notEnded())
	}
	h.endings[e.Job], h.unfiled = ending{e.Start, s.Now()}, append(h.unfiled, e.Job)
}

func (h *history) ending(id sim.JobID) ending {
	if int(id) < len(h.endings) {
		return h.endings[id]
	}
	return notEnded()
}

// of returns a user's jobs in the order they ended.
func (h *history) of(s *session, user any) []sim.JobID {
	if h.byUser == nil {
		h.byUser = map[any][]sim.JobID{}
	}
	for _, id := range h.unfiled {
		owner, _ := (&job{session: s, id: id}).cell("user")
		h.byUser[owner] = append(h.byUser[owner], id)
	}
	h.unfiled = h.unfiled[:0]
	return h.byUser[user]
}
