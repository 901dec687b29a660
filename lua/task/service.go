package task

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/dsp/fourier"

	"patina/engine/suggest"
	"patina/lua/bind"
	"patina/lua/vm"
)

// A service is a computation that every worker offers, and that needs no code from the client.
type service struct {
	name  string
	input *bind.Kind
	run   func(ctx context.Context, input any) (any, error)
}

func services() []service {
	numbers := bind.ListOf(bind.Number)
	return []service{
		{"fft", bind.Either(numbers, bind.Record(
			bind.Param{Name: "re", Kind: numbers, Required: true}, bind.Param{Name: "im", Kind: numbers, Required: true},
		)), fft},
		{"search", bind.Record(
			bind.Param{Name: "key", Kind: bind.Any, Required: true},
			bind.Param{Name: "list", Kind: bind.ListOf(bind.Any), Required: true},
		), search},
		{"sleep", bind.Duration, sleep},
		{"sort", bind.ListOf(bind.Either(bind.Extended, bind.String)), sort},
	}
}

// Services returns the names of the services that need no code, sorted.
func Services() (names []string) {
	for _, s := range services() {
		names = append(names, s.name)
	}
	return names
}

func serve(state *vm.State, name string, item lua.LValue) (lua.LValue, error) {
	for _, s := range services() {
		if s.name != name {
			continue
		}
		value, err := s.input.Check(state.L, "item", item)
		if err == nil {
			value, err = s.run(state.Context(), value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return bind.ToLua(state.L, value)
	}
	return nil, suggest.Unknown("service", name, Services())
}

// fft gives the discrete Fourier transform, unscaled, of real numbers or of {re, im}.
func fft(_ context.Context, input any) (any, error) {
	var re, im []float64
	if parts, ok := input.(*bind.Args); ok {
		re, im = parts.Floats("re"), parts.Floats("im")
	} else {
		re = bind.Items[float64](input)
		im = make([]float64, len(re))
	}
	if len(re) != len(im) || len(re) == 0 {
		return nil, fmt.Errorf("it needs equally many real and imaginary parts, and some; got %d and %d", len(re), len(im))
	}
	points := make([]complex128, len(re))
	for i := range points {
		points[i] = complex(re[i], im[i])
	}
	for i, point := range fourier.NewCmplxFFT(len(points)).Coefficients(points, points) {
		re[i], im[i] = real(point), imag(point)
	}
	return bind.Ordered{{Name: "re", Value: re}, {Name: "im", Value: im}}, nil
}

// search gives the first position of a key in a list, or false.
func search(_ context.Context, input any) (any, error) {
	args := input.(*bind.Args)
	key := args.Raw("key")
	if i := slices.IndexFunc(bind.List[lua.LValue](args, "list"), func(v lua.LValue) bool { return equal(v, key) }); i >= 0 {
		return i + 1, nil
	}
	return false, nil
}

// sleep gives the seconds that it was asked to take.
func sleep(ctx context.Context, seconds any) (any, error) {
	select {
	case <-time.After(Duration(seconds.(float64))):
		return seconds, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Duration converts seconds, rounding up. Beyond a century it no longer matters, and would soon overflow.
func Duration(seconds float64) time.Duration {
	return time.Duration(min(math.Ceil(seconds*float64(time.Second)), 1<<62))
}

// sort gives numbers, or strings, in ascending order.
func sort(_ context.Context, input any) (any, error) {
	var numbers []float64
	var texts []string
	for _, item := range input.([]any) {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		} else {
			numbers = append(numbers, item.(float64))
		}
	}
	slices.Sort(numbers)
	slices.Sort(texts)
	switch {
	case len(texts) == 0:
		return numbers, nil
	case len(numbers) == 0:
		return texts, nil
	}
	return nil, errors.New("the list mixes numbers and strings")
}
