package main

import "github.com/spf13/cobra"

func (a *app) pingCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ping",
		Short: "Fail unless the bot runs and answers, for a container's health check",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.bot(cmd).Ping(cmd.Context()) },
	}
}
