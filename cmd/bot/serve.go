package main

import (
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"valet/channel/console"
	"valet/conversation/phrase"
	"valet/daemon"
	"valet/internal/config"
)

func (a *app) serveCommand() *cobra.Command {
	var noCodes bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the bot on WhatsApp and the other configured channels",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if noCodes {
				cmd.SetOut(io.Discard) // Whoever reads a log could use them first.
			}
			return a.serve(cmd, nil)
		},
	}
	cmd.Flags().BoolVar(&noCodes, "no-codes", false, "print no pairing code or invitation, as where the output is a log")
	return cmd
}

// serve runs the configured bot, with its options adjusted if adjust is not nil.
func (a *app) serve(cmd *cobra.Command, adjust func(*daemon.Options, *config.Config)) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	settings, err := a.config()
	if err != nil {
		return err
	}
	bot := a.bot(cmd)
	options := bot.Options
	options.ConfigFile, options.Hangups = bot.File(), hangups
	if adjust != nil {
		adjust(&options, settings)
	}
	return daemon.Run(cmd.Context(), settings, options)
}

func (a *app) chatCommand() *cobra.Command {
	var jsonl bool
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Run the bot with this terminal as its only channel",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.serve(cmd, func(options *daemon.Options, settings *config.Config) {
				if jsonl {
					options.Console = console.NewJSONL(cmd.InOrStdin(), cmd.OutOrStdout())
				} else {
					useTerminal(cmd, options, settings)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&jsonl, "jsonl", false, "exchange one JSON object a line, to bridge another network")
	return cmd
}

func useTerminal(cmd *cobra.Command, options *daemon.Options, settings *config.Config) {
	files := filepath.Join(settings.DataDir, "files")
	options.Console = console.NewTerminal(cmd.InOrStdin(), cmd.OutOrStdout(), settings.Name, files, phrase.ChannelWords)
	options.AlsoAllow = []string{options.Console.Name() + ":" + console.Me}
	options.Quiet = true
}
