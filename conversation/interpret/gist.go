package interpret

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"valet/conversation/record"
	"valet/internal/loose"
)

const clockWords = `generated|fetched|retrieved|checked|refreshed|updated|synced`

var (
	// noise is what differs from one answer to the next in prose.
	noise = lazyPattern(`(?i)\b(request|trace|span|correlation)[ _-]?id\b\W*[\w-]+|` +
		`\b(took|in|elapsed|latency)\W+[\d.]+ ?(ms|milliseconds|s|seconds)\b|` +
		`\b(as of|current time|timestamp|` + clockWords + `)\b` +
		`([^\n]{0,30}?\d:\d\d[\d:.]*( ?[ap]m)?|\W+(at )?\d{10}[\d.]*)`)
	clockWithSeconds = lazyPattern(`\d?\d:\d\d:\d\d[\d.]*( ?[AaPp][Mm])?`)
	appointment      = lazyPattern(`(?i)\b(starts?|begins?|ends?|due|deadline|scheduled|when|until|next)\b`)

	// drift changes while nothing else does: an age, the query of a link that expires, or the digits of a Unix time
	// after a key such as "last_checked". Its group is what stays. driftSigns spare most records the search.
	drift = lazyPattern(`(?i)\b(?:\d+|an?) ?(?:[smhd]|secs?|mins?|` +
		`(?:second|minute|hour|day|week|month|year)s?) ago\b|` +
		`\?[^"\s?]*(?:signature|sig|token|expires)=(?:[\w%&=.,:;/+~*-]|\\u0026|\\/)*|` +
		`((?:` + clockWords + `)":\s*"?1)\d{9}[\d.]*`)
	driftSigns = []string{" ago", "ignature=", "sig=", "oken=", "xpires=", `ed":1`, `ed": 1`, `ed":"1`, `ed": "1`}
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Gist identifies what a result says as a whole. It ignores clocks and request ids, but not when something is due.
func Gist(r *Result) Guess[string] {
	var gist []byte
	if loose.IsObject(r.Structured) {
		gist = []byte(RecordGist(record.Record{Raw: r.Structured}).Likely)
	} else {
		gist = record.WithoutVolatile(withoutDrift(r.Structured))
	}
	for _, content := range r.Content {
		for line := range strings.Lines(content.Text) {
			if line = noise().ReplaceAllString(line, ""); !appointment().MatchString(line) {
				line = clockWithSeconds().ReplaceAllString(record.WithoutTimes(line), "")
			}
			gist = append(gist, withoutDrift([]byte(line))...)
		}
		gist = append(gist, content.Name+record.Digest(content.Data)...)
	}
	return guess(record.Digest(gist))
}

// RecordGist is Gist for one record.
func RecordGist(r record.Record) Guess[string] {
	r.Raw = withoutDrift(r.Raw)
	return guess(r.Digest())
}

func withoutDrift(text []byte) []byte {
	if !slices.ContainsFunc(driftSigns, func(sign string) bool { return bytes.Contains(text, []byte(sign)) }) {
		return text
	}
	return drift().ReplaceAll(text, []byte("$1"))
}
