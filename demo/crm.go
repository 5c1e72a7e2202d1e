package demo

import (
	"cmp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

// crm holds each person's records. Nobody sees another's.
type crm struct {
	mu       sync.Mutex
	accounts map[string]*account
}

type account struct {
	company   string
	notes     records[note]
	files     records[attachment]
	proposals records[stageChange]
	feedback  records[feedback]
}

// records is a list in which each key is stored once.
type records[T any] struct {
	list  []T
	byKey map[string]int
}

// add stores a record unless its key is known, and returns its number, from 1.
func (r *records[T]) add(key string, record T) (number string, added bool) {
	if r.byKey == nil {
		r.byKey = map[string]int{}
	}
	if r.byKey[key] == 0 {
		r.list = append(r.list, record)
		r.byKey[key], added = len(r.list), true
	}
	return strconv.Itoa(r.byKey[key]), added
}

// get finds a record by an id such as "note-1".
func (r *records[T]) get(prefix, id string) (record T, found bool) {
	number, err := strconv.Atoi(strings.TrimPrefix(id, prefix))
	if err != nil || number < 1 || number > len(r.list) {
		return record, false
	}
	return r.list[number-1], true
}

// account needs c.mu held.
func (c *crm) account(person string) *account {
	if c.accounts == nil {
		c.accounts = map[string]*account{}
	}
	if c.accounts[person] == nil {
		c.accounts[person] = &account{}
	}
	return c.accounts[person]
}

// inAccount makes a handler of a method that works on the caller's account.
func inAccount[Arguments any](c *crm, run func(*account, Arguments) Result) func(*Call, Arguments) Result {
	return func(call *Call, arguments Arguments) Result {
		c.mu.Lock()
		defer c.mu.Unlock()
		return run(c.account(call.Person), arguments)
	}
}

// SetCompany moves a person to another company. Everyone starts at Heron Labs.
func (s *Server) SetCompany(person, company string) {
	s.crm.mu.Lock()
	defer s.crm.mu.Unlock()
	s.crm.account(personID(person)).company = company
}

func (c *crm) context(person string, now time.Time) Result {
	c.mu.Lock()
	defer c.mu.Unlock()
	initial, size := utf8.DecodeRuneInString(person)
	return Structured(object{
		"person":        object{"id": "person-" + person, "name": string(unicode.ToTitle(initial)) + person[size:]},
		"company":       object{"name": cmp.Or(c.account(person).company, "Heron Labs")},
		"permissions":   []string{"read", "write"},
		"capture_rules": object{"notes": "Act", "stages": "Suggest"},
		"generated_at":  now.UTC().Format(time.RFC3339Nano),
	})
}

func writeStatus(added bool) string {
	if added {
		return "applied"
	}
	return "unchanged"
}

type note struct {
	ID       string `json:"note_id"`
	Investor string `json:"investor"`
	Note     string `json:"note"`
}

func (a *account) addNote(n note) Result {
	return writeAbout(n.Investor, func(v investor) Result {
		n.ID, n.Investor = "note-"+strconv.Itoa(len(a.notes.list)+1), v.Name
		number, added := a.notes.add(v.Name+"\n"+n.Note, n)
		return Structured(object{"status": writeStatus(added), "note_id": "note-" + number, "investor": v.Name})
	})
}

func (a *account) getNote(wanted note) Result {
	if n, found := a.notes.get("note-", wanted.ID); found {
		return Structured(n)
	}
	return Failure("There is no note " + wanted.ID + ".")
}

func (a *account) listNotes(filter note) Result {
	notes := []note{}
	for _, n := range a.notes.list {
		if mentions(n.Investor, filter.Investor) {
			notes = append(notes, n)
		}
	}
	return Structured(object{"notes": notes})
}

type stageChange struct{ Investor, Stage string }

func (a *account) proposeStage(change stageChange) Result {
	return writeAbout(change.Investor, func(v investor) Result {
		if v.Stage == change.Stage {
			return Structured(object{"status": "unchanged", "investor": v.Name, "stage": v.Stage})
		}
		number, _ := a.proposals.add(v.Name+"\n"+change.Stage, change)
		return Structured(object{
			"status": "proposal", "proposal_id": "proposal-" + number, "investor": v.Name, "from": v.Stage, "to": change.Stage,
		})
	})
}

type attachment struct {
	Investor, Kind string
	Content        []byte
}

func (a *account) attachFile(file attachment) Result {
	return writeAbout(file.Investor, func(v investor) Result {
		number, added := a.files.add(v.Name+"\n"+string(file.Content), file)
		return Structured(object{
			"status": writeStatus(added), "file_id": "file-" + number, "investor": v.Name, "kind": file.Kind, "bytes": len(file.Content),
		})
	})
}

type feedback struct {
	ID       string `json:"feedback_id"`
	Observed string `json:"observed"`
	Expected string `json:"expected"`
	Steps    string `json:"steps,omitempty"`
	Key      string `json:"idempotency_key,omitempty"`
}

// submitFeedback answers a repeated key with the first receipt.
func (a *account) submitFeedback(report feedback) Result {
	number, _ := a.feedback.add(report.Key, report)
	return Structured(object{"status": "applied", "feedback_id": "feedback-" + number})
}

func (a *account) getFeedback(wanted feedback) Result {
	report, found := a.feedback.get("feedback-", wanted.ID)
	if !found {
		return Failure("There is no report " + wanted.ID + ".")
	}
	report.ID, report.Key = wanted.ID, ""
	return Structured(report)
}
