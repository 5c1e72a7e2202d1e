package interpret

import (
	"regexp"
	"strings"

	"valet/conversation/record"
	"valet/internal/loose"
)

var (
	// noise is what differs from one answer to the next in prose.
	noise = regexp.MustCompile(`(?i)\b(request|trace|span|correlation)[ _-]?id\b\W*[\w-]+|` +
		`\b(took|in|elapsed|latency)\W+[\d.]+ ?(ms|milliseconds|s|seconds)\b|\b\d+ ?[a-z]+ ago\b|` +
		`\b(as of|current time|timestamp|generated|fetched|retrieved|checked|refreshed|updated|synced)\b` +
		`([^\n]{0,30}?\d:\d\d[\d:.]*( ?[ap]m)?|\W+(at )?\d{10}[\d.]*)`)
	clockWithSeconds = regexp.MustCompile(`\d?\d:\d\d:\d\d[\d.]*( ?[AaPp][Mm])?`)
	appointment      = regexp.MustCompile(`(?i)\b(starts?|begins?|ends?|due|deadline|scheduled|when|until|next)\b`)
)

// Gist identifies what a result says as a whole. It ignores clocks and request ids, but not when something is due.
func Gist(r *Result) Guess[string] {
	gist := record.WithoutVolatile(r.Structured)
	if loose.IsObject(r.Structured) {
		gist = []byte(record.Record{Raw: r.Structured}.Digest())
	}
	for _, content := range r.Content {
		for line := range strings.Lines(content.Text) {
			if line = noise.ReplaceAllString(line, ""); !appointment.MatchString(line) {
				line = clockWithSeconds.ReplaceAllString(record.WithoutTimes(line), "")
			}
			gist = append(gist, line...)
		}
		gist = append(gist, content.Name+record.Digest(content.Data)...)
	}
	return guess(record.Digest(gist))
}
