package workload

import (
	"testing"

	"patina/engine/workload"
	"patina/lua/luatest"
	"patina/lua/modules/frame"
)

func TestInLua(t *testing.T) { luatest.Files(t, "testdata/*.lua", Module, frame.Module) }

func TestAJobTravelsOnItsOwn(t *testing.T) {
	w, err := workload.Generate(t.Context(), workload.Recipe{Model: "mira", Jobs: 1000, Nodes: 64, Load: 1})
	if err != nil {
		t.Fatal(err)
	}
	sent := jobAt(w, 700)
	data, err := sent.encode()
	if err != nil {
		t.Fatal(err)
	}
	got, err := decodeJob(data)
	if err != nil || got.String() != sent.String() || len(data) > 1000 {
		t.Errorf("got %v in %d bytes (%v), want %v", got, len(data), err, sent)
	}
}
