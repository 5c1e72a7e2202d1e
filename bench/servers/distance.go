package main

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"time"
)

// distant holds every request back, and counts how many came one after another.
type distant struct {
	next  http.Handler
	delay time.Duration

	mu         sync.Mutex
	answered   int // The longest chain of requests that have been let through.
	toLastCall int // The chain that ends in the latest tool call.
}

func (d *distant) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // The next handler refuses what is cut short.
	r.Body = io.NopCloser(bytes.NewReader(body))
	d.mu.Lock()
	chain := d.answered + 1
	d.mu.Unlock()

	time.Sleep(d.delay)

	d.mu.Lock()
	d.answered = max(d.answered, chain)
	if bytes.Contains(body, []byte(`"tools/call"`)) {
		d.toLastCall = chain
	}
	d.mu.Unlock()
	d.next.ServeHTTP(w, r)
}

// takeRoundTrips returns the chain up to the latest tool call, and starts a new count.
func (d *distant) takeRoundTrips() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	chain := d.toLastCall
	d.answered, d.toLastCall = 0, 0
	return chain
}
