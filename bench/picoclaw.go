//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	noPeer   = "PicoClaw was not run: give the paths of its builds with -picoclaw and -picoclaw-native."
	peerNote = "PicoClaw runs as `picoclaw agent` on standard input, its lightest channel, with an empty " +
		"workspace and a static token. Its built-in tools, heartbeat and summaries are off. Its tool search is on " +
		"past the 128 tools that a provider takes, and for a job if that sends less."
)

// peer is one build of PicoClaw.
type peer struct{ name, path string }

// startPicoClaw gives the peer the same model and tools as the bot, and nothing else to reach.
func (l *lab) startPicoClaw(p peer, s servers, search bool) (_ user, processes []int) {
	var builtIn strings.Builder
	for name := range strings.FieldsSeq(`web web_fetch cron exec skills find_skills install_skill media_cleanup
		append_file edit_file list_dir load_image message read_file send_file spawn subagent write_file`) {
		fmt.Fprintf(&builtIn, `%q: {"enabled": false}, `, name)
	}
	home := l.folder()
	l.check(os.WriteFile(filepath.Join(home, "config.json"), fmt.Appendf(nil, `{
		"version": 3,
		"agents": {"defaults": {
			"model_name": "scripted", "summarize_message_threshold": 1000000, "context_window": 1000000}},
		"model_list": [{"model_name": "scripted", "provider": "openai", "model": "scripted",
			"api_base": %q, "api_keys": ["unchecked"]}],
		"heartbeat": {"enabled": false},
		"tools": {%s "mcp": {"enabled": true, "discovery": {"enabled": %t}, "servers": {
			"crm": {"enabled": true, "type": "http", "url": %q, "headers": {"Authorization": "Bearer %s"}}}}}
	}`, s.Model, &builtIn, search, s.MCP, s.Token), 0o600))

	cmd, replies := exec.Command(p.path, "--no-color", "agent"), newMailbox()
	cmd.Env = []string{"HOME=" + home, "PICOCLAW_HOME=" + home, "TMPDIR=" + home}
	process := l.start(cmd, func(line []byte) {
		if len(line) > 0 {
			replies <- string(line)
		}
	})
	say := func(text string) error {
		_, err := fmt.Fprintln(process, text)
		return err
	}
	return user{l, p.name, say, replies.next}, []int{process.pid}
}
