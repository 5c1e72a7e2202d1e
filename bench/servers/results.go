package main

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"valet/demo"
)

// writer makes up text, the same on every run.
type writer struct {
	*rand.Rand
	vocabulary []string
}

func newWriter() writer {
	return writer{rand.New(rand.NewPCG(1, 2)), strings.Fields(`the a of and to with after before fund round deck meeting partner
		terms valuation seed growth pipeline intro follow-up diligence closed asked sent wants Friday Q3 20% €2.5m Zürich café "maybe" R&D`)}
}

func (w writer) words(count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = w.vocabulary[w.IntN(len(w.vocabulary))]
	}
	return strings.Join(words, " ")
}

type record struct {
	ID     string   `json:"id"`
	Name   string   `json:"name"`
	Amount int      `json:"amount"`
	Active bool     `json:"active"`
	Labels []string `json:"labels"`
	Note   string   `json:"note"`
}

// records is structured content, repeated as text, of about size bytes in all. It has at least one record.
func records(summary string, size int) demo.Result {
	w := newWriter()
	build := func(count int) demo.Result {
		list := make([]record, count)
		for i := range list {
			list[i] = record{fmt.Sprintf("rec-%06d", i), w.words(3), w.IntN(1e7), i%4 > 0, []string{w.words(1), w.words(1)}, w.words(5 + w.IntN(20))}
		}
		return demo.Structured(struct {
			Summary string   `json:"summary"`
			Records []record `json:"records"`
		}{summary, list})
	}
	const trial = 500
	return build(max(1, size*trial/len(build(trial))))
}

// prose is one block of Markdown of about size bytes.
func prose(summary string, size int) demo.Result {
	w := newWriter()
	var text strings.Builder
	text.WriteString(summary)
	for text.Len() < size {
		fmt.Fprintf(&text, "\n\n## %s\n\n%s **%s** %s.\n\n- %s\n- [%s](https://example.com/%d)",
			w.words(4), w.words(40), w.words(2), w.words(30), w.words(8), w.words(3), w.IntN(1e6))
	}
	return demo.Text(text.String())
}
