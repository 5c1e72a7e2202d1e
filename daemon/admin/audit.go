package admin

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"valet/storage"
)

// AuditFilter narrows the audit trail. The zero value selects all of it.
type AuditFilter struct {
	User   string `json:"user,omitempty"` // A phone number, an address or "id:7".
	Server string `json:"server,omitempty"`
}

// Call is one tool call, without its arguments or result.
type Call struct {
	At       time.Time      `json:"at"`
	User     storage.UserID `json:"user"`
	Address  string         `json:"address"`
	Former   bool           `json:"former,omitempty"` // Deleted or locked since: the address may be another's.
	Name     string         `json:"name"`
	Server   string         `json:"server"`
	Tool     string         `json:"tool"`
	Origin   string         `json:"origin"`             // "command", "model", "schedule" or "check".
	Approval string         `json:"approval,omitempty"` // "user" or "standing" for a write.
	Outcome  string         `json:"outcome"`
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
	query := storage.AuditQuery{Server: strings.ToLower(filter.Server), Limit: limit + 1}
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
	if len(rows) == 0 {
		return page, cmp.Or(err, absent)
	}
	if len(rows) > limit {
		rows = rows[:limit]
		page.Next = strconv.FormatInt(rows[limit-1].ID, 10)
	}
	for _, row := range rows {
		page.Calls = append(page.Calls, Call{
			At: row.At, User: row.User, Address: row.Address, Former: row.Former, Name: row.Name,
			Server: row.Server, Tool: row.Tool, Origin: row.Origin, Approval: row.Approval, Outcome: row.Outcome,
		})
	}
	return page, nil
}
