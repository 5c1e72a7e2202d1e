package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func utf16(text string) string {
	text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return text
}

func TestAValueComesFromAFile(t *testing.T) {
	for _, content := range []string{"s3${cr3t}", "s3${cr3t}\n", "\ufeffs3${cr3t}\r\n", utf16("s3${cr3t}\r\n")} {
		path := tempFile(t, "name: <${file:my key}> <${file:${VALET_TEST_FOLDER}/my key}> $${file:my key}")
		t.Setenv("VALET_TEST_FOLDER", filepath.Dir(path))
		if err := os.WriteFile(filepath.Join(filepath.Dir(path), "my key"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "name", c.Name, "<s3${cr3t}> <s3${cr3t}> ${file:my key}")
	}
}

func TestAFileThatCannotBeUsed(t *testing.T) {
	for path, want := range map[string]string{
		"missing":                "no such file",
		"":                       "${file:PATH}",
		t.TempDir():              "regular file",
		tempFile(t, " \n"):       "it is empty",
		tempFile(t, "s3cr3t\nb"): "on one line",
	} {
		_, err := Parse([]byte("servers:\n  ray:\n    headers:\n      X-Key: ${file:" + path + "}"))
		if err == nil || !strings.HasPrefix(err.Error(), "line 4: ") || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%q gave %v, want %q", path, err, want)
		}
	}
}

// Under systemd the variable is set, and for the admin's commands it is not.
func TestAFilesFolderMayHaveAFallback(t *testing.T) {
	stored, loaded := tempFile(t, "stored"), tempFile(t, "loaded")
	text := "name: ${file:${VALET_TEST_FOLDER:-" + filepath.Dir(stored) + "}/" + filepath.Base(stored) + "}"
	equal(t, "name without the variable", mustParse(t, text).Name, "stored")
	t.Setenv("VALET_TEST_FOLDER", filepath.Dir(loaded))
	equal(t, "name with the variable", mustParse(t, text).Name, "loaded")
}

func TestAFileWhoseTextDoesNotFitItsKey(t *testing.T) {
	hidden := strings.Repeat("c0de", 16)
	for _, c := range []struct{ text, content, want string }{
		{"key_file: FILE", hidden + "\n", "not the key"},
		{"key_file: FILE", hidden + "\n" + hidden + "\n", "not the key"},
		{"model: {base_url: 'http://localhost/v1', name: m, api_key: 'FILE'}", hidden + "\nold", "on one line"},
		{"dashboard: {token: 'FILE'}", hidden + "\x9f\xe2", "on one line"},
	} {
		_, err := Parse([]byte(strings.Replace(c.text, "FILE", "${file:"+tempFile(t, c.content)+"}", 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), hidden) {
			t.Errorf("%s gave %v, want %q", c.text, err, c.want)
		}
	}
}

func TestLoadDataDirOverlooksMistakes(t *testing.T) {
	for _, text := range []string{
		`{"colour": "a", "data_dir": "here"}`, `{"name": "a" "log": {}, "data_dir": "here", "servers": {}}`,
		"{\n\t\"data_dir\": \"here\",\n", "{data_dir: here, colour: a}", utf16("data_dir: here # Why.\r\nname: [\r\n"),
	} {
		path := tempFile(t, text)
		if c, err := LoadDataDir(path); err != nil || c.DataDir != filepath.Join(filepath.Dir(path), "here") {
			t.Errorf("%q gave %+v, %v", text, c, err)
		}
	}
}

func TestAFileInUTF16CanBeEdited(t *testing.T) {
	path := tempFile(t, utf16("name: Zoë\r\nservers:\r\n  ray:\r\n"))
	if err := AddServer(path, NewServer{Name: "clueso"}); err != nil {
		t.Fatal(err)
	}
	equal(t, "file", readFile(t, path), "\ufeffname: Zoë\r\nservers:\r\n  clueso: {preset: clueso}\r\n  ray:\r\n")
}
