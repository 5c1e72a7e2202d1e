package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"valet/daemon/admin"
	"valet/daemon/admin/control"
)

// reporting makes a command that shows the result of run, in words or as JSON.
// It takes one argument if use names one, as in "reset NAME".
func reporting[Result any](
	use, short string, inWords func(printer, Result), run func(*cobra.Command, []string) (Result, error),
) *cobra.Command {
	cmd := withJSON(&cobra.Command{Use: use, Short: short, Args: cobra.NoArgs})
	if strings.Contains(use, " ") {
		cmd.Args = needs(1)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := run(cmd, args)
		if err != nil {
			return err
		}
		return show(cmd, result, inWords)
	}
	return cmd
}

// performing makes a command that runs an operation on the bot, running or stopped.
// Its flags and its PreRun fill in the request.
func performing[Result any](
	a *app, use, short string, operation admin.Operation[Result], request *admin.Request, inWords func(printer, Result),
) *cobra.Command {
	return reporting(use, short, inWords, func(cmd *cobra.Command, _ []string) (Result, error) {
		return control.Run(cmd.Context(), a.bot(cmd), operation, *request)
	})
}

// group makes a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() }, // Or cobra lets a mistyped command succeed.
	}
	cmd.AddCommand(commands...)
	return cmd
}

// needs asks for one argument, or for up to most words that make one.
func needs(most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// flagsBesides counts the flags that were given, but for the named ones.
func flagsBesides(cmd *cobra.Command, names ...string) int {
	given := cmd.Flags().NFlag()
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			given--
		}
	}
	return given
}

// narrowingFlags each pick some out of all. Left blank, as by a script's empty variable, they would pick all.
var narrowingFlags = []string{
	"config", "server", "servers", "role", "user", "as", "since", "until", "outcome", "kind",
}

func refuseBlankFlags(cmd *cobra.Command, _ []string) error {
	for _, name := range narrowingFlags {
		flag := cmd.Flags().Lookup(name)
		if flag == nil || !flag.Changed {
			continue
		}
		value := flag.Value.String()
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), "")
		}
		if strings.TrimSpace(value) == "" {
			return fmt.Errorf("--%s is blank; give it a value, or leave it out", name)
		}
	}
	return nil
}
