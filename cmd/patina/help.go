package main

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"patina/lua/inspect"
	"patina/lua/manual"
	"patina/lua/modules"
)

// helpCommand takes the place of cobra's own, and still explains the subcommands.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "help [TOPIC]",
		Short:             "Describe a module, a function, a page of the manual or a command, or search them",
		Example:           "  patina help sim.run\n  patina help tutorial\n  patina help backfill",
		ValidArgsFunction: completeTopics,
		RunE:              showHelp,
	}
}

func showHelp(command *cobra.Command, args []string) error {
	reference, query := manual.New(modules.All()), strings.Join(args, " ")
	named, rest, err := command.Root().Find(args)
	if err == nil && named.HasParent() && len(rest) == 0 && reference.Topic(query) == nil {
		return named.Help()
	}
	out := command.OutOrStdout()
	text, err := reference.Help(query, inspect.ScreenOf(out))
	if err != nil {
		return wrongCall{err}
	}
	if query == "" {
		text += "\nFor the commands and their flags: patina --help\n"
	}
	_, err = io.WriteString(out, text)
	return err
}

func completeTopics(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names := slices.DeleteFunc(manual.New(modules.All()).Names(), func(name string) bool { return !strings.HasPrefix(name, typed) })
	return names, cobra.ShellCompDirectiveNoFileComp
}
