package sim

import (
	"math"
	"math/bits"
)

// precedes returns 1 if one job's time is before another's, or is the same and the job was submitted first; else 0.
//
// Searches among times spend most of their cycles on mispredicted branches, so this has none. Floats that are not
// negative order as their bits do, which lets one subtraction with borrow compare both pairs.
func precedes(time float64, job JobID, otherTime float64, other JobID) int {
	_, borrow := bits.Sub64(uint64(job), uint64(other), 0)
	_, borrow = bits.Sub64(math.Float64bits(time), math.Float64bits(otherTime), borrow)
	return int(borrow)
}

// An ending is the real end of an attempt.
type ending struct {
	time  float64
	job   JobID
	stamp int32
}

func (e *ending) precedes(other *ending) int { return precedes(e.time, e.job, other.time, other.job) }

// endHeap is a binary min-heap. It is written out because container/heap would allocate for every job.
type endHeap []ending

func (h *endHeap) push(e ending) {
	*h = append(*h, e)
	h.raise(len(*h)-1, e)
}

// raise puts e in the hole at i, or above it.
func (h endHeap) raise(i int, e ending) {
	for i > 0 {
		parent := (i - 1) >> 1
		if e.precedes(&h[parent]) == 0 {
			break
		}
		h[i], i = h[parent], parent
	}
	h[i] = e
}

// pop moves the hole at the top all the way down before it fills it, which takes half the comparisons.
func (h *endHeap) pop() ending {
	items := *h
	n := len(items) - 1
	top, hole := items[0], 0
	for child := 1; child < n; child = 2*hole + 1 {
		child += items[child+1].precedes(&items[child])
		items[hole], hole = items[child], child
	}
	items.raise(hole, items[n])
	*h = (*h)[:n]
	return top
}
