package patina

import (
	"testing"

	"patina/lua/luatest"
)

func TestHelpers(t *testing.T) { luatest.Files(t, "testdata/helpers.lua", Module) }
