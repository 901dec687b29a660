package ship

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/bind"
	"patina/lua/luatest"
	"patina/lua/vm"
)

// A note stands for the engine's immutable values, a counter for a random stream, and a door for what cannot travel.
type (
	note    struct{ text string }
	counter struct{ count byte }
	door    struct{}
)

func (n *note) MarshalBinary() ([]byte, error)    { return []byte(n.text), nil }
func (n *note) UnmarshalBinary(data []byte) error { n.text = string(data); return nil }

func (c *counter) Clone() any                     { return &counter{c.count} }
func (c *counter) MarshalBinary() ([]byte, error) { return []byte{c.count}, nil }
func (c *counter) UnmarshalBinary(data []byte) error {
	if len(data) != 1 {
		return errors.New("not a counter")
	}
	c.count = data[0]
	return nil
}

func function(name string, run func(c *bind.Call) (any, error), params ...string) bind.Function {
	f := bind.Function{Name: name, Run: run}
	for _, param := range params {
		f.Params = append(f.Params, bind.Param{Name: param, Kind: bind.Any, Optional: true})
	}
	return f
}

// post gives the package to tests in Lua.
var post = &bind.Module{
	Name: "post",
	Functions: []bind.Function{
		function("note", func(c *bind.Call) (any, error) { return &note{c.Raw("text").String()}, nil }, "text"),
		function("counter", func(*bind.Call) (any, error) { return &counter{}, nil }),
		function("door", func(*bind.Call) (any, error) { return &door{}, nil }),
		function("sealed", func(c *bind.Call) (any, error) {
			bind.Seal(c.L, c.Raw("table").(*lua.LTable), "the box")
			return c.Raw("table"), nil
		}, "table"),
		function("call", callElsewhere, "fn"),
		function("repeated", callRepeatedly, "fn"),
		function("fingerprints", func(c *bind.Call) (any, error) {
			parcel, err := Pack(c.L, Root{"first", c.Raw("first")}, Root{"a", c.Raw("a")}, Root{"b", c.Raw("b")})
			if err != nil {
				return nil, err
			}
			digests, err := parcel.Fingerprints()
			var results bind.Results
			for _, digest := range digests {
				results = append(results, hex.EncodeToString(digest))
			}
			return results, err
		}, "first", "a", "b"),
		function("save", func(c *bind.Call) (any, error) {
			return nil, Save(c.Context(), c.L, c.Raw("path").String(), c.Raw("value"))
		}, "path", "value"),
		function("load", func(c *bind.Call) (any, error) { return Load(c.Context(), c.L, c.Raw("path").String()) }, "path"),
	},
	Classes: []bind.AnyClass{
		&bind.Class[*note]{Name: "post.Note", Methods: []bind.Method[*note]{
			{Name: "read", Run: func(_ *bind.Call, n *note) (any, error) { return n.text, nil }},
		}},
		&bind.Class[*counter]{Name: "post.Counter", Methods: []bind.Method[*counter]{
			{Name: "next", Run: func(_ *bind.Call, c *counter) (any, error) { c.count++; return c.count, nil }},
		}},
		&bind.Class[*door]{Name: "post.Door"},
	},
}

// callElsewhere calls a function in a fresh state, by way of bytes, and brings its result back.
func callElsewhere(c *bind.Call) (any, error) {
	data, err := Encode(c.L, "fn", c.Raw("fn"))
	if err != nil {
		return nil, err
	}
	other := c.State().Sibling()
	defer other.Close()
	fn, err := Decode(other.L, data)
	if err != nil {
		return nil, err
	}
	return callAndFetch(c.L, other, fn)
}

func callAndFetch(L *lua.LState, other *vm.State, fn lua.LValue) (lua.LValue, error) {
	if err := other.Call(fn, 1); err != nil {
		return nil, errors.New(err.Error())
	}
	defer other.L.Pop(1)
	data, err := EncodeData(other.L, "result", other.L.Get(-1))
	if err != nil {
		return nil, err
	}
	return DecodeData(L, data)
}

// callRepeatedly calls a function three times in one other state, and gives the results and what the last wrote to.
func callRepeatedly(c *bind.Call) (any, error) {
	parcel, err := Pack(c.L, Root{"fn", c.Raw("fn")})
	if err != nil {
		return nil, err
	}
	other := c.State().Sibling()
	defer other.Close()
	opened, results, written := parcel.Open(other), make([]lua.LValue, 3), ""
	for i := range results {
		fn, err := opened.Root(0)
		if err == nil {
			results[i], err = callAndFetch(c.L, other, fn)
		}
		if err != nil {
			return nil, err
		}
		written = strings.Join(opened.Rewind(), " ")
	}
	return bind.Results{results, written}, nil
}

func TestInLua(t *testing.T) { luatest.Files(t, "testdata/*.lua", post) }

func evaluate(t testing.TB, s *vm.State, source string) lua.LValue {
	t.Helper()
	chunk, err := s.Load(source, "test")
	if err == nil {
		err = s.Call(chunk, 1)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer s.L.Pop(1)
	return s.L.Get(-1)
}

func TestEngineValuesAreSharedWithinAProcess(t *testing.T) {
	s := luatest.New(t, post)
	original := evaluate(t, s, `return post.note("large")`).(*lua.LUserData)
	parcel, err := Pack(s.L, Root{"value", original})
	if err != nil {
		t.Fatal(err)
	}
	copied, err := parcel.Open(luatest.New(t, post)).Root(0)
	if err != nil || copied.(*lua.LUserData).Value != original.Value {
		t.Errorf("the copy holds another Go value (error %v)", err)
	}
}

func TestAnUnchangedCopyIsKept(t *testing.T) {
	s := luatest.New(t, post)
	parcel, err := Pack(s.L, Root{"rows", evaluate(t, s, `return { { 1 }, { 0 / 0 } }`)})
	if err != nil {
		t.Fatal(err)
	}
	opened := parcel.Open(luatest.New(t, post))
	first, _ := opened.Root(0)
	opened.Rewind()
	if second, _ := opened.Root(0); second != first {
		t.Error("an unchanged table was copied again")
	}
}
