package machine_test

import (
	"testing"

	"patina/lua/luatest"
	"patina/lua/modules/aging"
	"patina/lua/modules/frame"
	"patina/lua/modules/machine"
	"patina/lua/modules/power"
	"patina/lua/modules/thermal"
)

func TestInLua(t *testing.T) {
	luatest.Files(t, "testdata/*.lua", machine.Module, aging.Module, frame.Module, power.Module, thermal.Module)
}
