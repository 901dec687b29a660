package resilience_test

import (
	"testing"

	"patina/lua/luatest"
	"patina/lua/modules/frame"
	"patina/lua/modules/resilience"
)

func TestInLua(t *testing.T) {
	luatest.Files(t, "testdata/*.lua", resilience.Module, frame.Module)
}
