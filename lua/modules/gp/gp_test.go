package gp

import (
	"testing"

	"patina/lua/luatest"
	"patina/lua/modules/frame"
)

func TestLua(t *testing.T) { luatest.Files(t, "testdata/*.lua", Module, frame.Module) }
