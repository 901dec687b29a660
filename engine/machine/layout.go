package machine

import (
	"slices"
	"sync"

	"patina/engine/stats"
	"patina/engine/suggest"
)

// A Layout says how the nodes of several groups are numbered.
type Layout string

// The layouts.
const (
	Blocks      Layout = "blocks"      // one group after the other
	Interleaved Layout = "interleaved" // the groups take turns, for as long as each has nodes left
	Shuffled    Layout = "shuffled"    // at random
)

// Layouts lists the names of the layouts.
func Layouts() []string { return []string{string(Blocks), string(Interleaved), string(Shuffled)} }

// arrange returns the function that finds a node's group. Starts holds the running total of the groups' nodes.
func (l Layout) arrange(starts []int, seed uint64) (func(node int) int, error) {
	groups := len(starts) - 1
	switch {
	case !slices.Contains(Layouts(), string(l)):
		return nil, suggest.Unknown("layout", string(l), Layouts())
	case l == Blocks || groups == 1:
		return func(node int) int {
			after, _ := slices.BinarySearch(starts, node+1)
			return after - 1
		}, nil
	case l == Interleaved && inWholeTurns(starts):
		return func(node int) int { return node % groups }, nil
	}
	listed := sync.OnceValue(func() []int32 {
		list := takeTurns(starts)
		if l == Shuffled {
			stream := stats.NewStream(seed, "layout", 0)
			stream.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		}
		return list
	})
	return func(node int) int { return int(listed()[node]) }, nil
}

// inWholeTurns reports whether no group runs out of nodes before the last turn.
func inWholeTurns(starts []int) bool {
	groups := len(starts) - 1
	for g := range groups {
		if starts[g+1]-starts[g] != (starts[groups]-g+groups-1)/groups {
			return false
		}
	}
	return true
}

// takeTurns lists the group of each node when the groups take turns.
func takeTurns(starts []int) []int32 {
	playing := make([]int32, len(starts)-1)
	for g := range playing {
		playing[g] = int32(g)
	}
	list := make([]int32, 0, starts[len(playing)])
	for turn := 1; len(playing) > 0; turn++ {
		list = append(list, playing...)
		playing = slices.DeleteFunc(playing, func(g int32) bool { return starts[g+1]-starts[g] == turn })
	}
	return list
}
