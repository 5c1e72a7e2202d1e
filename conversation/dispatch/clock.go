package dispatch

import (
	"encoding/json"
	"time"

	"valet/channel"
	"valet/storage"
)

const (
	// clockSlack allows for networks that count whole seconds, and for a message's way to us.
	clockSlack = 2 * time.Second
	// maxSkew is how far our clock may seem to be ahead of a network's. More than that is taken for a delay.
	maxSkew = 90 * time.Second

	skewDocument = "clock skew"
	skewLife     = 24 * time.Hour
)

// skew is how far our clock is ahead of the network's, as a user's messages show it by the time
// that they bear and the time that they arrive. It is stored only while it is not zero.
type skew struct {
	Latest   time.Duration `json:"latest"`
	Question string        `json:"question"`
	Asking   time.Duration `json:"asking"` // What Latest was when Question was sent.
}

// questionAnswered returns the question that a message can be an answer to: the one that its button or
// reaction belongs to, or else the last one that was sent before it was written.
func questionAnswered(tx *storage.Tx, user storage.User, m channel.Message, now time.Time) (string, error) {
	if m.Kind == channel.Button || m.Kind == channel.Reaction {
		return m.Question, nil
	}
	if m.SentAt.IsZero() {
		return user.Question, nil
	}
	lag := now.Sub(m.SentAt)
	ahead, err := trackSkew(tx, user, lag, now)
	if lag < ahead-clockSlack { // No message arrives before it is sent, so the earlier one was only delayed.
		ahead = min(lag, 0)
	}
	if m.SentAt.Add(ahead + clockSlack).Before(user.AskedAt) {
		return "", err
	}
	return user.Question, err
}

// trackSkew notes a message's lag, and returns the skew that the last message before the user's question showed.
// An answer is never judged by its own lag, or one that was held up would pass for new.
func trackSkew(tx *storage.Tx, user storage.User, lag time.Duration, now time.Time) (time.Duration, error) {
	stored, err := tx.Document(user.ID, skewDocument, now)
	if err != nil {
		return 0, err
	}
	var s skew
	_ = json.Unmarshal(stored, &s) // None is no skew.
	if s.Question != user.Question {
		s.Question, s.Asking = user.Question, s.Latest
	}
	if s.Latest = lag; lag.Abs() <= clockSlack || lag > maxSkew {
		s.Latest = 0
	}
	var updated []byte
	if s.Latest != 0 || s.Asking != 0 {
		updated, _ = json.Marshal(s) // Numbers and a string always encode.
	} else if stored == nil {
		return 0, nil
	}
	return s.Asking, tx.PutDocument(user.ID, skewDocument, updated, now.Add(skewLife))
}
