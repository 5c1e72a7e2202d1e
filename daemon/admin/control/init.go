package control

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"valet/internal/config"
)

// CheckUnwritten fails if there is a configuration file already.
func (b Bot) CheckUnwritten() error {
	_, err := os.Lstat(b.File())
	if err == nil {
		return fmt.Errorf("%s exists already; edit it, or replace it with --force", b.File())
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Write saves a first configuration. A file that was there is kept, and its new path returned.
func (b Bot) Write(answers config.Answers) (kept string, err error) {
	text, err := config.Starter(answers)
	if err != nil {
		return "", err
	}
	if old, err := os.ReadFile(b.File()); err == nil {
		kept = b.File() + ".old"
		if err := config.WriteFile(kept, old); err != nil {
			return "", err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return kept, config.WriteFile(b.File(), text)
}

// NewServers reads presets' names and addresses. Without any it returns nil, which stands for the default ones.
// Addresses that suggest the same name are numbered.
func NewServers(typed []string) (servers []config.NewServer, err error) {
	taken := map[string]int{}
	for _, one := range typed {
		server, err := NewServer(one, "", "")
		if err != nil {
			return nil, err
		}
		if taken[server.Name]++; taken[server.Name] > 1 && server.URL != "" {
			server.Name = fmt.Sprint(server.Name, "-", taken[server.Name])
		}
		if !slices.ContainsFunc(servers, func(other config.NewServer) bool { return other.Name == server.Name }) {
			servers = append(servers, server)
		}
	}
	return servers, nil
}
