// Package bind lets a Lua function or type be declared once. The declaration checks the arguments,
// and feeds help, completion, the reference and the editor stubs.
//
// A whole module:
//
//	var Module = &bind.Module{
//		Name: "oven",
//		Doc:  "Bakes bread.", // the first sentence of every Doc is its summary
//		Functions: []bind.Function{{
//			Name:    "bake",
//			Doc:     "Bakes a loaf.",
//			Example: `print(oven.bake("rye", { time = "50m" }).weight)`,
//			Params:  []bind.Param{{Name: "flour", Kind: bind.OneOf("wheat", "rye"), Doc: "The flour."}},
//			Options: []bind.Param{
//				{Name: "time", Kind: bind.Duration, Default: "1h", Doc: "How long it bakes."},
//				{Name: "heat", Kind: bind.Positive, Unit: "°C", Default: 220, Doc: "The oven's temperature."},
//				{Name: "glaze", Doc: "What goes on top.", Kind: bind.Either(bind.String, bind.Record(
//					bind.Param{Name: "layers", Kind: bind.Count, Required: true, Doc: "Coats of egg."},
//				))},
//			},
//			Returns: bind.Of[*Loaf](),
//			Run: func(c *bind.Call) (any, error) {
//				loaf := &Loaf{Flour: c.String("flour")}
//				switch glaze := c.Value("glaze").(type) { // nil if it was left out
//				case string:
//					loaf.Glaze = glaze
//				case *bind.Args:
//					loaf.Layers = glaze.Int("layers")
//				}
//				return loaf, loaf.Bake(c.Context(), c.Float("time"), c.Float("heat"))
//			},
//		}},
//		Classes: []bind.AnyClass{&bind.Class[*Loaf]{
//			Name: "oven.Loaf",
//			Doc:  "A baked loaf.",
//			Fields: []bind.Field[*Loaf]{
//				{Name: "weight", Unit: "kg", Doc: "Its weight.", Number: (*Loaf).Weight},
//				{Name: "flour", Kind: bind.String, Doc: "Its flour.", Get: func(l *Loaf) any { return l.Flour }},
//			},
//			Methods: []bind.Method[*Loaf]{{
//				Name:    "slices",
//				Doc:     "Keeps the slices that a function accepts.",
//				Params:  []bind.Param{{Name: "keep", Kind: bind.Func, Doc: "Is given a thickness."}},
//				Returns: bind.ListOf(bind.Number),
//				Run: func(c *bind.Call, l *Loaf) (any, error) {
//					return l.Slices(func(thickness float64) (bool, error) { return c.Func("keep").Bool(thickness) })
//				},
//			}},
//		}},
//	}
//
// # From Lua to Go
//
// Each [Kind] says which Go value it gives. [Args] has the getters; [Get] and [List] serve any type.
// Errors get the function's name in front, so a Run need not add it.
//
// # From Go to Lua
//
// A Run, a field or a [Callback] argument may give nil, a number, a string, a bool, a slice, a map
// with string keys (set in sorted order), [Ordered], an [Iterator], a Lua value, or any value whose
// type has a [Class]. A Run gives several values as [Results]. A nil pointer is nil.
//
// # Cost
//
// Declarations are plain data; tables and metatables are built when a script first needs them.
// Reading a field or calling a method is one map lookup and allocates nothing but Lua's own numbers.
// [ToLua] makes a fresh handle each time: keep it where identity matters, as for a table key.
package bind
