package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"valet/daemon"
	"valet/daemon/backup"
	"valet/storage"
)

// storageOptions says where the configuration keeps the records.
func (a *app) storageOptions() (storage.Options, error) {
	settings, err := a.config()
	if err != nil {
		return storage.Options{}, err
	}
	return storage.Options{DataDir: settings.DataDir, URL: settings.Database, KeyFile: settings.KeyFile}, nil
}

// ownStorageOptions is storageOptions for a command that writes files there.
func (a *app) ownStorageOptions() (storage.Options, error) {
	options, err := a.storageOptions()
	if err == nil {
		err = daemon.CheckOwner(options)
	}
	return options, err
}

func (a *app) backupCommand() *cobra.Command {
	var withKey bool
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Save the records and the WhatsApp pairing in a sealed zip file, even while the bot runs",
		Args:  needs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := a.storageOptions()
			if err != nil {
				return err
			}
			if err := backup.Save(cmd.Context(), options, args[0], withKey); err != nil {
				return err
			}
			if err := backup.Audit(cmd.Context(), options, withKey); err != nil { // The backup is good without it.
				fmt.Fprintf(cmd.ErrOrStderr(), "bot: the backup is not in the audit: %v\n", err)
			}
			out := cmd.OutOrStdout()
			fmt.Fprintf(out, "Saved %s.\n", args[0])
			if withKey {
				fmt.Fprintln(out, "The key is included: whoever has this file can use every sign-in in it, "+
					"and the WhatsApp pairing.")
			} else {
				fmt.Fprintf(out, "The key is not included, and nothing in the file can be read without it: "+
					"keep a copy of %s somewhere else.\n", options.KeyPath())
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&withKey, "with-key", false, "include the key that opens the backup")
	return cmd
}
