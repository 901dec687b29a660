package main

import (
	"github.com/spf13/cobra"

	"patina/lua/modules/sweep"
)

func sweepTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    sweep.TaskCommand + " ARRAY",
		Short:  "Compute one Slurm task's share of a sweep; sweep.run submits this",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			state := newState()
			defer state.Close()
			return sweep.RunTask(command.Context(), state, args[0])
		},
	}
}
