package main

import (
	"context"
	"errors"
	"os"

	"patina/lua/repl"
	"patina/lua/vm"
)

// prompt runs the script that args name, if any, and then prompts. A script that fails
// or is interrupted leaves the prompt open, so that one can look at what it left.
func prompt(ctx context.Context, state *vm.State, args []string) error {
	session := repl.New(state)
	if len(args) > 0 {
		if err := session.Load(ctx, args[0], args[1:]...); errors.As(err, new(*vm.Exit)) {
			return err
		}
	}
	return session.Run(context.WithoutCancel(ctx), os.Stdin) // there, Ctrl-C ends only the entry
}
