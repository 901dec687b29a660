package run

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"patina/engine/internal/testkit"
	"patina/engine/nodeset"
	"patina/engine/workload"
)

// naive is a second simulator that shares no code with the first: the rules of the manual, as plainly as they can be put.
type naive struct {
	now             float64
	owner           []*naiveJob // by node
	queue, running  []*naiveJob
	order, backfill func(*naiveJob) float64
	overrun         string
}

type naiveJob struct {
	index, size                      int
	submit, runtime, limit, estimate float64
	start, end, booked, promised     float64
	nodes                            []int32
}

func (n *naive) expectedEnd(j *naiveJob) float64 {
	if end := j.start + j.estimate; end > n.now || j.start == n.now && j.end == n.now {
		return end
	}
	return max(n.now, j.start+max(j.limit, j.estimate))
}

// freeBy lists the nodes that are free, or expected to be by a time.
func (n *naive) freeBy(time float64) (nodes []int32) {
	for node, j := range n.owner {
		if j == nil || n.expectedEnd(j) <= time {
			nodes = append(nodes, int32(node))
		}
	}
	return nodes
}

func (n *naive) free() []int32 { return n.freeBy(-1) }

func (n *naive) start(j *naiveJob, nodes []int32) {
	j.start, j.end, j.nodes = n.now, n.now+j.runtime, nodes[:j.size]
	if n.overrun == "kill" {
		j.end = n.now + min(j.runtime, j.limit)
	}
	for _, node := range j.nodes {
		n.owner[node] = j
	}
	n.queue, n.running = slices.DeleteFunc(n.queue, func(q *naiveJob) bool { return q == j }), append(n.running, j)
}

func sortedBy(jobs []*naiveJob, key func(*naiveJob) float64) []*naiveJob {
	return slices.SortedFunc(slices.Values(jobs), func(a, b *naiveJob) int {
		return cmp.Or(cmp.Compare(key(a), key(b)), a.index-b.index)
	})
}

func (n *naive) fcfs(bool) {
	for len(n.queue) > 0 && n.queue[0].size <= len(n.free()) {
		n.start(n.queue[0], n.free())
	}
}

func (n *naive) shadow(head *naiveJob) float64 {
	shadow := math.Inf(1)
	for _, j := range n.running {
		if end := n.expectedEnd(j); len(n.freeBy(end)) >= head.size {
			shadow = min(shadow, end)
		}
	}
	head.promised = min(head.promised, shadow)
	return shadow
}

func (n *naive) easy(bool) {
	if n.fcfs(false); len(n.queue) == 0 {
		return
	}
	shadow := n.shadow(n.queue[0])
	extra := len(n.freeBy(shadow)) - n.queue[0].size
	for _, j := range sortedBy(n.queue[1:], n.backfill) {
		if j.size <= len(n.free()) && n.now+j.estimate <= shadow {
			n.start(j, n.free())
		} else if j.size <= min(extra, len(n.free())) {
			n.start(j, n.free())
			extra -= j.size
		}
	}
}

func (n *naive) easyNodes(bool) {
	if n.fcfs(false); len(n.queue) == 0 {
		return
	}
	shadow := n.shadow(n.queue[0])
	reserved := n.freeBy(shadow)[:n.queue[0].size]
	isReserved := func(node int32) bool { return slices.Contains(reserved, node) }
	for _, j := range sortedBy(n.queue[1:], n.backfill) {
		for _, set := range [][]int32{n.free(), slices.DeleteFunc(n.free(), isReserved)} {
			if len(set) >= j.size && (n.now+j.estimate <= shadow || !slices.ContainsFunc(set[:j.size], isReserved)) {
				n.start(j, set)
				break
			}
		}
	}
}

// book tries every second from now on, which is enough as all times are whole.
func (n *naive) book(j *naiveJob) {
	j.booked = math.Inf(1)
	from := n.now
	for t := n.now; t < from+j.estimate; t++ {
		used := 0
		for _, other := range slices.Concat(n.running, n.queue) {
			if other.booked <= t && t < other.booked+other.estimate {
				used += other.size
			}
		}
		if used+j.size > len(n.owner) {
			from = t + 1
		}
	}
	j.booked = from
}

func (n *naive) conservative(ended bool) {
	for _, j := range n.queue {
		if ended && j.booked > n.now && !math.IsInf(j.booked, 1) {
			n.book(j)
		}
	}
	for _, j := range n.queue {
		if math.IsInf(j.booked, 1) {
			n.book(j)
		}
	}
	for _, j := range slices.Clone(n.queue) {
		if j.booked == n.now {
			n.start(j, n.free())
		}
	}
}

func (n *naive) run(w *workload.Workload, exact bool, pass func(ended bool)) (jobs []*naiveJob) {
	for i, submit := range w.Submit() {
		j := &naiveJob{index: i, size: int(w.Size()[i]), submit: submit, runtime: w.Runtime()[i], limit: w.Limit()[i]}
		if n.overrun == "extend" {
			j.limit = max(j.limit, j.runtime)
		}
		if j.estimate = j.limit; exact {
			j.estimate = math.Floor(j.runtime/2) + 1
		}
		j.start, j.booked, j.promised = math.NaN(), math.Inf(1), math.Inf(1)
		jobs = append(jobs, j)
	}
	pending := slices.DeleteFunc(slices.Clone(jobs), func(j *naiveJob) bool { return j.size > len(n.owner) })
	for len(pending)+len(n.running) > 0 {
		if n.now = math.Inf(1); len(pending) > 0 {
			n.now = pending[0].submit
		}
		for _, j := range n.running {
			n.now = min(n.now, j.end)
		}
		before := len(n.running)
		n.running = slices.DeleteFunc(n.running, func(j *naiveJob) bool { return j.end == n.now })
		for node, j := range n.owner {
			if j != nil && j.end == n.now {
				n.owner[node] = nil
			}
		}
		for ; len(pending) > 0 && pending[0].submit == n.now; pending = pending[1:] {
			n.queue = append(n.queue, pending[0])
		}
		n.queue = sortedBy(n.queue, n.order)
		pass(len(n.running) < before)
	}
	return jobs
}

func TestEachSchedulerEqualsANaiveOne(t *testing.T) {
	keys := map[string]func(*naiveJob) float64{
		"fcfs":     func(*naiveJob) float64 { return 0 },
		"shortest": func(j *naiveJob) float64 { return j.estimate },
		"largest":  func(j *naiveJob) float64 { return -float64(j.size) },
	}
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 1))
		nodes, scheduler := pick(random, 1, 4, 9, 24), pick(random, "fcfs", "easy", "easy", "easy-nodes", "conservative")
		o := Options{Workload: randomJobs(random, pick(random, 10, 40, 200), nodes), Overrun: pick(random, Overruns()...)}
		o.Scheduler.Name, o.QueueOrder.Name = scheduler, pick(random, "fcfs", "fcfs", "shortest", "largest")
		o.Watched = random.IntN(2) == 0
		if scheduler == "easy" || scheduler == "easy-nodes" {
			o.BackfillOrder.Name = pick(random, "", "", "fcfs", "shortest")
		}
		underestimate := random.IntN(4) == 0
		if scheduler == "conservative" { // its naive form knows no overruns, and is slow
			o.Workload, o.Overrun, underestimate = testkit.Must(o.Workload.Slice(0, min(25, o.Workload.Len()))), pick(random, "kill", "extend"), false
		}
		if underestimate {
			o.Estimate = halfOfRuntime()
		}
		n := &naive{
			owner: make([]*naiveJob, nodes), overrun: o.Overrun,
			order: keys[o.QueueOrder.Name], backfill: keys[cmp.Or(o.BackfillOrder.Name, o.QueueOrder.Name)],
		}
		passes := map[string]func(bool){"fcfs": n.fcfs, "easy": n.easy, "easy-nodes": n.easyNodes, "conservative": n.conservative}
		got := testkit.Must(Run(t.Context(), o)).Jobs()
		promisesHold := o.QueueOrder.Name == "fcfs" && o.Overrun != "allow" && !underestimate
		for i, want := range n.run(o.Workload, underestimate, passes[scheduler]) {
			start, nodes := floats(got, "start")[i], column(got, "nodes").Text(i)
			if cmp.Compare(start, want.start) != 0 || nodes != nodeset.Of(nil, want.nodes).String() {
				t.Fatalf("seed %d, %s: job %d starts at %v on %q, want %+v", seed, scheduler, i+1, start, nodes, *want)
			}
			if promisesHold && start > want.promised {
				t.Fatalf("seed %d, %s: job %d starts at %v, after its shadow time %v", seed, scheduler, i+1, start, want.promised)
			}
		}
	}
}
