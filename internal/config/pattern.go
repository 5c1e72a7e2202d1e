package config

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

var (
	patternCharacters = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([\pL\pM\pN_./:*?\]\\-]|\[\^?)+$`)
	})

	// Well-formed patterns that were meant as something else: a list item without its space,
	// a regular expression, a list in quotes, the end of a sentence.
	misreadPattern = regexp.MustCompile(`^-|(^|[_-])\.\*|^\[[^\]]*\]$|[.:]$`)
)

// Matches reports whether name fits one of the list's patterns.
func (l List) Matches(name string) bool {
	return slices.ContainsFunc(l, func(pattern string) bool {
		matched, _ := path.Match(foldTool(pattern), foldTool(name)) // Patterns are checked on loading.
		return matched
	})
}

// Unmatched returns the patterns that fit none of names.
func (l List) Unmatched(names []string) []string {
	fitsOne := func(pattern string) bool { return slices.ContainsFunc(names, List{pattern}.Matches) }
	return slices.DeleteFunc(slices.Clone(l), fitsOne)
}

// foldTool drops letter case and width, and hides slashes from path.Match, whose * stops at one.
func foldTool(name string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFKC.String(name)), "/", "\x00")
}

// UnmatchedPatterns returns, by their keys, the server's patterns that fit none of its tools.
func (s *Server) UnmatchedPatterns(tools []string) map[string][]string {
	lists := map[string]List{
		"tools.include":      s.Tools.Include,
		"tools.exclude":      s.Tools.Exclude,
		"tools.read_only":    s.Tools.ReadOnly,
		"tools.allow_always": s.Tools.AllowAlways,
		"verify":             slices.Sorted(maps.Keys(s.Verify)),
	}
	unmatched := map[string][]string{}
	for key, patterns := range lists {
		if idle := patterns.Unmatched(tools); len(idle) > 0 {
			unmatched[key] = idle
		}
	}
	return unmatched
}

func (r *reader) checkTools(section string, s *Server) {
	r.checkSelection(section+".tools", s.Tools.Selection)
	r.checkPatterns(section+".tools.read_only", s.Tools.ReadOnly)
	r.checkPatterns(section+".tools.allow_always", s.Tools.AllowAlways)
	for pattern := range s.Verify {
		r.checkPattern(child(section+".verify", pattern), pattern)
	}
}

func (r *reader) checkSelection(section string, s Selection) {
	r.checkPatterns(section+".include", s.Include)
	r.checkPatterns(section+".exclude", s.Exclude)
	r.refuseEmpty(section+".include", s.Include, `lists no tool; name the tools to offer, or write "*" for all`)
}

func (r *reader) checkPatterns(key string, patterns List) {
	for i, pattern := range patterns {
		r.checkPattern(item(key, i), pattern)
	}
}

// checkPattern refuses what could match no tool: under exclude, that would leave the tool on offer.
func (r *reader) checkPattern(key, pattern string) {
	if _, err := parseBool(pattern); err == nil { // read_only: true would seem to forbid writes.
		r.fail(key, "expected tool names, not a switch; to offer only some tools, list them under tools.include")
		return
	}
	_, err := path.Match(pattern, "")
	if err != nil || !patternCharacters().MatchString(pattern) || misreadPattern.MatchString(pattern) {
		r.fail(key, "expected one tool name or pattern, such as get_*, with ? for any unusual character; "+
			"write several as [get_*, list_*]")
	}
}
