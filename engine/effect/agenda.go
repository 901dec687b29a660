package effect

import (
	"container/heap"
	"math"
)

// A happening is a node's failure or repair.
type happening struct {
	time, repair float64
	id           int32
	drawn        bool // by the law, and not from a log
}

// An agenda is a heap of happenings.
type agenda []happening

// next returns the time of the first happening, or +Inf.
func (a agenda) next() float64 {
	if len(a) == 0 {
		return math.Inf(1)
	}
	return a[0].time
}

func (a *agenda) take() happening {
	first := (*a)[0]
	heap.Pop(a)
	return first
}

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }

func (a agenda) Less(i, j int) bool {
	return a[i].time < a[j].time || a[i].time == a[j].time && a[i].id < a[j].id
}

func (a *agenda) Push(h any) { *a = append(*a, h.(happening)) }

// Pop gives nothing back, which would allocate: take reads the top beforehand.
func (a *agenda) Pop() any {
	*a = (*a)[:len(*a)-1]
	return nil
}
