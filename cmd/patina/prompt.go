package main

import (
	"context"

	"patina/lua/vm"
)

func prompt(ctx context.Context, state *vm.State) error {
	return state.RunFile(ctx, vm.StandardInput)
}
