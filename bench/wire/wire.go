// Package wire holds what the benchmark's processes say to each other.
package wire

import "time"

// Line is a message on its way to a bridge's program, or a reply on its way back.
type Line struct {
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	Text string `json:"text"`
}

// Addresses is the line that the servers print once they listen.
type Addresses struct {
	MCP, Model, Ledger string
	DropSessions       string
	Settings           string // The bot's configuration for the MCP server.
	Token              string // For clients that cannot sign in.
}

// Ledger is what the servers have seen.
type Ledger struct {
	Complaints []string
	ModelBytes int64
	RoundTrips int // Up to the latest tool call, since the ledger was last read.
	Reports    int // Calls of Report.
	Refreshes  int
	Reused     int // Rotated refresh tokens that were sent again.

	// Of the refreshes after the number in the query's "since".
	People, Late int
	LeastLeft    time.Duration
}

// Report is the tool that is timed. It takes a tag, and optionally the bytes and shape of its result.
const Report = "get_report"

// FromMemory is the model's answer to a message that has no tag.
const FromMemory = "As I said."

// Answer is what only a real run of a tool says of a tag.
func Answer(tag string) string { return "answer to " + tag + "." }
