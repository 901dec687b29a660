package bind_test

import (
	"context"
	"errors"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"patina/lua/bind"
	"patina/lua/luatest"
)

func TestFromLua(t *testing.T) { luatest.Files(t, "testdata/*.lua", oven) }

func TestInterruptStaysRecognisable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(10*time.Millisecond, cancel)
	if err := luatest.New(t, oven).Run(ctx, "oven.wait()", "test"); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestValuesTravelByClassName(t *testing.T) {
	here, there := luatest.New(t, oven), luatest.New(t, oven)
	class, value := bind.ClassOf(bind.MustLua(here.L, staple))
	data, err := class.Encode(value)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := bind.ClassNamed(class.Name).Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	there.L.SetGlobal("loaf", bind.MustLua(there.L, decoded))
	if err := there.Run(t.Context(), `assert(loaf.flour == "spelt")`, "test"); err != nil {
		t.Fatal(err)
	}
}

func TestFunctionsTravelByName(t *testing.T) {
	s := luatest.New(t, oven)
	for _, name := range []string{"oven.Loaf:press", "oven.bake", "oven"} {
		v, err := bind.Named(s.L, name)
		if back, _ := bind.NameOf(s.L, v); err != nil || back != name {
			t.Errorf("%s came back as %q: %v", name, back, err)
		}
	}
	if _, err := bind.Named(s.L, "oven.fry"); err == nil {
		t.Error("an undeclared name was found")
	}
}

func TestHotPathAllocatesNothing(t *testing.T) {
	s := luatest.New(t, oven)
	chunk, err := s.Load(`local loaf = ... ; return loaf:press(loaf.weight, loaf)`, "test")
	if err != nil {
		t.Fatal(err)
	}
	handle, callback := bind.MustLua(s.L, staple), bind.NewCallback(s.L, chunk)
	allocations := testing.AllocsPerRun(100, func() {
		if result, err := callback.Call(handle); err != nil || result != lua.LTrue {
			t.Fatal(result, err)
		}
	})
	const keysBoxedByGopherLua = 2
	if allocations > keysBoxedByGopherLua {
		t.Errorf("%v allocations", allocations)
	}
}
