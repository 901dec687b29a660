package plot_test

import (
	"testing"

	"patina/lua/luatest"
	"patina/lua/modules/frame"
	"patina/lua/modules/plot"
)

func TestInLua(t *testing.T) { luatest.Files(t, "testdata/*.lua", plot.Module, frame.Module) }
