package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"valet/demo/demotest"
)

// calmTries is how many requests a user may need, once the trouble is over, to get a read through.
const calmTries = 5

var signInLink = regexp.MustCompile(`http://\S+/authorize\?\S+`)

// user signs in, reads and writes until the trouble is over, and follows every sign-in link that they are sent.
type user struct {
	phone
	thinking time.Duration // The longest gap between requests.
	schedule bool          // They still have to set one up.
	signedIn bool
	link     string
	serial   int
}

func (u *user) live(ctx context.Context, calm <-chan struct{}) (err error) {
	for err == nil && sleep(ctx, time.Duration(u.random.Int64N(int64(u.thinking)))) {
		select {
		case <-calm:
			return u.settle(ctx)
		default:
		}
		switch choice := u.random.IntN(10); {
		case !u.signedIn:
			err = u.signIn(ctx)
		case u.schedule:
			err = u.addSchedule(ctx)
		case choice < 2:
			_, err = u.ask(ctx, readCommand+u.unique())
		case choice < 4:
			_, err = u.ask(ctx, readCommand+u.unique(), readCommand+u.unique())
		default:
			err = u.write(ctx)
		}
	}
	return err
}

func (u *user) unique() string {
	u.serial++
	return fmt.Sprint(u.User, "n", u.serial)
}

// ask is say for someone who reads what the answers mean for their sign-in.
func (u *user) ask(ctx context.Context, texts ...string) (exchange, error) {
	first := len(u.Exchanges)
	last, err := u.say(ctx, texts...)
	for _, x := range u.Exchanges[first:] {
		u.signedIn = u.signedIn || x.said(wordsConnected, wordsSignedIn)
		if link := signInLink.FindString(strings.Join(x.Answers, "\n")); link != "" {
			u.signedIn, u.link = false, link
		}
	}
	return last, err
}

// signIn takes one step: it asks for a link, or uses the one that it has.
func (u *user) signIn(ctx context.Context) (err error) {
	text := "/connect"
	if u.link != "" {
		if text, err = demotest.Approve(u.link, u.User); err != nil {
			return err
		}
		u.link = ""
	}
	_, err = u.ask(ctx, text)
	return err
}

// addSchedule picks a time that the trial will not reach: the trial makes schedules due itself.
func (u *user) addSchedule(ctx context.Context) error {
	at := time.Now().UTC().Add(12 * time.Hour).Format("15:04")
	x, err := u.ask(ctx, "/every zone UTC", "/every day "+at+" "+readCommand+"scheduled")
	// A request that met an ended sign-in is picked up after the next, and a second would make two schedules.
	u.schedule = !x.said(wordsScheduled, wordsLink)
	return err
}

func (u *user) write(ctx context.Context) error {
	u.Writes = append(u.Writes, write{Note: u.unique()})
	w := &u.Writes[len(u.Writes)-1]
	question, err := u.ask(ctx, writeCommand+w.Note)
	if err != nil || !question.said(wordsQuestion) || !question.said(w.Note) {
		return err
	}
	switch u.random.IntN(6) {
	case 0: // The question is left open.
	case 1:
		w.Outcome, err = u.ask(ctx, "no")
	default:
		w.Approved = true
		for again := true; again && err == nil; again = w.Outcome.said(wordsQuestion) {
			w.Outcome, err = u.ask(ctx, "yes")
		}
	}
	return err
}

// settle shows that the user is left with a working sign-in.
func (u *user) settle(ctx context.Context) error {
	for range calmTries {
		for step := 0; !u.signedIn && step < calmTries; step++ {
			if err := u.signIn(ctx); err != nil {
				return err
			}
		}
		tag, sent := u.unique(), time.Now()
		x, err := u.ask(ctx, readCommand+tag)
		if err != nil {
			return err
		}
		if x.said(echoed(u.User, tag)) {
			u.LastRead = sent
			break
		}
	}
	return nil
}
