package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// narrowingFlags each pick some out of all. Left blank, as by a script's empty variable, they would pick all.
var narrowingFlags = []string{"config", "server", "servers", "user", "as"}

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
