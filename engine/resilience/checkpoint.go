package resilience

import "math"

// An Order is the order of Daly's estimate of the best checkpoint interval.
type Order int

// The orders. The first is the one in Simon and Dorband's paper.
const (
	FirstOrder  Order = 1
	SecondOrder Order = 2
)

// CheckpointInterval returns the work to do between checkpoints that take cost seconds each. It follows Daly,
// "A higher order estimate of the optimum checkpoint interval for restart dumps" (2006).
func CheckpointInterval(cost, mttf float64, order Order) float64 {
	switch young := math.Sqrt(2 * cost * mttf); {
	case order == SecondOrder && cost < 2*mttf:
		return young*(1+math.Sqrt(cost/(2*mttf))/3+cost/(18*mttf)) - cost
	case order != SecondOrder && cost < mttf/2:
		return young - cost
	}
	return mttf
}

// A Job is a computation under exponential failures.
type Job struct {
	Solve   float64 // its run time if nothing fails and nothing is saved
	Cost    float64 // of a checkpoint
	Restart float64 // paid after each failure
	MTTF    float64
}

// A Walltime is the expected length of a job and its parts. A job that is hopeless in floating point has infinite ones.
type Walltime struct {
	Total   float64
	Solve   float64
	Dump    float64 // checkpoints that were completed
	Rework  float64 // work and checkpoints lost to failures
	Restart float64 // restarts, the interrupted ones too
}

// Walltime returns what the job takes when checkpoints part its work into intervals; none follows the last.
// An infinite interval means no checkpoints.
func (j Job) Walltime(interval float64) Walltime {
	const rounding = 1e-12 // 0.3 s in steps of 0.1 s takes two checkpoints
	wasted := func(stretch float64) float64 { return max(j.MTTF*math.Expm1(stretch/j.MTTF)-stretch, 0) }
	w := Walltime{Solve: j.Solve}
	switch checkpoints := math.Ceil(j.Solve/interval*(1-rounding)) - 1; {
	case !(checkpoints > 0):
		w.Rework = wasted(j.Solve)
	case j.Cost > 0 || interval > 0: // else checkpoints are free and continual, and nothing is ever lost
		w.Dump = checkpoints * j.Cost
		w.Rework = checkpoints*wasted(interval+j.Cost) + wasted(j.Solve-checkpoints*interval)
	}
	w.Total = w.Solve + w.Dump + w.Rework
	if j.Restart > 0 && w.Total > 0 {
		w.Restart = w.Total * math.Expm1(j.Restart/j.MTTF)
		w.Total += w.Restart
	}
	return w
}

// An Outlook is the result of the paper's algorithm 1.
type Outlook struct {
	Interval, Walltime float64
	Index              float64 // the MTTF over the walltime
	Survival           float64 // the chance of no failure in that time
}

// Outlook returns how the job fares at Daly's interval.
func (j Job) Outlook(order Order) Outlook {
	interval := CheckpointInterval(j.Cost, j.MTTF, order)
	total := j.Walltime(interval).Total
	return Outlook{interval, total, Index(j.MTTF, total), math.Exp(-total / j.MTTF)}
}
