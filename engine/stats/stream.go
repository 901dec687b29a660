// Package stats has seeded random streams, confidence intervals, paired comparisons and Pareto fronts.
package stats

import (
	"math"
	"math/bits"
)

// A Stream is a sequence of random draws that depends only on how it was made. It is eight bytes and takes a few
// nanoseconds to make, so each node or job can have its own. A copy repeats the draws of the original.
//
// The generator is SplitMix64 (Steele, Lea and Flood, "Fast splittable pseudorandom number generators"). A *Stream is a
// math/rand/v2 Source, and so serves gonum's distributions too.
type Stream struct{ state uint64 }

const goldenGamma = 0x9e3779b97f4a7c15

// NewStream returns the stream that a seed gives to one purpose, such as "failures", and one thing, such as a node.
func NewStream(seed uint64, purpose string, index uint64) Stream {
	const fnvPrime = 0x100000001b3
	state := mix(seed + goldenGamma)
	for i := range len(purpose) {
		state = (state ^ uint64(purpose[i])) * fnvPrime
	}
	return Stream{mix(mix(state) + index*goldenGamma)}
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Uint64 draws 64 bits.
func (s *Stream) Uint64() uint64 {
	s.state += goldenGamma
	return mix(s.state)
}

// Float64 draws uniformly between 0 and 1. It gives neither, so its logarithm is always finite and negative.
func (s *Stream) Float64() float64 { return (float64(s.Uint64()>>12) + 0.5) / (1 << 52) }

// IntN draws uniformly from 0 to n-1, for n > 0.
func (s *Stream) IntN(n int) int {
	bound := uint64(n)
	for {
		// Lemire's method: the rare products that would favour some values are drawn again.
		if high, low := bits.Mul64(s.Uint64(), bound); low >= bound || low >= -bound%bound {
			return int(high)
		}
	}
}

// Normal draws from the normal distribution of mean 0 and standard deviation 1.
func (s *Stream) Normal() float64 { return math.Sqrt2 * math.Erfinv(2*s.Float64()-1) }

// Exponential draws from the exponential distribution of mean 1.
func (s *Stream) Exponential() float64 { return -math.Log(s.Float64()) }

// Shuffle puts n things in a random order.
func (s *Stream) Shuffle(n int, swap func(i, j int)) {
	for i := n - 1; i > 0; i-- {
		swap(i, s.IntN(i+1))
	}
}

// Perm returns the numbers from 0 to n-1 in a random order.
func (s *Stream) Perm(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	s.Shuffle(n, func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}
