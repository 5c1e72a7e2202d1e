package turn

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"valet/conversation/action"
	"valet/conversation/interpret"
	"valet/conversation/phrase"
	"valet/conversation/record"
	"valet/internal/budget"
)

// A result is stored as it came, in one document. The last few small ones that had records take turns in a ring of
// documents. Any other is replaced by the next of its kind.
const (
	resultDocument = "result"       // Of a typed call.
	asideDocument  = "result aside" // Of any other call: a schedule's, a read-back, the model's write.
	answerDocument = "result pages" // A render.Body: the model's answer, or an opened record.
	ringSize       = 6
)

func ringDocument(number int) string { return resultDocument + " " + strconv.Itoa(number%ringSize) }

// Results holds what a user has been shown, for /more, /raw and /again, and for picking its records.
type Results struct {
	Index ResultIndex
	// More is the next page of a held result, if there is one.
	More *Page

	t     *Turn
	kept  map[string][]byte // The small results that this turn has stored, by document.
	shown []string          // Those that it has shown.
}

// ResultIndex says where the results are. It is part of the state, and stays zero while typed calls have no records.
type ResultIndex struct {
	Listed int      `json:"listed,omitempty"` // How many have had records. The last one has this number.
	Large  int      `json:"large,omitempty"`  // The number of the last that was too large for the ring.
	Moved  int      `json:"moved,omitempty"`  // Those up to this number came before a switch of workspace.
	Typed  string   `json:"typed,omitempty"`  // The last typed call's document, if that is in the ring.
	Last   []string `json:"last,omitempty"`   // Those that were shown last, unless that is just the typed call's.
	Unseen []unseen `json:"unseen,omitempty"` // By the model.

	// Call is the last typed call, where the typed result does not show it as the user gave it.
	Call *action.Call `json:"call,omitempty"`
	// Named are the ids that the bot filled in for the last typed write, so that a repeat can name them too.
	Named *Named `json:"named,omitempty"`
}

// Named is some ids with their records' names, and where those hold.
type Named struct {
	Server, Tool, Connection, Account string
	IDs                               []interpret.Filled
}

// IsZero reports whether there is nothing to store.
func (r ResultIndex) IsZero() bool {
	return r.Listed == 0 && r.Typed == "" && r.Last == nil && r.Unseen == nil && r.Call == nil && r.Named == nil
}

func (r ResultIndex) typed() string { return cmp.Or(r.Typed, resultDocument) }

// Held is a result that had records.
type Held struct {
	Call action.Call // Its Tool is empty for a resource or a prompt.
	record.List

	number   int
	document string
}

// Open returns the intent that opens one of the Records.
func (h Held) Open(place int) Open { return Open{Result: h.number, Place: place} }

// hold stores a result, and returns the name of its document. One that is listed gets a number.
func (r *Results) hold(ctx context.Context, s *stored, listed bool) (name string) {
	if c := r.connection(ctx, s.Call.Server); c != nil {
		s.Connection = c.Key()
	}
	if listed {
		r.Index.Listed++
		s.Number = r.Index.Listed
	}
	document, typed := s.encode(), ""
	switch {
	case listed && len(document) <= budget.Small:
		name = ringDocument(s.Number)
		typed = name
	case s.Typed:
		name = resultDocument
	default:
		name = asideDocument
	}
	if listed && typed == "" {
		r.Index.Large = s.Number
	}
	if s.Typed {
		if r.Index.Typed == "" && typed != "" {
			r.keep(resultDocument, nil) // It may be large.
		}
		r.Index.Typed = typed
	}
	r.keep(name, document)
	r.noteUnseen(unseen{Document: name})

	if !slices.Contains(r.shown, name) {
		r.shown = append(r.shown, name)
	}
	if r.Index.Last = r.shown; len(r.shown) == 1 && s.Typed {
		r.Index.Last = nil
	}
	return name
}

func (r *Results) keep(name string, document []byte) {
	if r.kept == nil {
		r.kept = map[string][]byte{}
	}
	if r.More != nil && r.More.document() == name {
		r.More = nil
	}
	if r.kept[name] = document; len(document) > budget.Small {
		r.kept[name] = nil // The turn outlives its share of the budget.
	}
	r.t.Store.Keep(name, document, StateLife)
}

// connection returns the user's connection to a server, or nil. A call has loaded all that this needs.
func (r *Results) connection(ctx context.Context, name string) (c *action.Connection) {
	if server, err := r.t.Servers.Get(name); err == nil {
		c, _, _ = r.t.Servers.Connection(ctx, server)
	}
	return c
}

func (r *Results) document(ctx context.Context, name string) ([]byte, error) {
	if document, ok := r.kept[name]; ok {
		return document, nil
	}
	return r.t.Store.LargeDocument(ctx, name, budget.Hold)
}

// mayShow reports whether the user still has the sign-in that a result came through, and may still ask for it.
func (r *Results) mayShow(ctx context.Context, s *stored) bool {
	c := r.connection(ctx, s.Call.Server)
	return c != nil && c.Key() == s.Connection && c.MayShow(s.Call.Tool)
}

// load returns nil for a result that is gone, or that may no longer be shown.
func (r *Results) load(ctx context.Context, name string) (*stored, error) {
	document, err := r.document(ctx, name)
	if err != nil {
		return nil, err
	}
	return r.decode(ctx, document)
}

func (r *Results) decode(ctx context.Context, document []byte) (*stored, error) {
	if !isStored(document) {
		return nil, nil
	}
	s, err := decodeStored(document)
	if err != nil {
		return nil, fmt.Errorf("decode a result: %w", err)
	}
	if !r.mayShow(ctx, s) {
		return nil, nil
	}
	return s, nil
}

// listed returns the result that has a number. Its Records are nil if it is gone.
func (r *Results) listed(ctx context.Context, number int) (Held, error) {
	names := []string{ringDocument(number)}
	if number == r.Index.Large {
		names = []string{resultDocument, asideDocument}
	}
	for _, name := range names {
		if s, err := r.load(ctx, name); err != nil {
			return Held{}, err
		} else if s != nil && s.Number == number {
			return Held{s.Call, record.Find(&s.Result), number, name}, nil
		}
	}
	return Held{}, nil
}

// LeaveWorkspace notes that the records seen so far may be out of reach, and their short ids those of others.
func (r *Results) LeaveWorkspace() { r.Index.Moved, r.Index.Named = r.Index.Listed, nil }

// Seen returns the last few results that had records, newest first. It leaves out what it cannot read.
func (r *Results) Seen(ctx context.Context) (seen []Held) {
	for number := r.Index.Listed; number > max(r.Index.Moved, r.Index.Listed-ringSize); number-- {
		if held, err := r.listed(ctx, number); err != nil {
			r.t.Log().Warn("could not load a result", "error", err)
		} else if len(held.Records) > 0 {
			seen = append(seen, held)
		}
	}
	return seen
}

// Opened returns the record that an intent names, and the result that it is in, which /raw then shows.
func (r *Results) Opened(ctx context.Context, open Open) (Held, record.Record, error) {
	held, err := r.listed(ctx, open.Result)
	if err != nil {
		return Held{}, record.Record{}, err
	}
	if open.Place >= len(held.Records) {
		return Held{}, record.Record{}, phrase.ListGone.Err()
	}
	r.Index.Last = []string{held.document}
	r.noteUnseen(unseen{Open: open})
	return held, held.Records[open.Place], nil
}

// Remember notes a typed call that brought no result.
func (r *Results) Remember(ctx context.Context, call action.Call) {
	r.hold(ctx, &stored{Call: call, Typed: true}, false)
}

// LastCall returns the last call that the user typed, whatever became of it, or a refusal if there is none.
func (r *Results) LastCall(ctx context.Context) (action.Call, error) {
	if r.Index.Call != nil {
		return *r.Index.Call, nil
	}
	s, err := r.load(ctx, r.Index.typed())
	if s == nil || !s.Typed {
		return action.Call{}, cmp.Or(err, phrase.NoLastCall.Err())
	}
	return s.Call, nil
}

// Drop deletes all held results.
func (r *Results) Drop() {
	r.More, r.Index, r.shown = nil, ResultIndex{}, nil
	r.keep(resultDocument, nil)
	r.keep(asideDocument, nil)
	r.keep(answerDocument, nil)
	for number := range ringSize {
		r.keep(ringDocument(number), nil)
	}
}
