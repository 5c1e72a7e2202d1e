package main

import (
	"github.com/spf13/cobra"

	"valet/daemon/web"
)

func returnPageCommand() *cobra.Command {
	const short = "Print a static page that gives every sign-in a copy button, for you to host anywhere"
	return &cobra.Command{
		Use:     "return-page",
		Short:   short,
		Long:    short + ".\nPut its HTTPS address in the configuration as return_page, then run `bot reload`.",
		Example: "  bot return-page > return.html",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return web.WriteReturnPage(cmd.OutOrStdout()) },
	}
}
