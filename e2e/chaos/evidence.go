package main

import (
	"strings"
	"time"

	"valet/demo"
)

// evidence is what was seen from outside the bot: on the users' phones, at the server and on disk.
type evidence struct {
	Chats       []*chat
	Ledger      demo.Ledger
	Refreshes   []refresh
	Echoes      []echo
	Faults      int
	Grace       time.Duration // For how long the issuer repeated its answer to a spent token.
	Disruptions []disruption
	Outages     []outage
	Due         map[string]int // How often each user's schedule was made due. Nil on SQLite.

	bearers map[string]bool // The access tokens that came with a call.
	visible sightings
}

func (e *evidence) replicated() bool { return e.Due != nil }

// chat is one user's side of the story.
type chat struct {
	User        string
	Exchanges   []exchange
	Heard       []heard // Every reply, in order.
	Writes      []write
	Redelivered int
	LastRead    time.Time // When the read was sent that showed all to be well at the end. Zero if none did.
}

// exchange is an acknowledged message, and the replies up to the answer to the marker behind it.
type exchange struct {
	Text    string
	Replica int
	Answers []string
	Took    time.Duration
	Closed  bool // The marker was answered.
}

func (e exchange) said(words ...string) bool { return says(strings.Join(e.Answers, "\n"), words...) }

type heard struct {
	At   time.Time
	Text string
}

// write is a request to add a note that no other request has.
type write struct {
	Note     string
	Approved bool
	Outcome  exchange // Of the yes or no, if one was sent.
}

// refresh is a request to rotate a grant's tokens that reached the issuer.
type refresh struct {
	Person         string
	Presented      string
	Access         string // The token issued or repeated, or empty for a refusal.
	Reused         bool   // The presented token had been rotated already, so the grant was revoked.
	HungUp         bool   // The answer was withheld.
	Arrived, Ended time.Time
}

// echo is one run of the reading tool.
type echo struct {
	Person, Tag  string
	Began, Ended time.Time
	Abandoned    bool // Its caller had left by the end.
}

// act is something done to a deployment.
type act string

const (
	kill    act = "SIGKILL"
	pause   act = "pause past the lease"
	restart act = "database restart"
)

type disruption struct {
	Act       act
	From, To  time.Time
	Restarted time.Time // When a killed process was replaced.
}

// The bot's words, by which users and the judge tell what happened.
const (
	wordsMarker    = "I don't know /mark"
	wordsSetAside  = "have set it aside"
	wordsConnected = "Connected to "
	wordsSignedIn  = "You signed in, but"
	wordsLink      = "/authorize?"
	wordsEnded     = "sign-in has ended. Send /connect"
	wordsQuestion  = "Reply yes or no."
	wordsNoneOpen  = "I have no question open"
	wordsDone      = "Add note: sent."
	wordsUnknown   = "unknown"
	wordsScheduled = "Scheduled every"
	wordsRun       = "Scheduled, "
)

// says reports whether text has any of words.
func says(text string, words ...string) bool {
	for _, w := range words {
		if strings.Contains(text, w) {
			return true
		}
	}
	return false
}

func isScheduledRun(text string) bool { return strings.HasPrefix(text, wordsRun) }

// isNotice tells the sweep's news of an ended sign-in from the answer to a call, which brings a link.
func isNotice(text string) bool { return !isScheduledRun(text) && says(text, wordsEnded) }
