package assistant

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"valet/conversation/interpret"
	"valet/conversation/record"
	"valet/mcpclient"
)

const (
	pageBytes    = 16 << 10  // Of a result, for the model at one time.
	maxLongBytes = 256 << 10 // Of all results that are kept for paging.
)

// longResult is a result that the model has seen only a part of.
type longResult struct {
	excerpt
	ID   int
	From string `json:",omitzero"` // As in openCall.
	Past bool   `json:",omitzero"` // It is from the turn before the current one.
}

// outcomeNote spells out what is easy to misread in a result.
func outcomeNote(result *interpret.Result) string {
	switch result.Outcome {
	case interpret.Failed:
		return "The tool reported a failure.\n"
	case interpret.NeedsResolution:
		return "Nothing was written. Put the server's question to the user.\n"
	case interpret.Proposed:
		return "This is a proposal that awaits review; it is not applied.\n"
	default:
		return ""
	}
}

// resultText is a result's words. Binary content is only named.
func resultText(structured []byte, content []mcpclient.Content) string {
	var parts []string
	if len(structured) > 0 {
		parts = append(parts, string(structured))
	}
	for _, c := range content {
		if c.Type != "text" {
			parts = append(parts, "["+strings.Join(strings.Fields(c.Type+" "+c.MIME+" "+c.Name+" "+c.URI), " ")+"]")
		}
		if c.Text != "" {
			parts = append(parts, c.Text)
		}
	}
	return cmp.Or(strings.Join(parts, "\n"), "(empty)")
}

// excerpt is as much of some data as is ever kept.
type excerpt struct {
	Text string `json:"-"` // Stored apart.
	Full int    // The size of the whole.
}

func excerptOf(data string, limit int) excerpt {
	data = scrub(data)
	return excerpt{strings.Clone(clip(data, limit)), len(data)} // A copy, so that the rest can be freed.
}

// finding is data after a note of our own. It holds no more than the model can be shown, so that a large result
// leaves memory with its share of the budget.
type finding struct {
	note  string
	data  excerpt
	whole excerpt // If data is a shorter form of it.
}

// minSaving is the number of bytes that a shorter form has to save, to be worth the note about it.
const minSaving = 400

func findingOf(result *interpret.Result) finding {
	f, whole := finding{note: outcomeNote(result)}, resultText(result.Structured, result.Content)
	if len(result.Structured) > minSaving && result.Outcome != interpret.Failed {
		if short := record.Compact(result.Structured); len(short)+minSaving < len(result.Structured) {
			f.data = excerptOf(resultText(short, result.Content), maxLongBytes/2)
			f.whole = excerptOf(whole, maxLongBytes-len(f.data.Text))
			return f
		}
	}
	f.data = excerptOf(whole, maxLongBytes)
	return f
}

// present answers a call with data after a note of our own.
func (h *History) present(call *openCall, note, data string) {
	call.Result = h.show(finding{note: note, data: excerptOf(data, maxLongBytes)}, call.From)
}

// show returns the first page of what a server wrote, and keeps the rest for readMore.
func (h *History) show(f finding, server string) string {
	if f.whole.Full > 0 {
		f.note += fmt.Sprintf("Shortened: empty fields, API links and some detail are left out. "+
			"For all of it, call %s with result=%d and page=1.\n", readMore, h.keep(f.whole, server).ID)
	}
	if f.data.Full <= pageBytes {
		return f.note + fence(f.data.Text)
	}
	return f.note + h.keep(f.data, server).page(1)
}

// keep adds a long result, and drops the oldest to make room.
func (h *History) keep(data excerpt, server string) longResult {
	h.serial++
	h.long = append(h.long, longResult{ID: h.serial, From: server, excerpt: data})
	total := 0
	for i, r := range slices.Backward(h.long) {
		total += len(r.Text)
		if total > maxLongBytes {
			h.long = h.long[i+1:]
			break
		}
	}
	return h.long[len(h.long)-1]
}

// page answers a call with one page of a long result.
func (h *History) page(call *openCall, id, number int) {
	i := slices.IndexFunc(h.long, func(r longResult) bool { return r.ID == id })
	if i < 0 {
		call.Result = "That result is no longer kept. Read afresh what you need; do not repeat a write for it."
		return
	}
	call.Result, call.From = h.long[i].page(number), h.long[i].From
}

// page counts from 1.
func (r longResult) page(number int) string {
	pages := (len(r.Text) + pageBytes - 1) / pageBytes
	if number < 1 || number > pages {
		return fmt.Sprintf("That result has pages 1 to %d.", pages)
	}
	shown := fence(r.Text[boundary(r.Text, (number-1)*pageBytes):boundary(r.Text, number*pageBytes)])
	switch {
	case number < pages:
		return fmt.Sprintf("%s\nPage %d of %d. For more, call %s with result=%d and page=%d.",
			shown, number, pages, readMore, r.ID, number+1)
	case r.Full > len(r.Text):
		return fmt.Sprintf("%s\nThe last page. Another %d bytes were cut: ask the tool for less.",
			shown, r.Full-len(r.Text))
	default:
		return shown + "\nThe last page."
	}
}

// ageLongResults keeps a long result for one more turn, in which the user may ask for the rest.
func (h *History) ageLongResults() {
	h.long = slices.DeleteFunc(h.long, func(r longResult) bool { return r.Past })
	for i := range h.long {
		h.long[i].Past = true
	}
}
