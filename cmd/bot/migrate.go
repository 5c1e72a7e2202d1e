package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"valet/daemon"
	"valet/internal/secret"
	"valet/storage"
)

const afterMigration = `
The counts match. Add this to the configuration, and set VALET_DATABASE to the address that you gave:

  database: ${VALET_DATABASE}

Every replica needs a copy of the key, %s.
The SQLite files are retired to %s. Delete them once the bot runs on PostgreSQL.
`

func (a *app) migrateCommand() *cobra.Command {
	var to string
	cmd := &cobra.Command{
		Use:   "migrate --to postgres://…",
		Short: "Move a stopped bot from SQLite into an empty PostgreSQL database",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 || to == "" { // cobra's own message would quote the password.
				return errors.New("name the database as in: bot migrate --to postgres://user@host/name")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := a.ownStorageOptions()
			if err != nil {
				return err
			}
			moved, err := storage.Move(cmd.Context(), options, secret.New(to), daemon.SealPairing)
			if err != nil {
				return err
			}
			for _, count := range moved.Tables {
				if count.Rows > 0 {
					fmt.Fprintf(cmd.OutOrStdout(), "%9d  %s\n", count.Rows, count.Table)
				}
			}
			fmt.Fprintf(cmd.OutOrStdout(), afterMigration, options.KeyPath(), moved.Retired)
			return nil
		},
	}
	cmd.Flags().StringVar(&to, "to", "", "the `address` of the database; its password may be in PGPASSWORD instead")
	return cmd
}
