// Command bot runs and administers Valet.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"valet/daemon"
	"valet/daemon/admin"
	"valet/daemon/admin/control"
	"valet/internal/config"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	if err := new(app).root().ExecuteContext(ctx); err != nil {
		if ctx.Err() != nil { // A stop ends even if nobody reads standard error.
			time.AfterFunc(time.Second, func() { os.Exit(1) })
		}
		printer{os.Stderr}.lines("bot: ", "", strings.TrimSpace(strings.ReplaceAll(err.Error(), "\t", "  "))) // cobra indents its suggestions.
		os.Exit(1)
	}
}

// app is what every command has.
type app struct {
	configPath string
	options    daemon.Options // Where a test confines the network.
}

func (a *app) config() (*config.Config, error) { return config.Load(a.configPath) }

func (a *app) bot(cmd *cobra.Command) control.Bot {
	options := a.options
	options.Version, options.Out, options.Log = version(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	return control.Bot{Path: a.configPath, Options: options}
}

// perform runs an operation on the bot, running or stopped, and shows the result.
func perform[Result any](a *app, cmd *cobra.Command, operation admin.Operation[Result], request admin.Request, inWords func(printer, Result)) error {
	result, err := control.Run(cmd.Context(), a.bot(cmd), operation, request)
	if err != nil {
		return err
	}
	return show(cmd, result, inWords)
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

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "bot",
		Short:         "Valet lets people use OAuth-protected MCP servers from a chat app, each as themselves",
		SilenceUsage:  true,
		SilenceErrors: true,

		PersistentPreRunE: refuseBlankFlags,
	}
	root.PersistentFlags().StringVarP(&a.configPath, "config", "c", "", "the configuration `file`")
	root.AddCommand(
		a.initCommand(),
		a.serveCommand(),
		a.chatCommand(),
		a.demoCommand(),
		a.statusCommand(),
		a.doctorCommand(),
		a.reloadCommand(),
		a.pairCommand(),
		a.serversCommand(),
		returnPageCommand(),
		a.usersCommand(),
		a.auditCommand(),
		a.backupCommand(),
		a.restoreCommand(),
		a.keysCommand(),
		a.migrateCommand(),
		versionCommand(),
	)
	return root
}
