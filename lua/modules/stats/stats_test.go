package stats_test

import (
	"testing"

	"patina/lua/luatest"
	"patina/lua/modules/frame"
	"patina/lua/modules/stats"
)

func TestInLua(t *testing.T) { luatest.Files(t, "testdata/*.lua", stats.Module, frame.Module) }
