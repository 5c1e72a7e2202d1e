package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestExampleFile(t *testing.T) {
	example := readFile(t, "../../config.example.yaml")
	equal(t, "the example as it stands", mustParse(t, example), mustParse(t, ""))

	switchedOn := regexp.MustCompile(`(?m)^( *)#([^ \n]|  )`).ReplaceAllString(example, "$1$2")
	c, err := Parse([]byte(variable.ReplaceAllString(switchedOn, "0123456789abcdef")))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "servers once all is switched on", serverNames(c), "clueso ray tickets wiki")
}

// keysOf lists the keys under a type that take a value, as the reference spells them.
func keysOf(t reflect.Type, key string) (keys []string) {
	t = indirect(t)
	if t == reflect.TypeFor[map[string]*Server]() || t == reflect.TypeFor[map[string]*Role]() {
		return keysOf(t.Elem(), key+".NAME")
	}
	if t.Kind() != reflect.Struct || len(fieldsOf(t)) == 0 {
		return []string{strings.TrimPrefix(key, ".")}
	}
	for name, field := range fieldsOf(t) {
		keys = append(keys, keysOf(field.Type, key+"."+name)...)
	}
	return keys
}

func TestReferenceListsEveryKey(t *testing.T) {
	var documented []string
	row := regexp.MustCompile("(?m)^\\| `([\\w.]+)` \\|.*\\|.*\\|$")
	for _, match := range row.FindAllStringSubmatch(readFile(t, "../../docs/configuration.md"), -1) {
		documented = append(documented, match[1])
	}
	keys := keysOf(reflect.TypeFor[Config](), "")
	for _, key := range keys {
		if !slices.Contains(documented, key) {
			t.Errorf("docs/configuration.md has no row for %s", key)
		}
	}
	for _, key := range documented {
		if !slices.Contains(keys, key) {
			t.Errorf("docs/configuration.md lists %s, which is not a key", key)
		}
	}
}
