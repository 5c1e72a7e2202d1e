package cloudapi

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"valet/channel"
	"valet/channel/channeltest"
	"valet/channel/cloudapi/cloudapitest"
	"valet/internal/locale"
)

func withTemplate(name string) func(*Options) {
	return func(o *Options) { o.Config.Template = name }
}

func (r rig) wantHeld(t *testing.T) {
	t.Helper()
	if err := r.tell(t, "held"); !errors.Is(err, channel.ErrAwaitingUser) {
		t.Fatalf("Send: %v, want ErrAwaitingUser", err)
	}
}

// wantReopens has Alice write, and checks that she gets a reply, with only what is named before it.
func (r rig) wantReopens(t *testing.T, inbox *channeltest.Inbox, before ...string) {
	t.Helper()
	r.alice.Say("here")
	inbox.Next(t)
	channeltest.Send(t, r, r.alice, channeltest.Reply("at last"))
	r.wantAliceGets(t, append(before, "at last")...)
}

func TestOneTemplateForEachClosedWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, withTemplate(cloudapitest.Template))
		inbox := channeltest.Greet(t, r, r.alice)
		replica := r
		replica.Channel = New(r.options)
		for range 2 {
			time.Sleep(23*time.Hour + 55*time.Minute)
			channeltest.Send(t, replica, r.alice, channeltest.Reply("in time"))
			time.Sleep(5 * time.Minute)
			r.wantHeld(t)
			replica.wantHeld(t)
			r.wantAliceGets(t, "in time", cloudapitest.Template)
			r.wantReopens(t, inbox)
		}
	})
}

func TestTheTemplateIsInTheUsersLanguageOrElseTheFirst(t *testing.T) {
	const english, portuguese = cloudapitest.Template, cloudapitest.Template + " pt_BR"
	for language, want := range map[locale.Language]string{
		locale.English: english, locale.Portuguese: portuguese, locale.German: portuguese,
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, func(o *Options) {
				o.Config.Template, o.Config.TemplateLanguages = cloudapitest.Template, []string{"pt_BR", "it", "en_US"}
			})
			channeltest.Greet(t, r, r.alice)
			time.Sleep(25 * time.Hour)
			notice := channeltest.Reply("held")
			notice.Language = language
			err := r.Send(t.Context(), channel.Recipient{Address: r.alice.Address()}, notice)
			if !errors.Is(err, channel.ErrAwaitingUser) {
				t.Fatal(err)
			}
			r.wantAliceGets(t, want)
		})
	}
}

func TestANoticeWaitsWithoutAUsableTemplate(t *testing.T) {
	for template, problem := range map[string]string{"": "", "unapproved": templateRefused.Code} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, withTemplate(template))
			inbox := channeltest.Greet(t, r, r.alice)
			time.Sleep(25 * time.Hour)
			r.alice.SayInGroup("this opens no private window")
			inbox.Next(t)
			r.wantHeld(t)
			r.wantReopens(t, inbox)
			if got := r.problem(); got != problem {
				t.Errorf("with template %q the problem is %q", template, got)
			}
		})
	}
}

func TestMetaHasTheLastWordOnTheWindow(t *testing.T) {
	for name, c := range map[string]struct {
		refuse func(*testing.T, rig)
		told   []string
	}{
		"at once": {refuse: func(t *testing.T, r rig) {
			r.server.Script(&cloudapitest.Refusal{Status: http.StatusBadRequest, Code: 131047})
			r.wantHeld(t)
		}},
		"by webhook": {refuse: func(t *testing.T, r rig) { r.lose(t, 131047) }, told: []string{lostNotice}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, withTemplate(cloudapitest.Template))
				inbox := channeltest.Greet(t, r, r.alice)
				time.Sleep(time.Minute)
				c.refuse(t, r)
				r.wantHeld(t)
				r.wantAliceGets(t, cloudapitest.Template)
				r.wantReopens(t, inbox, c.told...)
			})
		})
	}
}

func TestTheWindowOpensBeforeTheMessageIsStored(t *testing.T) {
	r := newRig(t)
	told := make(chan error, 2)
	channeltest.Start(t, r, &channeltest.Inbox{Decide: func(context.Context, channel.Message) error {
		told <- r.tell(t, "released")
		return nil
	}})
	for _, text := range []string{"hello", "again"} {
		r.alice.Say(text)
		if err := <-told; err != nil {
			t.Fatal(err)
		}
		r.wantAliceGets(t, "released")
	}
}

func TestAConversationCostsOneWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		inbox := channeltest.Greet(t, r, r.alice)
		for range 9 {
			time.Sleep(time.Minute)
			r.wantReopens(t, inbox)
		}
		if got := r.memory.Writes(); got != 1 {
			t.Errorf("%d writes", got)
		}
	})
}
