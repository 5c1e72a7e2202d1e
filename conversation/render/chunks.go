package render

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// chunkSize is how many bytes of foreign text are copied, parsed or cleaned at once.
const chunkSize = 8 << 10

// chunks yields text a chunk at a time, so that a first page costs the same for any size of text.
func chunks[T string | []byte](text T) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; len(rest) > 0; {
			var chunk T
			if chunk, rest = cut(rest, chunkSize); !yield(string(chunk)) {
				return
			}
		}
	}
}

// unquotedChunks is chunks for the text of a valid JSON string, which it decodes only as far as it is read.
func unquotedChunks(quoted []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		var chunk, decoded string
		for rest := quoted[1 : len(quoted)-1]; len(rest) > 0 || decoded != ""; {
			for len(rest) > 0 && len(decoded) <= chunkSize {
				end := wholeCharacters(rest)
				piece, _ := jsontext.AppendUnquote(nil, `"`+string(rest[:end])+`"`) // It replaces invalid UTF-8.
				decoded, rest = decoded+string(piece), rest[end:]
			}
			if chunk, decoded = cut(decoded, chunkSize); !yield(chunk) {
				return
			}
		}
	}
}

// wholeCharacters returns the size of about a chunk of a JSON string's inside, ending between characters.
func wholeCharacters(inside []byte) (size int) {
	const escape = len(`\u0000`)
	for size < min(len(inside), chunkSize) {
		switch rest := inside[size:]; {
		case rest[0] != '\\':
			_, width := utf8.DecodeRune(rest)
			size += width
		case rest[1] != 'u':
			size += 2
		case rest[2]|0x20 == 'd' && strings.IndexByte("89ab", rest[3]|0x20) >= 0 && len(rest) >= 2*escape &&
			string(rest[escape:escape+2]) == `\u`:
			size += 2 * escape // A surrogate pair.
		default:
			size += escape
		}
	}
	return size
}

// cut takes at most size bytes off the front of text: whole lines if it can, else whole words.
func cut[T string | []byte](text T, size int) (head, rest T) {
	if len(text) <= size {
		return text, text[len(text):]
	}
	window := string(text[:size])
	for _, boundary := range []string{"\n\n", "\n", " "} {
		if at := strings.LastIndex(window, boundary); at >= size/4 {
			return text[:at+len(boundary)], text[at+len(boundary):]
		}
	}
	for end := size - utf8.UTFMax; size > end && !utf8.RuneStart(text[size]); {
		size--
	}
	return text[:size], text[size:]
}
