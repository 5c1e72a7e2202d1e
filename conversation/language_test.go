package conversation

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"valet/channel"
	"valet/conversation/phrase"
	"valet/internal/locale"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestNoEnglishReachesWhoReadsAnotherLanguage plays every English transcript in German. No three words in a row of
// a reply may be from a string in the bot's code, unless a server, the model or the user has written them too.
func TestNoEnglishReachesWhoReadsAnotherLanguage(t *testing.T) {
	own := runsInCode(t, isProduct, ".", "../oauthflow", "../mcpclient", "../channel")
	for run := range runsInCode(t, isServer, "../demo", "directives_test.go") {
		delete(own, run)
	}
	if !own["reply with a"] {
		t.Fatal("the bot's sentences were not found")
	}
	eachTranscript(t, func(t *testing.T, file string, archive *txtar.Archive) {
		if strings.Contains(file, "language") { // These set one of their own.
			return
		}
		settings, script := partsOf(archive)
		given := map[string]bool{}
		addRuns(given, settings+printedLine.ReplaceAllString(script, ""))
		addRuns(given, phrase.LanguageOffer("").String()) // The scripts answer in English.
		addRuns(given, "bot users allow id")

		w := newWorld(t, settings, "language: de\n")
		play(w, script)

		for _, reply := range w.replies() {
			if reply.Language != locale.German || slices.ContainsFunc(reply.Choices, isEnglishButton) {
				t.Errorf("a reply in %v has the buttons %v", reply.Language, reply.Choices)
			}
			said := map[string]bool{}
			addRuns(said, reply.Text.String())
			for run := range said {
				if own[run] && !given[run] {
					t.Errorf("%q is English in:\n%.600s", run, reply.Text)
					break
				}
			}
		}
	})
}

var (
	printedLine = regexp.MustCompile(`(?m)^  .*`)
	wordsInARow = regexp.MustCompile(`[A-Za-z']+( [A-Za-z']+){2,}`)
)

func isEnglishButton(c channel.Choice) bool {
	return slices.Contains([]string{"Yes", "No", "Skip", "Default", "Done"}, c.Label)
}

func addRuns(runs map[string]bool, text string) {
	for _, row := range wordsInARow.FindAllString(text, -1) {
		for words := strings.Fields(strings.ToLower(row)); len(words) >= 3; words = words[1:] {
			runs[strings.Join(words[:3], " ")] = true
		}
	}
}

func isProduct(path string) bool {
	return !strings.HasSuffix(path, "_test.go") && !strings.Contains(path, "test/")
}

// isServer reports whether a file holds what the tests' servers say.
func isServer(path string) bool {
	return path == "directives_test.go" || !strings.HasSuffix(path, "_test.go")
}

func runsInCode(t *testing.T, wanted func(path string) bool, folders ...string) map[string]bool {
	runs := map[string]bool{}
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || !wanted(path) {
				return err
			}
			source, err := os.ReadFile(path)
			var s scanner.Scanner
			s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
			for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
				if text, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
					addRuns(runs, text)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return runs
}
