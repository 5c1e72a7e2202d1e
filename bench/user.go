//go:build linux

package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"valet/bench/wire"
	"valet/demo/demotest"
)

const replyTimeout = 30 * time.Second

// user is someone at a phone, on any network.
type user struct {
	*lab
	name string
	say  func(text string) error
	next func(context.Context) (string, error)
}

// try says something, and reads replies until one holds what is wanted.
func (u user) try(text, want string) (string, error) {
	if err := u.say(text); err != nil {
		return "", err
	}
	return u.await(want)
}

func (u user) await(want string) (string, error) {
	ctx, cancel := context.WithTimeout(u.ctx, replyTimeout)
	defer cancel()
	for last := ""; ; {
		reply, err := u.next(ctx)
		if err != nil {
			return "", fmt.Errorf("%s wanted %q, but last got %.400q: %w", u.name, want, last, err)
		}
		if last = reply; strings.Contains(reply, want) {
			return reply, nil
		}
	}
}

func (u user) ask(text, want string) string {
	reply, err := u.try(text, want)
	u.check(err)
	return reply
}

var linkPattern = regexp.MustCompile(`http://\S+`)

func (u user) link() string { return linkPattern.FindString(u.ask("/connect", "/authorize?")) }

func (u user) signIn() user {
	response, err := demotest.Approve(u.link(), u.name)
	u.check(err)
	u.ask(response, "Connected to")
	return u
}

// tryCall asks for a report, with any further arguments.
func (u user) tryCall(arguments string) error {
	tag := u.tag()
	_, err := u.try("/call "+wire.Report+" tag="+tag+arguments, wire.Answer(tag))
	return err
}

// calling is a step that asks for a report.
func (u user) calling(arguments string) func() { return func() { u.check(u.tryCall(arguments)) } }

// sized is the arguments of a report of about that many bytes.
func sized(bytes int, shape string) string { return fmt.Sprintf(" bytes=%d shape=%s", bytes, shape) }

// write saves a note, approves that, and sees it read back.
func (u user) write() {
	tag := u.tag()
	u.ask("/call add_note investor=Kestrel note="+tag, "yes or no")
	u.ask("yes", "Note: "+tag)
}

// converse has the model make one tool call.
func (u user) converse() {
	tag := u.tag()
	u.ask("What does the report say about "+tag+"?", "Here is the "+wire.Answer(tag))
}
