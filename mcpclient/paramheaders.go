package mcpclient

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"valet/internal/loose"

	"golang.org/x/net/http/httpguts"
)

const headerKeyword = "x-mcp-header"

// paramHeaders maps each header that a tool's schema asks for to the path of the argument that it mirrors.
type paramHeaders map[string][]string

// findParamHeaders fails for a schema that misuses the keyword. The specification has such a tool left out.
func findParamHeaders(schema json.RawMessage) (paramHeaders, error) {
	if !bytes.Contains(schema, []byte(headerKeyword)) {
		return nil, nil
	}
	if loose.TooMany(loose.AnyLevel, schema) {
		return nil, errors.New("its schema is too large to search for " + headerKeyword)
	}
	var root any
	if err := json.Unmarshal(schema, &root); err != nil {
		return nil, err
	}
	found := paramHeaders{}
	return found, found.collect(root, nil, true)
}

// collect walks a schema. direct says that path leads to it through "properties" alone.
func (h paramHeaders) collect(node any, path []string, direct bool) error {
	var errs []error
	if alternatives, ok := node.([]any); ok {
		for _, alternative := range alternatives {
			errs = append(errs, h.collect(alternative, nil, false))
		}
	}
	schema, _ := node.(map[string]any)
	for keyword, value := range schema {
		switch keyword {
		case headerKeyword:
			errs = append(errs, h.add(value, schema["type"], path, direct))
		case "const", "default", "enum", "examples": // Data, not schemas.
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			named, _ := value.(map[string]any)
			for name, child := range named {
				errs = append(errs, h.collect(child, append(slices.Clip(path), name), direct && keyword == "properties"))
			}
		default:
			errs = append(errs, h.collect(value, nil, false))
		}
	}
	return errors.Join(errs...)
}

func (h paramHeaders) add(value, kind any, path []string, direct bool) error {
	name, _ := value.(string)
	header := http.CanonicalHeaderKey("Mcp-Param-" + name)
	switch {
	case !direct || len(path) == 0:
		return errors.New(headerKeyword + " is not on a plain property")
	case kind != "string" && kind != "integer" && kind != "boolean":
		return errors.New(headerKeyword + " is not on a string, integer or boolean")
	case !httpguts.ValidHeaderFieldName(name) || h[header] != nil:
		return errors.New(headerKeyword + " is not a valid and unique header name")
	}
	h[header] = path
	return nil
}

// of returns the headers for a call's arguments.
func (h paramHeaders) of(arguments json.RawMessage) http.Header {
	if len(h) == 0 {
		return nil
	}
	header := http.Header{}
	for name, path := range h {
		value := arguments
		for _, key := range path {
			value = loose.AsObject(value)[key]
		}
		if text, ok := loose.Scalar(value); ok {
			header.Set(name, headerValue(text))
		}
	}
	return header
}

// headerValue wraps in base64 whatever would not survive as a header.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) || strings.TrimSpace(text) != text ||
		strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}
