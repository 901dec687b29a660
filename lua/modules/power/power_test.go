package power_test

import (
	"testing"

	"patina/lua/luatest"
	"patina/lua/modules/frame"
	"patina/lua/modules/power"
	"patina/lua/modules/stats"
	"patina/lua/modules/workload"
)

func TestInLua(t *testing.T) {
	luatest.Files(t, "testdata/*.lua", power.Module, frame.Module, stats.Module, workload.Module)
}
