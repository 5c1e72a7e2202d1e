package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

const maxSecretFile = 1 << 20

// variable captures a name and its fallback, or else a file's path, which may itself hold variables.
var variable = regexp.MustCompile(
	`\$\$\{|\$\{([A-Za-z_]\w*)(:-[^}]*)?\}|\$\{file:((?:\$\{\w+(?::-[^{}]*)?\}|[^{}])+)\}|\$\{`)

// expand replaces ${NAME} and ${NAME:-fallback} from the environment, ${file:PATH} from a file, and $${ with ${.
func (r *reader) expand(text, key string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return variable.ReplaceAllStringFunc(text, func(match string) string {
		parts := variable.FindStringSubmatch(match)
		name, fallback, path := parts[1], parts[2], strings.TrimSpace(parts[3])
		value, isSet := os.LookupEnv(name)
		switch {
		case match == "$${":
			return "${"
		case path != "":
			content, err := readSecret(r.absolute(key, r.expand(path, key), r.folder))
			if err != nil && !r.lenient {
				r.fail(key, "the file %s cannot be used: %v", path, cmp.Or(errors.Unwrap(err), err))
			}
			return cmp.Or(content, "unset")
		case name == "":
			r.fail(key, "write a variable as ${NAME}, a file as ${file:PATH}, and a literal ${ as $${")
		case r.lenient:
			return cmp.Or(value, "unset")
		case !isSet && fallback == "":
			r.fail(key, "the environment variable %s is not set", name)
		case strings.TrimSpace(value) == "" && fallback == "": // Or "${HOST}:8481" would listen on every interface.
			r.fail(key, "the environment variable %s is empty; write ${%[1]s:-} if it may be", name)
		}
		return cmp.Or(value, strings.TrimPrefix(fallback, ":-"))
	})
}

// readSecret returns a file's text without the space around it. It refuses a pipe, which would stall a reload.
func readSecret(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxSecretFile) {
		return "", errors.New("expected a regular file of at most 1 MiB")
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrPermission) { // In a container, the user is seldom the one who made the file.
		return "", fmt.Errorf("user %d may not read it", os.Geteuid())
	}
	text := strings.TrimSpace(decode(string(content)))
	if err == nil && text == "" {
		err = errors.New("it is empty")
	}
	return text, err
}
