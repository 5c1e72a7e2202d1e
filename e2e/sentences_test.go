package e2e

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// inEnglish names the functions whose English no user reads.
var inEnglish = map[string]string{
	"chat.OnWrite":      "for the model",
	"chat.forModel":     "for the model",
	"chat.resourceText": "for the model",
	"chat.Unattended":   "a key, to say each refusal once",
	"schedule.same":     "only compared",
	"signin.adopt":      "stored, and shown only in English",
}

// TestNoSentenceForUsersLiesOutsidePhrase finds words that are written where text for a user is made, and sentences
// that are spelled out in no language. TestNoEnglishReachesWhoReadsAnotherLanguage finds what comes by other ways.
func TestNoSentenceForUsersLiesOutsidePhrase(t *testing.T) {
	t.Parallel()
	c, excused := newChecker(t), map[string]bool{}
	for _, p := range product(t) {
		speaks := slices.Contains(p.Deps, "valet/channel") && !within(p.ImportPath, "conversation/phrase")
		if !speaks || !within(p.ImportPath, "conversation", "channel", "daemon/web") && p.ImportPath != "valet/daemon" {
			continue
		}
		sources := map[string]any{}
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
			sources[filepath.Join(p.Dir, name)] = nil
		}
		for _, s := range c.strays(t, p.ImportPath, sources) {
			if excused[s.function] = true; inEnglish[s.function] == "" {
				t.Errorf("%s, in %s", s.what, s.function)
			}
		}
	}
	for function := range inEnglish {
		if !excused[function] {
			t.Errorf("%s needs no excuse any more", function)
		}
	}

	t.Run("the check finds each kind", func(t *testing.T) {
		found := c.strays(t, "sample", map[string]any{"sample.go": `package sample
			import ("fmt"; "valet/channel"; "valet/conversation/phrase")
			const sorry = "Sorry"
			func verbatim(name string) phrase.Text { return phrase.Verbatim("No " + name) }
			func argument() phrase.Text            { return phrase.NotConnected(sorry) }
			func added() channel.Text              { return channel.Text{}.Add(channel.Plain, "Try again.") }
			func span() channel.Text               { return channel.Text{{Text: "Try again."}} }
			func button() channel.Choice           { return channel.Choice{Label: "Retry"} }
			func spelled() string                  { return phrase.TryLater.String() }
			func printed() string                  { return fmt.Sprint(phrase.TryLater) }
			func fine(name string) phrase.Text     { return phrase.Verbatim("/connect " + name) }`})
		var functions []string
		for _, s := range found {
			functions = append(functions, strings.TrimPrefix(s.function, "sample."))
		}
		want := []string{"verbatim", "argument", "added", "span", "button", "spelled", "printed"}
		if !slices.Equal(functions, want) {
			t.Errorf("got %v", found)
		}
	})
}

// checker type-checks packages against the compiled ones that they import.
type checker struct {
	files    *token.FileSet
	importer types.Importer
}

func newChecker(t *testing.T) checker {
	list := exec.CommandContext(t.Context(),
		"go", "list", "-buildvcs=false", "-export", "-deps", "-f={{.ImportPath}}={{.Export}}", "valet/daemon")
	list.Stderr = t.Output()
	output, err := list.Output()
	check(t, err)
	compiled, files := map[string]string{}, token.NewFileSet()
	for line := range strings.Lines(string(output)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), "=")
		compiled[path] = file
	}
	open := func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) }
	return checker{files, importer.ForCompiler(files, "gc", open)}
}

type stray struct{ function, what string }

// strays checks one package. A file's source is read from the disk if it is nil.
func (c checker) strays(t *testing.T, importPath string, sources map[string]any) (found []stray) {
	var files []*ast.File
	for name, source := range sources {
		file, err := parser.ParseFile(c.files, name, source, 0)
		check(t, err)
		files = append(files, file)
	}
	info := typed{&types.Info{Types: map[ast.Expr]types.TypeAndValue{}}}
	p, err := (&types.Config{Importer: c.importer, FakeImportC: true}).Check(importPath, c.files, files, info.Info)
	check(t, err)
	for _, file := range files {
		for _, declaration := range file.Decls {
			name := filepath.Base(c.files.Position(file.Pos()).Filename)
			if function, ok := declaration.(*ast.FuncDecl); ok {
				name = function.Name.Name
			}
			for node := range ast.Preorder(declaration) {
				if what := info.fault(node); what != "" {
					found = append(found, stray{p.Name() + "." + name, c.files.Position(node.Pos()).String() + ": " + what})
				}
			}
		}
	}
	return found
}

type typed struct{ *types.Info }

func (i typed) is(e ast.Expr, names ...string) bool {
	t := i.TypeOf(e)
	return t != nil && slices.Contains(names, filepath.Base(t.String()))
}

func (i typed) fault(node ast.Node) string {
	switch node := node.(type) {
	case *ast.SelectorExpr:
		if node.Sel.Name == "String" && i.is(node.X, "phrase.Text") {
			return "a sentence is spelled out in no language"
		}
	case *ast.CompositeLit:
		if i.is(node, "channel.Span", "channel.Choice") {
			return i.wordsIn(node.Elts)
		}
	case *ast.CallExpr:
		called := types.ExprString(node.Fun)
		isSentence := func(e ast.Expr) bool { return i.is(e, "phrase.Text") }
		if strings.HasPrefix(called, "fmt.") && slices.ContainsFunc(node.Args, isSentence) {
			return "a sentence is printed in no language"
		}
		method, _ := node.Fun.(*ast.SelectorExpr)
		builds := method != nil && i.is(method.X, "channel.Builder")
		if builds || called == "g.Text" || i.is(node, "phrase.Text", "channel.Text") {
			return i.wordsIn(node.Args)
		}
	}
	return ""
}

// word is any but a command, or the name of a setting.
var word = regexp.MustCompile(`(^|[\s(“])\pL{2,}([\s,:!?)”]|\.?$)`)

// wordsIn looks at constants, also where they are joined to other text or formatted with it.
func (i typed) wordsIn(expressions []ast.Expr) string {
	for _, e := range expressions {
		var parts []ast.Expr
		switch e := e.(type) {
		case *ast.SelectorExpr:
			if types.ExprString(e.X) == "phrase" {
				continue
			}
		case *ast.KeyValueExpr:
			parts = []ast.Expr{e.Value}
		case *ast.BinaryExpr:
			parts = []ast.Expr{e.X, e.Y}
		case *ast.CallExpr:
			if called := types.ExprString(e.Fun); strings.HasPrefix(called, "fmt.") || called == "cmp.Or" {
				parts = e.Args
			}
		}
		if what := i.wordsIn(parts); what != "" {
			return what
		}
		v := i.Types[e].Value
		if parts == nil && v != nil && v.Kind() == constant.String && word.MatchString(constant.StringVal(v)) {
			return fmt.Sprintf("the words %s are not in phrase", v)
		}
	}
	return ""
}
