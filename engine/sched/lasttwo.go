package sched

import "patina/engine/sim"

// LastTwo predicts a job's run time as the mean of its user's last two, but no more than its limit (Tsafrir, Etsion
// and Feitelson, 2007). Until two have ended it gives the limit. It must be among the run's observers.
type LastTwo struct {
	userOf []int32 // by row of the workload
	users  []recentRuns
}

type recentRuns struct {
	last, before float64
	count        int
}

// NewLastTwo returns the predictor for jobs whose users are numbered from 0.
func NewLastTwo(userOf []int32, users int) *LastTwo {
	return &LastTwo{userOf, make([]recentRuns, users)}
}

// Observe notes the run time of a job that has ended.
func (l *LastTwo) Observe(s *sim.State, e *sim.Event) {
	if e.Kind != sim.OnFinish {
		return
	}
	ran := s.Runtime(e.Job)
	if s.JobState(e.Job) == sim.Killed {
		ran = s.Limit(e.Job)
	}
	u := &l.users[l.userOf[s.Row(e.Job)]]
	*u = recentRuns{ran, u.last, u.count + 1}
}

// Estimate predicts a job's run time.
func (l *LastTwo) Estimate(s *sim.State, job sim.JobID) float64 {
	if u := l.users[l.userOf[s.Row(job)]]; u.count >= 2 {
		return min((u.last+u.before)/2, s.Limit(job))
	}
	return s.Limit(job)
}
