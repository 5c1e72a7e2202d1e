package nearest

import (
	"os"
	"slices"
	"strings"
	"testing"
)

type tool struct{ name, description string }

func (t tool) text() (name, description string) { return t.name, t.description }

func names(tools []tool, query string) (list []string) {
	for _, found := range Search(tools, query, tool.text) {
		list = append(list, found.name)
	}
	return list
}

func TestSearch(t *testing.T) {
	tools := []tool{
		{"get_note", "Read one note"}, {"getUser", "Read one user"}, {"get_company", "With its notes"},
		{"archive", "Put a bill away"}, {"delete_repository", "Removes it for good."},
		{"set_state", "Whether it is closed"}, {"add_tag", "Étiquette. 添加标签"}, {"tag_add", "Add a tag"},
	}
	for query, want := range map[string]string{
		"NOTES":                    "get_note get_company", // The name before the description.
		"user":                     "getUser",
		"the bill's notes":         "get_note archive get_company",
		"which companies have a b": "get_company", // A question finds nothing by itself.
		"Close it":                 "set_state",   // Not "repos-it-ory".
		"erase":                    "delete_repository",
		"tagged":                   "add_tag tag_add",
		"TAG-ADD":                  "tag_add add_tag",
		"étiquettes":               "add_tag",
		"标签":                       "add_tag",
		"arch":                     "",
		"what is it":               "",
		"":                         "",
	} {
		if got := strings.Join(names(tools, query), " "); got != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}

// readCatalog returns the tools of testdata/catalog.txt, and the right ones for each request.
func readCatalog(tb testing.TB) (tools []tool, requests map[string][]string) {
	data, err := os.ReadFile("testdata/catalog.txt")
	if err != nil {
		tb.Fatal(err)
	}
	requests = map[string][]string{}
	for line := range strings.SplitSeq(string(data), "\n") {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if request, right, ok := strings.Cut(line, " > "); ok {
			requests[request] = strings.Fields(right)
		} else if name, description, ok := strings.Cut(line, " = "); ok {
			tools = append(tools, tool{name, description})
		} else if kind, about, ok := strings.Cut(line, ": "); ok {
			plural := strings.NewReplacer("ty.", "ties", "ry.", "ries", ".", "s").Replace(kind + ".")
			about = strings.ReplaceAll(kind, "_", " ") + ", " + about + ". "
			tools = append(tools,
				tool{"create_" + kind, "Create one " + about + "Returns the new record's id."},
				tool{"delete_" + kind, "Delete one " + about + "This cannot be undone."},
				tool{"get_" + kind, "Retrieve one " + about + "Use list_" + plural + " to find its id."},
				tool{"list_" + plural, "List each " + about + "Results can be filtered and come in pages."},
				tool{"update_" + kind, "Update one " + about + "Fields that are left out do not change."})
		}
	}
	return tools, requests
}

func TestTheRightToolIsAmongTheFirstThreeForNineOfTenRequests(t *testing.T) {
	tools, requests := readCatalog(t)
	missed := 0
	for request, right := range requests {
		found := names(tools, request)
		found = found[:min(len(found), 3)]
		if !slices.ContainsFunc(found, func(name string) bool { return slices.Contains(right, name) }) {
			missed++
			t.Logf("%q found %v, want one of %v", request, found, right)
		}
	}
	t.Logf("missed %d of %d requests, on %d tools", missed, len(requests), len(tools))
	if len(tools) < 300 || len(requests) < 50 || missed*10 > len(requests) {
		t.Fail()
	}
}

func BenchmarkSearch(b *testing.B) {
	tools, _ := readCatalog(b)
	for b.Loop() {
		Search(tools, "add a comment to the open ticket", tool.text)
	}
}

func TestSearchPrefersWhatFitsTheWholeRequest(t *testing.T) {
	tools := []tool{
		{"get_file", "Read a file."}, {"create_ticket", "Report a problem."}, {"add_comment", ""}, {"add_task", ""},
		{"read_change", "Get a change. With its diff and files."},
	}
	for query, want := range map[string]string{
		"file a bug": "create_ticket", "create a to-do": "add_task", "diff of the files in a change": "read_change",
	} {
		if got := names(tools, query); got[0] != want {
			t.Errorf("%q found %q, want %s first", query, got, want)
		}
	}
}
