package json

import (
	"encoding/json"
	"reflect"
	"testing"

	"patina/lua/luatest"
)

func TestInLua(t *testing.T) { luatest.Files(t, "testdata/*.lua", Module) }

// Whatever decodes must encode to text that means the same to encoding/json.
func FuzzRoundTrip(f *testing.F) {
	f.Add(`{"a": [1, null, -2.5e-7, {}], "": {"b": [], "é\ud83d\ude00": false}, "a": null}`)
	f.Add("[1,\n]")
	L := luatest.New(f, Module).L
	f.Fuzz(func(t *testing.T, text string) {
		value, err := decode(L, text, marked(L, markNull))
		var want, got any
		if json.Unmarshal([]byte(text), &want) != nil || err != nil {
			return
		}
		again, err := encode(L, value, len(text)%3)
		if err != nil || json.Unmarshal([]byte(again), &got) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q came back as %q, %v", text, again, err)
		}
	})
}
