package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// goPackage is a package as `go list` describes it, without its tests.
type goPackage struct {
	ImportPath, Dir   string
	GoFiles, CgoFiles []string
	IgnoredGoFiles    []string // Those for other platforms, or behind a tag.
	Imports, Deps     []string // Direct, and all.
}

// layers lists the product from the top down. A package belongs to the last entry that names it or a
// folder above it, and imports only from its own layer and those below.
var layers = [][]string{
	{"cmd"},
	{"daemon", "demo"},
	{"conversation"},
	{"conversation/signin"},
	{"conversation/feedback", "conversation/schedule"},
	{"conversation/browse"},
	{"conversation/chat", "conversation/tools"},
	{"conversation/turn"},
	{"conversation/action", "conversation/assistant", "conversation/dispatch"},
	{"conversation/assistant/completions", "conversation/assistant/messages", "conversation/assistant/responses"},
	{"conversation/assistant/llm"},
	{"conversation/interpret"},
	{"conversation/form", "conversation/render"},
	{"conversation/record", "conversation/schedule/when"},
	{"conversation/naming"},
	{"conversation/phrase"},
	{"access", "channel", "mcpclient", "oauthflow"},
	{"storage"},
	{"internal"},
}

// strangers names, for some folders, the folders that they must not depend on even indirectly.
var strangers = map[string][]string{
	"oauthflow":              {"mcpclient", "channel", "conversation"},
	"mcpclient":              {"oauthflow", "channel", "conversation", "storage"},
	"channel":                {"oauthflow", "mcpclient", "storage", "conversation"}, // It is given its channel.Words.
	"conversation":           {"channel/whatsapp", "channel/telegram", "channel/cloudapi", "channel/console"},
	"conversation/chat":      {"conversation/tools"}, // The model's side cannot reach a write.
	"conversation/assistant": {"conversation/action"},
	"conversation/tools":     {"conversation/chat"},
	"conversation/dispatch":  {"conversation", "oauthflow", "mcpclient"},
}

func within(importPath string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(importPath+"/", "valet/"+folder+"/") })
}

var testFolder = regexp.MustCompile(`^valet/.*test(/|$)`)

func supportsTests(importPath string) bool {
	return within(importPath, "e2e", "bench") || testFolder.MatchString(importPath)
}

func layerOf(importPath string) (layer int, found bool) {
	for i, folders := range slices.Backward(layers) {
		if within(importPath, folders...) {
			return i, true
		}
	}
	return 0, false
}

// product lists the module's packages, but for those that support tests.
func product(t *testing.T) (packages []goPackage) {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-buildvcs=false", "-json=ImportPath,Dir,GoFiles,CgoFiles,IgnoredGoFiles,Imports,Deps", "valet/...")
	list.Stderr = t.Output()
	output, err := list.Output()
	check(t, err)
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p goPackage
		check(t, decoder.Decode(&p))
		if !supportsTests(p.ImportPath) {
			packages = append(packages, p)
		}
	}
	if !slices.ContainsFunc(packages, func(p goPackage) bool { return p.ImportPath == "valet/cmd/bot" }) {
		t.Fatal("the binary is not among the packages")
	}
	return packages
}

func TestArchitecture(t *testing.T) {
	t.Parallel()
	packages := product(t)
	for name, rule := range map[string]func(*testing.T, goPackage){
		"imports run one way":             importsDownward,
		"strangers stay apart":            keepsFromStrangers,
		"one package imports whatsmeow":   leavesWhatsmeow,
		"test support stays out":          importsNoTestSupport,
		"only presets name their servers": namesNoPreset,
		"no type does everything":         keepsTypesSmall,
	} {
		t.Run(name, func(t *testing.T) {
			for _, p := range packages {
				rule(t, p)
			}
		})
	}
}

func importsDownward(t *testing.T, p goPackage) {
	own, found := layerOf(p.ImportPath)
	if !found {
		t.Errorf("%s is in no layer", p.ImportPath)
	}
	for _, imported := range p.Imports {
		if layer, ours := layerOf(imported); ours && layer < own {
			t.Errorf("%s imports %s, which is above it", p.ImportPath, imported)
		}
	}
}

func keepsFromStrangers(t *testing.T, p goPackage) {
	for folder, forbidden := range strangers {
		for _, dependency := range p.Deps {
			if within(p.ImportPath, folder) && within(dependency, forbidden...) {
				t.Errorf("%s depends on %s", p.ImportPath, dependency)
			}
		}
	}
}

func leavesWhatsmeow(t *testing.T, p goPackage) {
	for _, imported := range p.Imports {
		if strings.HasPrefix(imported, "go.mau.fi/whatsmeow") && !within(p.ImportPath, "channel/whatsapp") {
			t.Errorf("%s imports %s", p.ImportPath, imported)
		}
	}
}

func importsNoTestSupport(t *testing.T, p goPackage) {
	for _, imported := range p.Imports {
		if supportsTests(imported) || imported == "testing" || imported == "net/http/httptest" {
			t.Errorf("%s imports %s", p.ImportPath, imported)
		}
	}
}

// presetName also finds a name within an identifier, but not the end of "array".
var presetName = regexp.MustCompile(`(?i:clueso|letsrays|\brays?\b)|Rays?(\b|[A-Z_])|\bray[A-Z_]`)

func namesNoPreset(t *testing.T, p goPackage) {
	for _, file := range slices.Concat(p.GoFiles, p.CgoFiles, p.IgnoredGoFiles) {
		source, err := os.ReadFile(filepath.Join(p.Dir, file))
		check(t, err)
		if name := presetName.Find(source); name != nil && !strings.HasSuffix(file, "_test.go") {
			t.Errorf("%s/%s names %q", p.ImportPath, file, name)
		}
	}
}

var receiver = regexp.MustCompile(`(?m)^func \((?:\w+ )?\*?(\w+)`)

// keepsTypesSmall stops the conversation's handlers from gathering on one value that can reach everything.
func keepsTypesSmall(t *testing.T, p goPackage) {
	const maxMethods = 30
	if !within(p.ImportPath, "conversation") {
		return
	}
	methods := map[string]int{}
	for _, file := range p.GoFiles {
		source, err := os.ReadFile(filepath.Join(p.Dir, file))
		check(t, err)
		for _, match := range receiver.FindAllSubmatch(source, -1) {
			methods[string(match[1])]++
		}
	}
	for name, count := range methods {
		if count > maxMethods {
			t.Errorf("%s.%s has %d methods", p.ImportPath, name, count)
		}
	}
}
