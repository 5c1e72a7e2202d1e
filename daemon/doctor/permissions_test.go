package doctor

import (
	"io/fs"
	"strings"
	"testing"
)

func TestAdviceOnPermissionsLeavesTheBotItsWayIn(t *testing.T) {
	bot := identity{user: 7, groups: []int{7, 9}}
	own, volume := file{"data", 0o700, 7, 7}, file{"data", fs.ModeSetgid | 0o770, 0, 9}
	for name, c := range map[string]struct {
		data          []file
		configuration file
		want          string
	}{
		"all is tight":      {[]file{own, {"key", 0o640, 0, 7}}, file{"config", 0o644, 0, 0}, ""},
		"its own key":       {[]file{own, {"key", 0o660, 7, 7}}, file{}, `Run: chmod go-rwx "key"`},
		"root's key":        {[]file{own, {"key", 0o644, 0, 0}}, file{}, `Run: chown 7 "key" && chmod go-rwx "key"`},
		"the configuration": {[]file{own}, file{"config", 0o660, 0, 7}, `Run: chmod go-w "config"`},
		"an fsGroup":        {[]file{volume, {"key", 0o660, 7, 9}}, file{}, ""},
		"one open to all":   {[]file{{"data", fs.ModeSetgid | 0o777, 0, 9}}, file{}, `Run: chmod o-rwx "data"`},
		"another group":     {[]file{volume, {"key", 0o660, 7, 7}}, file{}, `Run: chmod go-rwx "key"`},
		"a shared folder":   {[]file{{"data", 0o770, 0, 9}}, file{}, `Run: chown 7 "data" && chmod go-rwx "data"`},
	} {
		if got := strings.Join(bot.tighten(c.data, c.configuration), "\n"); got != c.want {
			t.Errorf("%s: the advice is %q, want %q", name, got, c.want)
		}
	}
}
