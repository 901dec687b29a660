package aging_test

import (
	"testing"

	"patina/lua/luatest"
	"patina/lua/modules/aging"
	"patina/lua/modules/machine"
)

func TestInLua(t *testing.T) {
	luatest.Files(t, "testdata/*.lua", aging.Module, machine.Module)
}
