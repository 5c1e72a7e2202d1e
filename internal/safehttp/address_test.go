package safehttp

import "testing"

func TestSameOrigin(t *testing.T) {
	for other, want := range map[string]bool{
		"https://A.example:443/b?c": true, "https://a.example:80/": false, "http://a.example/": false,
		"https://a.example:8443/": false, "https://a.example.b.example/": false, "/mcp": false, "": false,
	} {
		if got := SameOrigin("https://a.example/mcp", other); got != want {
			t.Errorf("%q: got %v", other, got)
		}
	}
	if SameOrigin("", "") {
		t.Error("what has no origin shares one")
	}
}
