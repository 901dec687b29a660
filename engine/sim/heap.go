package sim

// An ending is the real end of an attempt.
type ending struct {
	time  float64
	job   JobID
	stamp int32
}

func (e ending) before(other ending) bool {
	return e.time < other.time || e.time == other.time && e.job < other.job
}

// endHeap is a binary min-heap. It is written out because container/heap would allocate for every job.
type endHeap []ending

func (h *endHeap) push(e ending) {
	*h = append(*h, e)
	items := *h
	i := len(items) - 1
	for i > 0 && e.before(items[(i-1)/2]) {
		items[i] = items[(i-1)/2]
		i = (i - 1) / 2
	}
	items[i] = e
}

func (h *endHeap) pop() ending {
	items := *h
	n := len(items) - 1
	top, last := items[0], items[n]
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && items[child+1].before(items[child]) {
			child++
		}
		if !items[child].before(last) {
			break
		}
		items[i], i = items[child], child
	}
	items[i] = last
	*h = (*h)[:n]
	return top
}
