package power_test

import (
	"testing"

	"patina/lua/luatest"
	"patina/lua/modules/frame"
	"patina/lua/modules/power"
)

func TestInLua(t *testing.T) {
	luatest.Files(t, "testdata/*.lua", power.Module, frame.Module)
}
