// Command bot runs and administers Valet.
package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"valet/daemon"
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
		message := strings.ReplaceAll(err.Error(), "\t", "  ") // cobra indents its suggestions.
		printer{os.Stderr}.lines("bot: ", "", strings.TrimSpace(message))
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
		a.pingCommand(),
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
