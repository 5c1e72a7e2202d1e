package cloudapi

import (
	"context"
	"slices"
	"strconv"
	"time"

	"valet/channel"
	"valet/channel/internal/hosted"
	"valet/internal/locale"
)

const (
	// windowLength is Meta's 24 hours, less room for clocks to differ and for a send to arrive.
	windowLength = 24*time.Hour - 2*time.Minute
	// windowGrain is how stale the stored time may get. A conversation costs one write in this
	// long, and its window seems to close up to this much early.
	windowGrain = 10 * time.Minute
)

// windows tracks the time after a user's message in which Meta delivers free text.
// Meta accepts a later message and only then reports that it failed, so we must know beforehand.
type windows struct{ memory channel.Memory }

// opened returns when the user last wrote, or the start of 1970.
func (w windows) opened(ctx context.Context, address string) (time.Time, error) {
	stored, err := w.memory.Recall(ctx, hosted.Key("window", address))
	return unixTime(string(stored)), err
}

// open never moves a window back, because webhooks repeat and overtake each other.
func (w windows) open(ctx context.Context, address string, at time.Time) error {
	opened, err := w.opened(ctx, address)
	if err != nil || at.Sub(opened) < windowGrain {
		return err
	}
	return w.memory.Remember(ctx, hosted.Key("window", address), stamp(at))
}

// close takes Meta's word that the window was shut at a time, unless the user has written since.
func (w windows) close(ctx context.Context, address string, at time.Time) error {
	opened, err := w.opened(ctx, address)
	if err != nil || !opened.Before(at) || !isOpen(opened) {
		return err
	}
	return w.memory.Remember(ctx, hosted.Key("window", address), stamp(opened.Add(-windowLength)))
}

func isOpen(opened time.Time) bool { return time.Since(opened) < windowLength }

func stamp(t time.Time) []byte { return strconv.AppendInt(nil, t.Unix(), 10) }

func unixTime(seconds string) time.Time {
	parsed, _ := strconv.ParseInt(seconds, 10, 64) // Zero when there is none.
	return time.Unix(parsed, 0)
}

// askToWrite sends the template, once for each window that has closed.
func (c *Channel) askToWrite(ctx context.Context, to channel.Recipient, language locale.Language) error {
	if c.config.Template == "" {
		return nil
	}
	opened, err := c.windows.opened(ctx, to.Address)
	if err != nil {
		return err
	}
	request := newRequest(to, "template")
	request.Template = &template{Name: c.config.Template}
	theirs := slices.IndexFunc(c.config.TemplateLanguages, func(code string) bool {
		approved, spoken := locale.Match(code)
		return spoken && approved == language
	})
	request.Template.Language.Code = c.config.TemplateLanguages[max(theirs, 0)]
	return c.sendOnce(ctx, hosted.Key("template", to.Address), stamp(opened), request)
}
