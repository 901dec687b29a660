package sim

import "slices"

func (q *Queue) insert(w waiting) {
	var at position
	if q.count > 0 {
		at = q.find(w.job)
	}
	if len(q.chunks[at.chunk]) == chunkSize {
		at = q.split(at)
	}
	chunk := q.chunks[at.chunk]
	n := len(chunk)
	chunk = chunk[:n+1]
	if at.index < n {
		copy(chunk[at.index+1:], chunk[at.index:])
	}
	chunk[at.index] = w
	q.chunks[at.chunk] = q.chunks[at.chunk][:n+1]
	q.least[at.chunk].lowerTo(&w)
	q.count++
}

// split makes room in a full chunk, and returns what the position has become.
func (q *Queue) split(at position) position {
	c, keep := at.chunk, chunkSize/2
	if at.index == chunkSize {
		keep = chunkSize // a queue that grows at its tail keeps its chunks full
	}
	moved := append(q.newChunk(), q.chunks[c][keep:]...)
	q.chunks[c], q.least[c].job = q.chunks[c][:keep], loose
	q.chunks, q.least = slices.Insert(q.chunks, c+1, moved), slices.Insert(q.least, c+1, bounds(moved))
	if at.index >= keep {
		return position{c + 1, at.index - keep}
	}
	return at
}

func (q *Queue) newChunk() []waiting {
	last := len(q.spare) - 1
	if last < 0 {
		return make([]waiting, 0, chunkSize)
	}
	chunk := q.spare[last][:0]
	q.spare = q.spare[:last]
	return chunk
}

func (q *Queue) remove(job JobID) {
	at := q.locate(job)
	c, chunk := at.chunk, q.chunks[at.chunk]
	left := len(chunk) - 1
	if at.index < left {
		copy(chunk[at.index:], chunk[at.index+1:])
	}
	q.chunks[c] = q.chunks[c][:left]
	q.least[c].job = loose
	if q.cursor.chunk == c && q.cursor.index > at.index {
		q.cursor.index--
	}
	const sparse = chunkSize * 3 / 4
	switch q.count--; {
	case q.count == 0:
		q.least[0] = noBounds
	case c > 0 && (left == 0 || left+len(q.chunks[c-1]) <= sparse):
		q.merge(c - 1)
	case c+1 < len(q.chunks) && (left == 0 || left+len(q.chunks[c+1]) <= sparse):
		q.merge(c)
	}
}

// locate finds a waiting job. Most often it is the head, or the one that Next just returned.
func (q *Queue) locate(job JobID) position {
	if q.chunks[0][0].job == job {
		return position{}
	}
	if c, i := q.cursor.chunk, q.cursor.index-1; c < len(q.chunks) && i >= 0 && i < len(q.chunks[c]) &&
		q.chunks[c][i].job == job {
		return position{c, i}
	}
	return q.find(job)
}

// merge moves the jobs of the chunk after c into c.
func (q *Queue) merge(c int) {
	if q.cursor.chunk == c+1 {
		q.cursor.index += len(q.chunks[c])
	}
	if q.cursor.chunk > c {
		q.cursor.chunk--
	}
	q.chunks[c] = append(q.chunks[c], q.chunks[c+1]...)
	q.least[c].lowerTo(&q.least[c+1])
	q.least[c].job = loose
	q.spare = append(q.spare, q.chunks[c+1])
	q.chunks, q.least = slices.Delete(q.chunks, c+1, c+2), slices.Delete(q.least, c+1, c+2)
}

// resort restores the order after the keys have changed.
func (q *Queue) resort() {
	jobs, moved := q.sorter.sort(q.chunks, q.before)
	if !moved {
		return
	}
	for c, chunk := range q.chunks {
		jobs = jobs[copy(chunk, jobs):]
		q.least[c] = bounds(chunk)
	}
}

// A runSorter is a natural merge sort. New keys leave most of a queue in order, which then sorts in linear time.
type runSorter struct {
	from, to []waiting
	ends     []int // of the ascending runs in from
}

func (r *runSorter) sort(chunks [][]waiting, before func(a, b JobID) bool) (sorted []waiting, moved bool) {
	r.from, r.ends = r.from[:0], r.ends[:0]
	for _, chunk := range chunks {
		r.from = append(r.from, chunk...)
	}
	for i := 1; i <= len(r.from); i++ {
		if i == len(r.from) || before(r.from[i].job, r.from[i-1].job) {
			r.ends = append(r.ends, i)
		}
	}
	moved = len(r.ends) > 1
	for len(r.ends) > 1 {
		r.to = r.to[:0]
		for i := 0; i < len(r.ends); i += 2 {
			middle, end := r.ends[i], r.ends[min(i+1, len(r.ends)-1)]
			r.to = mergeRuns(r.to, r.from[len(r.to):middle], r.from[middle:end], before)
			r.ends[i/2] = end
		}
		r.from, r.to, r.ends = r.to, r.from, r.ends[:(len(r.ends)+1)/2]
	}
	return r.from, moved
}

// mergeRuns gallops: it finds how much of one run precedes the other in time logarithmic in that length.
func mergeRuns(dst, a, b []waiting, before func(a, b JobID) bool) []waiting {
	for len(a) > 0 && len(b) > 0 {
		lo, hi := 0, 1
		for hi <= len(a) && before(a[hi-1].job, b[0].job) {
			lo, hi = hi, 2*hi
		}
		for hi = min(hi-1, len(a)); lo < hi; {
			if mid := (lo + hi) / 2; before(a[mid].job, b[0].job) {
				lo = mid + 1
			} else {
				hi = mid
			}
		}
		dst = append(dst, a[:lo]...)
		a, b = b, a[lo:]
	}
	return append(append(dst, a...), b...)
}
