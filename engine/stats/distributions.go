package stats

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"patina/engine/codec"
)

// Uniform draws between low and high.
func (s *Stream) Uniform(low, high float64) float64 {
	u := s.Float64()
	return low*(1-u) + high*u
}

// LogNormal draws a number whose logarithm is normal with mean mu and standard deviation sigma.
func (s *Stream) LogNormal(mu, sigma float64) float64 { return math.Exp(mu + sigma*s.Normal()) }

// Weibull draws from the Weibull distribution of a positive shape and scale.
func (s *Stream) Weibull(shape, scale float64) float64 {
	return scale * math.Pow(s.Exponential(), 1/shape)
}

// Pareto draws from the Pareto distribution of a positive shape, whose least value is scale.
func (s *Stream) Pareto(shape, scale float64) float64 { return scale * math.Exp(s.Exponential()/shape) }

// Gamma draws from the gamma distribution of a positive shape and scale.
func (s *Stream) Gamma(shape, scale float64) float64 {
	return scale * distuv.Gamma{Alpha: shape, Beta: 1, Src: s}.Rand()
}

// Poisson draws a count of a mean that is not negative.
func (s *Stream) Poisson(mean float64) float64 {
	if mean == 0 {
		return 0
	}
	return distuv.Poisson{Lambda: mean, Src: s}.Rand()
}

// Binomial counts the successes in a whole number of trials.
func (s *Stream) Binomial(trials, probability float64) float64 {
	if trials == 0 || probability == 0 || probability == 1 {
		return trials * probability
	}
	return distuv.Binomial{N: trials, P: probability, Src: s}.Rand()
}

// Weighted draws an index with a chance in proportion to its weight. It fails unless their sum is positive and finite.
func (s *Stream) Weighted(weights []float64) (index int, ok bool) {
	left := s.Float64() * floats.Sum(weights)
	for i := 0; i < len(weights) && left > 0 && !math.IsInf(left, 0); i++ {
		if weights[i] > 0 {
			index, ok, left = i, true, left-weights[i]
		}
	}
	return index, ok
}

func (s *Stream) String() string { return fmt.Sprintf("a random stream (at %016x)", s.state) }

// Clone returns a *Stream that repeats this one's draws. Unlike the engine's other values, a stream changes as it is
// used, so it is copied for another goroutine rather than shared.
func (s *Stream) Clone() any { return &Stream{s.state} }

const streamVersion = 1

type wireStream struct{ State uint64 }

// MarshalBinary implements encoding.BinaryMarshaler.
func (s *Stream) MarshalBinary() ([]byte, error) {
	return codec.Marshal(streamVersion, wireStream{s.state})
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (s *Stream) UnmarshalBinary(data []byte) error {
	var w wireStream
	err := codec.Unmarshal(data, streamVersion, &w)
	s.state = w.State
	return err
}
