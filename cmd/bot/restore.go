package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"valet/daemon/backup"
)

func (a *app) restoreCommand() *cobra.Command {
	var request backup.Request
	var afterPgRestore bool
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Put a backup back while the bot is stopped, and void what was under way in it",
		Args: func(_ *cobra.Command, args []string) error {
			if afterPgRestore && len(args) == 0 || !afterPgRestore && len(args) == 1 {
				return nil
			}
			return errors.New("give either one backup file or --after-pg-restore")
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := a.ownStorageOptions()
			if err != nil {
				return err
			}
			var done backup.Restored
			switch {
			case !afterPgRestore:
				request.Archive = args[0]
				done, err = backup.Restore(cmd.Context(), options, request)
			case options.URL.IsZero():
				err = errors.New("this bot uses SQLite: run `bot restore FILE`")
			default:
				done.Told, err = backup.Void(cmd.Context(), options)
			}
			if err == nil {
				reportRestore(cmd.OutOrStdout(), done)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&request.Force, "force", false, "replace the database and key that are there, and keep them aside")
	cmd.Flags().StringVar(&request.KeyFile, "key", "", "the key `file` that the backup was made under, if that is not the present one")
	cmd.Flags().BoolVar(&afterPgRestore, "after-pg-restore", false, "only void what was under way, in a database that pg_restore has filled")
	cmd.MarkFlagsMutuallyExclusive("after-pg-restore", "key")
	return cmd
}

func reportRestore(out io.Writer, done backup.Restored) {
	fmt.Fprintln(out, "Restored. Open questions, pending writes, queued messages, sign-in links and invitations are void.")
	fmt.Fprintf(out, "Users who will be told at the next start: %d.\n", done.Told)
	if done.Replaced.Databases != "" {
		fmt.Fprintf(out, "The replaced database is in %s.\n", done.Replaced.Databases)
	}
	if done.Replaced.Key != "" {
		fmt.Fprintf(out, "The backup's key is now in use. The replaced key is in %s.\n", done.Replaced.Key)
	}
	fmt.Fprint(out, `
Since the backup was made:
- A sign-in whose tokens have rotated must be redone. Its user will be asked to.
- WhatsApp's keys may have moved on. If messages stop arriving, link it again with 'bot pair --relink'.
- Anyone who used /forget is back.
`)
	if done.KeptRestrictions {
		fmt.Fprintln(out, "- Anyone who was removed, or limited to some servers, stays so.")
	} else {
		fmt.Fprintln(out, "- Anyone who was removed or limited is back: no newer database could be read. "+
			"Check 'bot users list'.")
	}
}
