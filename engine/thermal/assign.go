package thermal

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sort"

	"patina/engine/units"
)

// Assign gives each app a node of its own so as to minimise the highest temperature: a bottleneck assignment.
// temps[app][node] is the temperature that the app would reach there; the results are each app's node and
// the hottest temperature.
//
// The hottest temperature is exactly the least possible. Many assignments share it, so the others are then lowered
// by moves and swaps, which is good but not always best.
func Assign(ctx context.Context, temps [][]float64) (nodes []int, hottest float64, err error) {
	if err := checkTemps(temps); err != nil {
		return nil, 0, err
	}
	limits := slices.Concat(temps...)
	slices.Sort(limits)
	limits = slices.Compact(limits)

	m := newMatching(len(temps), len(temps[0]))
	least := sort.Search(len(limits)-1, func(i int) bool { return m.complete(ctx, temps, limits[i]) })
	if !m.complete(ctx, temps, limits[least]) || ctx.Err() != nil {
		return nil, 0, ctx.Err()
	}
	const mostRounds = 30
	for round := 0; round < mostRounds && ctx.Err() == nil && m.improve(temps); {
		round++
	}
	return m.nodeOf, limits[least], ctx.Err()
}

func checkTemps(temps [][]float64) error {
	if len(temps) == 0 {
		return errors.New("there are no apps to place")
	}
	for app, row := range temps {
		if len(row) != len(temps[0]) {
			return fmt.Errorf("app %d has temperatures for %s, but app 1 for %d", app+1, units.Plural(len(row), "node"), len(temps[0]))
		}
		if node := slices.IndexFunc(row, func(v float64) bool { return !finite(v) }); node >= 0 {
			return fmt.Errorf("the temperature of app %d on node %d is %g, and must be finite", app+1, node+1, row[node])
		}
	}
	return checkRoom(len(temps), len(temps[0]))
}

func checkRoom(apps, nodes int) error {
	if apps > nodes {
		return fmt.Errorf("cannot place %s on %s: each needs a node of its own", units.Plural(apps, "app"), units.Plural(nodes, "node"))
	}
	return nil
}

const nobody = -1

// A matching pairs apps with nodes by augmenting paths. Sets of nodes are bit words, so a search for a path costs
// apps × nodes / 64 at worst.
type matching struct {
	nodeOf, appOf []int
	allowed       [][]uint64 // the nodes that each app may have
	free, unseen  []uint64
}

func newMatching(apps, nodes int) *matching {
	words := (nodes + 63) / 64
	m := &matching{nodeOf: make([]int, apps), appOf: make([]int, nodes), free: make([]uint64, words), unseen: make([]uint64, words)}
	for range apps {
		m.allowed = append(m.allowed, make([]uint64, words))
	}
	return m
}

func fill[T any](values []T, v T) {
	for i := range values {
		values[i] = v
	}
}

// complete tries to give every app a node on which it is no hotter than limit.
func (m *matching) complete(ctx context.Context, temps [][]float64, limit float64) bool {
	for app, row := range temps {
		allowed := m.allowed[app]
		clear(allowed)
		for node, temp := range row {
			var bit uint64
			if temp <= limit {
				bit = 1
			}
			allowed[node>>6] |= bit << (node & 63)
		}
	}
	fill(m.appOf, nobody)
	fill(m.free, ^uint64(0))
	for app := range temps {
		fill(m.unseen, ^uint64(0))
		if ctx.Err() != nil || !m.seat(app) {
			return false
		}
	}
	return true
}

// seat finds the app a node, moving others aside if it must.
func (m *matching) seat(app int) bool {
	for w, allowed := range m.allowed[app] {
		if open := allowed & m.free[w]; open != 0 {
			m.free[w] &^= open & -open
			m.pair(app, 64*w+bits.TrailingZeros64(open))
			return true
		}
	}
	for w, allowed := range m.allowed[app] {
		for open := allowed & m.unseen[w]; open != 0; open = allowed & m.unseen[w] {
			m.unseen[w] &^= open & -open
			if node := 64*w + bits.TrailingZeros64(open); m.seat(m.appOf[node]) {
				m.pair(app, node)
				return true
			}
		}
	}
	return false
}

func (m *matching) pair(app, node int) { m.nodeOf[app], m.appOf[node] = node, app }

// improve moves each app, the hottest first, to the coolest node that is free or whose app can take its place and
// still be cooler than it was. It reports whether anything moved.
func (m *matching) improve(temps [][]float64) (moved bool) {
	order := make([]int, len(temps))
	for app := range order {
		order[app] = app
	}
	sort.SliceStable(order, func(i, j int) bool { return temps[order[i]][m.nodeOf[order[i]]] > temps[order[j]][m.nodeOf[order[j]]] })
	for _, app := range order {
		row, from := temps[app], m.nodeOf[app]
		best := from
		for node, temp := range row {
			if other := m.appOf[node]; temp < row[best] && (other == nobody || temps[other][from] < row[from] || temps[other][from] <= temps[other][node]) {
				best = node
			}
		}
		if best == from {
			continue
		}
		other := m.appOf[best]
		m.appOf[from], moved = nobody, true
		if other != nobody {
			m.pair(other, from)
		}
		m.pair(app, best)
	}
	return moved
}
