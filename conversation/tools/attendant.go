package tools

import (
	"context"
	"encoding/json"
	"math"
	"sync"
	"time"

	"valet/conversation/action"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
	"valet/internal/config"
	"valet/mcpclient"
	"valet/storage"
)

// Machine is the state machine as a running call sees it: the changes that cannot wait for the end of the turn.
type Machine interface {
	// Leave commits that the first of writes is about to be sent, and Return records that it has ended.
	Leave(writes []turn.Write, approval action.Approval) error
	Return()
	// Elicit makes what has been said a question that the call waits for, until Elicited. It returns its id.
	Elicit(choices []phrase.Button) string
	Elicited()
	// Speak sends the replies so far, and leaves the stored state as a rerun of this turn must find it.
	Speak() error
}

// Attendant implements action.Attendant for a turn.
type Attendant struct {
	Turn    *turn.Turn
	Machine Machine
	OnCall  func(storage.AuditEntry) // May be nil.
	Began   time.Time

	// The model's reads run side by side, and may each have something to say.
	speaking     sync.Mutex
	lastProgress time.Duration // Since Began.
	progressSaid int
}

// Audit implements action.Attendant.
func (a *Attendant) Audit(entry storage.AuditEntry) {
	entry.User, entry.At = a.Turn.User.ID, a.Turn.Now()
	a.Turn.Store.Stage(func(tx *storage.Tx) error { return tx.AddAudit(entry) })
	if a.OnCall != nil && entry.Kind == storage.AuditCall {
		a.OnCall(entry)
	}
}

// Expand implements action.Attendant.
func (a *Attendant) Expand(ctx context.Context, schema, arguments json.RawMessage) (json.RawMessage, error) {
	return a.Turn.Files.Expand(ctx, schema, arguments)
}

// progressGap is the wait before the first progress note. It doubles after each, so a call never floods.
const progressGap = 3 * time.Second

// Progress implements action.Attendant.
func (a *Attendant) Progress(server *config.Server, p mcpclient.Progress) {
	if !a.speaking.TryLock() { // A question is open, which matters more.
		return
	}
	defer a.speaking.Unlock()
	elapsed := a.Turn.Now().Sub(a.Began)
	if elapsed-a.lastProgress < progressGap<<a.progressSaid || p.Total > 0 && p.Done >= p.Total {
		return
	}
	a.lastProgress, a.progressSaid = elapsed, a.progressSaid+1
	note := phrase.StillWorking(server.Title)
	if p.Total > 0 {
		note = phrase.StillWorkingShare(server.Title, int(math.Round(100*p.Done/p.Total)))
	}
	a.Turn.Say(note, render.Quote(render.Line(p.Message, 120)))
	if err := a.Machine.Speak(); err != nil {
		a.Turn.Log().Warn("could not show progress", "error", err)
	}
}
