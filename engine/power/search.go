package power

import (
	"cmp"
	"math"
	"slices"
)

// The search tries about searchWork / jobs pairs of a state and an option: the more jobs, the less the climb has missed.
const (
	searchWork   = 24 << 20
	fewestStates = 8 // for each job; with fewer it is not worth starting
	mostStates   = 1 << 14
)

// An offer is an option of one job, or a state: an option for each of the first few jobs.
//
// Its loss is how far it falls short of the best value less the price of its watts. The value of a whole allocation is
// a constant, less its losses, less the price of the unused watts. So what loses more than the allocation in hand can
// be no part of a better one.
type offer struct {
	watts, value, loss float64
	option, parent     int32
}

// A contender is a job with several options that may still matter.
type contender struct {
	job    *bidder
	offers []offer // by rising watts
}

// search improves on the picks by dynamic programming over the contenders.
func (a *allocation) search(price float64) {
	contenders, gap := a.contenders(price)
	if len(contenders) < 2 {
		return // spendRest has dealt with a lone one
	}
	room, inHand, offers, leastToCome := a.budget-a.drawn(), 0.0, 0, 0.0
	for _, c := range contenders {
		room, inHand = room+c.job.wattsAt(c.job.pick), inHand+c.job.valueAt(c.job.pick)
		offers, leastToCome = offers+len(c.offers), leastToCome+c.offers[0].watts
	}
	width := min(searchWork/len(contenders)/offers, mostStates)

	// The two with the most options go last, where no states need to be kept.
	slices.SortStableFunc(contenders, func(x, y contender) int { return len(x.offers) - len(y.offers) })
	first, pair := contenders[:len(contenders)-2], contenders[len(contenders)-2:]
	stages := [][]offer{{{}}}
	for i, c := range first {
		leastToCome -= c.offers[0].watts
		states := extend(stages[i], c.offers, room-leastToCome, gap, width)
		if len(states) == 0 {
			return
		}
		stages = append(stages, states)
	}
	state, x, y, value := bestEnding(stages[len(first)], pair[0].offers, pair[1].offers, room)
	if value <= inHand {
		return
	}
	pair[0].job.pick, pair[1].job.pick = int(x.option), int(y.option)
	for i, c := range slices.Backward(first) {
		c.job.pick, state = int(state.option), stages[i][state.parent]
	}
}

// contenders returns none if they are too many to search. It also returns the gap: the most by which any allocation
// could beat the picks.
func (a *allocation) contenders(price float64) (list []contender, gap float64) {
	surplus := func(b *bidder, option int) float64 { return b.valueAt(option) - price*b.wattsAt(option) }
	best := make([]float64, len(a.jobs))
	gap = price * (a.budget - a.drawn())
	for i := range a.jobs {
		b := &a.jobs[i]
		steps, _ := slices.BinarySearchFunc(b.slopes, price, func(slope, price float64) int { return cmp.Compare(price, b.urge*slope) })
		best[i] = surplus(b, b.rungs[steps])
		gap += max(best[i]-surplus(b, b.pick), 0)
	}
	offers := 0
	for i := range a.jobs {
		c := contender{job: &a.jobs[i]}
		for option := range c.job.watts {
			if loss := best[i] - surplus(c.job, option); loss <= gap || option == c.job.pick {
				c.offers = append(c.offers, offer{c.job.wattsAt(option), c.job.valueAt(option), loss, int32(option), 0})
			}
		}
		if len(c.offers) > 1 {
			list, offers = append(list, c), offers+len(c.offers)
		}
		if len(list)*offers > searchWork/fewestStates {
			return nil, gap
		}
	}
	return list, gap
}

// extend adds each offer to each state, and returns those that fit, lose at most gap and are beaten by no other, by
// rising watts. If they could be more than width, it keeps the least loss in each of width bands of watts.
func extend(states, offers []offer, room, gap float64, width int) []offer {
	low := states[0].watts + offers[0].watts
	span := min(states[len(states)-1].watts+offers[len(offers)-1].watts, room) - low
	banded := len(states) > 1 && len(states)*len(offers) > width && span > 0
	var next []offer
	if banded {
		next = slices.Repeat([]offer{{loss: math.Inf(1), value: math.Inf(-1)}}, width+1)
	}
	for parent, s := range states {
		for _, o := range offers {
			sum := offer{s.watts + o.watts, s.value + o.value, s.loss + o.loss, o.option, int32(parent)}
			switch {
			case sum.watts > room || sum.loss > gap:
			case !banded:
				next = append(next, sum)
			default:
				if held := &next[min(int((sum.watts-low)/span*float64(width)), width)]; sum.loss < held.loss {
					*held = sum
				}
			}
		}
	}
	if !banded {
		slices.SortFunc(next, func(x, y offer) int { return cmp.Or(cmp.Compare(x.watts, y.watts), cmp.Compare(y.value, x.value)) })
	}
	unbeaten, most := next[:0], math.Inf(-1)
	for _, s := range next {
		if s.value > most {
			unbeaten, most = append(unbeaten, s), s.value
		}
	}
	return unbeaten
}

// bestEnding returns the state and the offers of the last two jobs that are worth most together within room.
func bestEnding(states, xs, ys []offer, room float64) (state, x, y offer, value float64) {
	value = math.Inf(-1)
	for _, s := range states {
		j := len(ys) - 1
		for i := range xs {
			for j >= 0 && s.watts+xs[i].watts+ys[j].watts > room {
				j--
			}
			if j < 0 {
				break
			}
			if sum := s.value + xs[i].value + ys[j].value; sum > value {
				state, x, y, value = s, xs[i], ys[j], sum
			}
		}
	}
	return state, x, y, value
}
