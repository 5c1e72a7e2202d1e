package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"valet/conversation/interpret"
	"valet/storage"
)

// AuditFilter narrows the audit trail. The zero value selects all of it.
type AuditFilter struct {
	User   string `json:"user,omitempty"` // A phone number, an address or "id:7".
	Server string `json:"server,omitempty"`
	AuditScope
}

// AuditScope selects entries by their time, kind and outcome.
type AuditScope struct {
	Since    time.Time `json:"since,omitzero"` // Included.
	Until    time.Time `json:"until,omitzero"` // Not included.
	Kinds    []string  `json:"kinds,omitempty"`
	Outcomes []string  `json:"outcomes,omitempty"`
}

// Outcomes lists those that an entry can have.
func Outcomes() []string {
	outcomes := []string{storage.OutcomeError, storage.OutcomeRefused, storage.OutcomeDone}
	for outcome := range interpret.Unknown + 1 {
		outcomes = append(outcomes, outcome.String())
	}
	return outcomes
}

// query refuses a scope that no entry could be in, since an empty answer would pass for a clean record.
func (s AuditScope) query() (query storage.AuditQuery, err error) {
	query.Since, query.Until = s.Since, s.Until
	if !s.Until.IsZero() && !s.Since.Before(s.Until) {
		return query, errors.New("--since must be earlier than --until")
	}
	if query.Kinds, err = chosen("kind", s.Kinds, storage.AuditKinds); err != nil {
		return query, err
	}
	query.Outcomes, err = chosen("outcome", s.Outcomes, Outcomes())
	return query, err
}

// chosen returns what was typed as the known words spell it.
func chosen[Word ~string](what string, typed []string, known []Word) (words []string, err error) {
	for _, one := range typed {
		word := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(one)), "-", "_")
		if !slices.Contains(known, Word(word)) {
			choices := make([]string, len(known))
			for i := range known {
				choices[i] = string(known[i])
			}
			return nil, fmt.Errorf("there is no %s %q; choose from: %s", what, one, strings.Join(choices, ", "))
		}
		words = append(words, word)
	}
	return words, nil
}

// Call is one entry of the audit: see storage.AuditEntry.
type Call struct {
	At       time.Time         `json:"at"`
	Kind     storage.AuditKind `json:"kind"`
	User     storage.UserID    `json:"user"` // Zero for an admin's action that concerns no user.
	Address  string            `json:"address"`
	Former   bool              `json:"former,omitempty"` // Deleted or locked since: the address may be another's.
	Name     string            `json:"name"`
	Server   string            `json:"server"`
	Account  string            `json:"account,omitempty"`
	Tool     string            `json:"tool"`               // Or the resource, the prompt, or the admin's action.
	Origin   string            `json:"origin"`             // Of a request: "command", "model", "schedule" or "check".
	Approval string            `json:"approval,omitempty"` // "user" or "standing" for a write.
	Outcome  string            `json:"outcome"`
	Detail   string            `json:"detail,omitempty"` // Why it failed or ended, or what the admin set.
}

// AuditPage is a stretch of the audit trail, newest first.
type AuditPage struct {
	Calls []Call `json:"calls"`
	Next  string `json:"next,omitempty"` // The cursor of the next page, if there is one.
}

// Audit returns a page of calls. An empty cursor means the newest, and a zero limit 50.
func (s *Service) Audit(ctx context.Context, filter AuditFilter, cursor string, limit int) (AuditPage, error) {
	r, page := s.DB.Read(ctx), AuditPage{Calls: []Call{}}
	limit, err := pageSize(limit)
	if err != nil {
		return page, err
	}
	query, err := filter.query()
	if err != nil {
		return page, err
	}
	query.Server, query.Limit = strings.ToLower(filter.Server), limit+1
	if cursor != "" {
		if query.Before, err = strconv.ParseInt(cursor, 10, 64); err != nil {
			return page, errCursor
		}
	}
	var absent error // Someone who is no user may still have left writes behind.
	if filter.User != "" {
		query.Person, absent = s.find(r, filter.User)
		if query.Person == (storage.User{}) {
			return page, absent
		}
		if strings.HasPrefix(filter.User, "id:") { // Not the address's other holders.
			query.Person = storage.User{ID: query.Person.ID}
		}
	}
	rows, err := r.AuditTrail(query)
	if err != nil {
		return page, err
	}
	if len(rows) == 0 && absent != nil { // Their writes may only be outside the filter.
		if others, err := r.AuditTrail(storage.AuditQuery{Person: query.Person, Limit: 1}); len(others) == 0 {
			return page, cmp.Or(err, absent)
		}
	}
	if len(rows) > limit {
		rows = rows[:limit]
		page.Next = strconv.FormatInt(rows[limit-1].ID, 10)
	}
	for _, row := range rows {
		page.Calls = append(page.Calls, Call{
			At: row.At, User: row.User, Address: row.Address, Former: row.Former, Name: row.Name,
			Server: row.Server, Tool: row.Tool, Origin: row.Origin, Approval: row.Approval, Outcome: row.Outcome,
			Kind: row.Kind, Account: row.Account, Detail: row.Detail,
		})
	}
	return page, nil
}

// action is a storage.AdminAction of this moment.
func action(name string, person storage.User, detail string) storage.AuditEntry {
	return storage.AdminAction(name, person, detail, time.Now())
}

// actionAt is action for what concerns a server.
func actionAt(server, name string, person storage.User) storage.AuditEntry {
	entry := action(name, person, "")
	entry.Server = server
	return entry
}

// record audits what has been done, even if its caller has left.
func (s *Service) record(ctx context.Context, entries ...storage.AuditEntry) error {
	err := s.DB.Write(context.WithoutCancel(ctx), func(tx *storage.Tx) (err error) {
		for i := 0; i < len(entries) && err == nil; i++ {
			err = tx.AddAudit(entries[i])
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("it is done, but could not be audited: %w", err)
	}
	return nil
}
