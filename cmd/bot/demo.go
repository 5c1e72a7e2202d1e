package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"valet/daemon"
	"valet/demo"
	"valet/internal/config"
)

const demoIntroduction = `This is the real bot, talking to a fictional CRM that runs on this machine. Nothing is kept.
Try these in turn, and leave with Ctrl-D:
  /connect
  /call search_investors query=climate
  1
  add a note
  /tools

`

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Try a sign-in and some calls against a bundled sample server, with no phone or network",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := os.MkdirTemp("", "valet-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			crm := demo.New(demo.Options{Origin: "http://" + listener.Addr().String()})
			server := &http.Server{Handler: crm, ReadHeaderTimeout: 10 * time.Second}
			go func() { _ = server.Serve(listener) }() // It ends with Close.
			defer server.Close()

			settings, err := config.Parse(fmt.Appendf(nil, "data_dir: %q\nservers: {sample: %s}", dir, crm.Settings()))
			if err != nil {
				return err
			}
			fmt.Fprint(cmd.OutOrStdout(), demoIntroduction)
			options := a.bot(cmd).Options
			useTerminal(cmd, &options, settings)
			return daemon.Run(cmd.Context(), settings, options)
		},
	}
}
