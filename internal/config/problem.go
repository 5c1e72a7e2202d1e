package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"valet/internal/nearest"
)

// Problem is one mistake in a file. It never quotes a value, since any may be a secret.
type Problem struct {
	Line    int
	Key     string // Such as "servers.notes.url".
	Message string
}

// Error lists all that is wrong with a configuration, in the order of its lines.
type Error struct {
	File     string
	Problems []Problem
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		place := fmt.Sprintf("line %d: ", problem.Line)
		if e.File != "" {
			place = fmt.Sprintf("%s:%d: ", e.File, problem.Line)
		}
		if problem.Key != "" {
			place += problem.Key + ": "
		}
		lines[i] = place + problem.Message
	}
	return strings.Join(lines, "\n")
}

// fail records a problem with a key, on its line or else on that of the nearest section around it.
// Only the first is kept for a key and what lies under it: later ones follow from that one.
func (r *reader) fail(key, format string, args ...any) {
	line := 0
	for section := key; section != ""; section = section[:max(0, strings.LastIndexAny(section, ".["))] {
		if r.failed[section] {
			return
		}
		line = cmp.Or(line, r.lines[section], r.blank[section])
	}
	r.failed[key] = true
	r.problems = append(r.problems, Problem{max(line, 1), key, fmt.Sprintf(format, args...)})
}

func (r *reader) failure(file string) error {
	if len(r.problems) == 0 {
		return nil
	}
	slices.SortFunc(r.problems, func(a, b Problem) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Key, b.Key)) })
	return &Error{file, r.problems}
}

// child names a key within a section. A forgotten space or colon turns a secret into a key,
// so one that does not look like a word is cut short.
func child(section, key string) string {
	if words := keyWords.FindString(key); len(words) < len(key) || len(key) > 40 {
		key = words[:min(len(words), 8)] + "…"
	}
	if section == "" {
		return key
	}
	return section + "." + key
}

var keyWords = regexp.MustCompile(`^[\pL_*?/.\[\]-]*(\d{1,2}([_-][\pL_*-]*|\pL*$))?`)

func didYouMean(word string, candidates []string) string {
	best, _ := nearest.Name(word, slices.Sorted(slices.Values(candidates)))
	return fmt.Sprintf("did you mean %q?", best)
}
