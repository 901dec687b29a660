package bind_test

import (
	"errors"
	"fmt"
	"math"

	"patina/lua/bind"
)

// The module that the tests call.

type loaf struct {
	flour  string
	weight float64
}

func (l *loaf) String() string                 { return "a loaf of " + l.flour }
func (l *loaf) MarshalBinary() ([]byte, error) { return []byte(l.flour), nil }
func (l *loaf) UnmarshalBinary(data []byte) error {
	l.flour = string(data)
	return nil
}

var staple = &loaf{flour: "spelt", weight: 2}

var glaze = bind.Record(
	bind.Param{Name: "layers", Kind: bind.Count, Required: true},
	bind.Param{Name: "dry", Kind: bind.Duration, Default: "2m"},
)

func returning(name string, value any) bind.Function {
	return bind.Function{Name: name, Run: func(*bind.Call) (any, error) { return value, nil }}
}

var oven = &bind.Module{
	Name:    "oven",
	Members: []bind.Member{{Name: "brand", Value: func(*bind.Call) (any, error) { return "Acme", nil }}},
	Functions: []bind.Function{
		{
			Name:   "bake",
			Params: []bind.Param{{Name: "flour", Kind: bind.OneOf("wheat", "rye")}},
			Options: []bind.Param{
				{Name: "weight", Kind: bind.Positive, Default: 1},
				{Name: "glaze", Kind: bind.Either(bind.OneOf("egg", "milk"), glaze, bind.ListOf(glaze))},
			},
			Run: func(c *bind.Call) (any, error) { return &loaf{c.String("flour"), c.Float("weight")}, nil },
		},
		{
			Name:    "echo",
			Params:  []bind.Param{{Name: "count", Kind: bind.Count, Default: 7}},
			Options: []bind.Param{{Name: "glaze", Kind: glaze}, {Name: "times", Kind: bind.Duration, Variadic: true}},
			Run: func(c *bind.Call) (any, error) {
				return bind.Results{c.Int("count"), c.Has("count"), c.Record("glaze").Float("dry"), c.Floats("times")}, nil
			},
		},
		{
			Name:   "join",
			Params: []bind.Param{{Name: "items", Kind: bind.Of[fmt.Stringer](), Variadic: true}},
			Run:    func(c *bind.Call) (any, error) { return fmt.Sprint(bind.List[fmt.Stringer](c, "items")), nil },
		},
		{
			Name:   "apply",
			Params: []bind.Param{{Name: "fn", Kind: bind.Func}},
			Run:    func(c *bind.Call) (any, error) { return c.Func("fn").Float(bind.Positive, staple, 3) },
		},
		{
			Name:   "names",
			Params: []bind.Param{{Name: "weights", Kind: bind.MapOf(bind.Number)}},
			Run:    func(c *bind.Call) (any, error) { return c.Map("weights"), nil },
		},
		{Name: "burn", Run: func(*bind.Call) (any, error) { panic("smoke") }},
		{Name: "wait", Run: func(c *bind.Call) (any, error) { <-c.Context().Done(); return nil, c.Context().Err() }},
		returning("staple", staple),
		returning("none", (*loaf)(nil)),
		returning("menu", map[string]any{"b": []int32{1, 2}, "a": []*loaf{staple}, "c": true}),
	},
	Classes: []bind.AnyClass{&bind.Class[*loaf]{
		Name: "oven.Loaf",
		Fields: []bind.Field[*loaf]{
			{Name: "weight", Number: func(l *loaf) float64 { return l.weight }},
			{Name: "age", Number: func(*loaf) float64 { return math.NaN() }},
			{Name: "flour", Get: func(l *loaf) any { return l.flour }},
			{Name: "recipe", Get: func(*loaf) any { return errors.New("the recipe is secret") }},
		},
		Methods: []bind.Method[*loaf]{{
			Name:   "press",
			Params: []bind.Param{{Name: "force", Kind: bind.Number}, {Name: "under", Kind: bind.Of[*loaf](), Optional: true}},
			Run:    func(c *bind.Call, _ *loaf) (any, error) { return c.Float("force") > 0, nil },
		}},
		Operators: []bind.Method[*loaf]{{
			Name:   "+",
			Params: []bind.Param{{Name: "other", Kind: bind.Of[*loaf]()}},
			Run: func(c *bind.Call, l *loaf) (any, error) {
				return &loaf{l.flour, l.weight + bind.Get[*loaf](c, "other").weight}, nil
			},
		}},
		Len:    func(l *loaf) (int, error) { return len(l.flour), nil },
		Index:  func(_ *bind.Call, l *loaf, i int) (any, error) { return l.flour[i : i+1], nil },
		Lookup: func(_ *loaf, name string) (any, bool) { return "thick", name == "crust" },
		Names:  func(*loaf) []string { return []string{"crust"} },
	}},
}
