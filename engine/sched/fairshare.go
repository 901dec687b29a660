package sched

import (
	"math"
	"slices"

	"patina/engine/sim"
)

// FairShare puts first the jobs of the user who has had the least node time. A job's node time is charged when it
// ends, and halves in each half-life from then on. It must be among the run's observers.
//
// All usage decays alike, so decay never changes the order. Usage is therefore kept as of time 0, as a logarithm so
// that it cannot overflow, and the queue is sorted again only when one waiting user passes another.
type FairShare struct {
	userOf   []int32 // by row of the workload
	halfLife float64
	users    []share
	active   []int32 // users who may have jobs waiting
	charged  []int32 // users whose key is out of date
}

type share struct {
	usage, key float64 // log2 of the node time; and its value as of the last Refresh
	waiting    int
}

// NewFairShare returns the order for jobs whose users are numbered from 0.
func NewFairShare(userOf []int32, users int, halfLife float64) *FairShare {
	none := share{usage: math.Inf(-1), key: math.Inf(-1)}
	return &FairShare{userOf: userOf, halfLife: halfLife, users: slices.Repeat([]share{none}, users)}
}

func (f *FairShare) user(job sim.JobID) int32 {
	if int(job) < len(f.userOf) {
		return f.userOf[job]
	}
	return f.userOf[int(job)%len(f.userOf)]
}

// Enter notes that a job's user is waiting.
func (f *FairShare) Enter(_ *sim.State, job sim.JobID) {
	user := f.user(job)
	if f.users[user].waiting++; f.users[user].waiting == 1 {
		f.active = append(f.active, user)
	}
}

// Observe charges users for their jobs.
func (f *FairShare) Observe(s *sim.State, e *sim.Event) {
	if e.Kind != sim.OnStart && e.Kind != sim.OnFinish {
		return
	}
	user := f.user(e.Job)
	u := &f.users[user]
	if e.Kind == sim.OnStart {
		if u.waiting--; u.waiting == 0 {
			at := slices.Index(f.active, user)
			f.active = slices.Delete(f.active, at, at+1)
		}
	} else if used := float64(s.Size(e.Job)) * (s.Now() - e.Start); used > 0 {
		charge := math.Log2(used) + s.Now()/f.halfLife
		u.usage = max(u.usage, charge) + math.Log1p(math.Exp2(-math.Abs(u.usage-charge)))/math.Ln2
		f.charged = append(f.charged, user)
	}
}

// Refresh brings the keys up to date.
func (f *FairShare) Refresh(*sim.State) bool {
	changed := false
	for _, user := range f.charged {
		u := &f.users[user]
		changed = changed || u.waiting > 0 && slices.ContainsFunc(f.active, func(other int32) bool {
			return other != user && u.key <= f.users[other].key && f.users[other].key <= u.usage
		})
		u.key = u.usage
	}
	f.charged = f.charged[:0]
	return changed
}

// Compare ranks two jobs by their users' usage.
func (f *FairShare) Compare(a, b sim.JobID) int {
	switch x, y := f.users[f.user(a)].key, f.users[f.user(b)].key; {
	case x < y:
		return -1
	case x > y:
		return 1
	}
	return 0
}
