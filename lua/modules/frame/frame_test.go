package frame_test

import (
	"testing"

	"patina/lua/luatest"
	"patina/lua/modules/frame"
)

func TestInLua(t *testing.T) { luatest.Files(t, "testdata/*.lua", frame.Module) }
