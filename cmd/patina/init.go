package main

import (
	"github.com/spf13/cobra"

	"patina/lua/manual"
	"patina/lua/modules"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Set a folder up for an editor, with a first script",
		Long: `Writes what the Lua language server (LuaLS) needs to complete and check Patina scripts:
stubs under .patina/stubs, and a .luarc.json that points to them. Also writes first.lua.

Run it again after an upgrade to renew the stubs. It replaces no other file.`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(command *cobra.Command, args []string) error {
			folder := append(args, ".")[0]
			return manual.New(modules.All()).SetUp(folder, command.OutOrStdout())
		},
	}
}
