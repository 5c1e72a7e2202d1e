package browse

import (
	"context"
	"errors"
	"regexp"

	"valet/conversation/action"
	"valet/conversation/phrase"
	"valet/conversation/turn"
	"valet/storage"
)

// unreached is a connection whose catalog did not come.
type unreached struct {
	connection *action.Connection
	err        error
}

var (
	auditKinds = map[turn.Kind]storage.AuditKind{
		turn.Tools: storage.AuditCall, turn.Resources: storage.AuditResource, turn.Prompts: storage.AuditPrompt,
	}
	// plainName keeps arguments and addresses out of the audit, when no catalog says where the name ends.
	plainName = regexp.MustCompile(`^[\w.-]{1,128}$`)
)

// unserved audits a request that nothing on offer matches, at each server that failed or whose tool the user's role
// withholds, and says why.
func (a answers) unserved(ctx context.Context, t *turn.Turn, kind turn.Kind, typed string) error {
	name, _ := phrase.FirstWord(typed)
	request := storage.AuditEntry{Kind: auditKinds[kind], Tool: plainName.FindString(name), Origin: string(action.Typed)}
	for _, u := range a.unreached {
		u.connection.AuditFailure(request, u.err)
	}
	for _, f := range a.found {
		if kind != turn.Tools || !t.Rights.LimitsTools() {
			break
		}
		var err error
		if f.Catalog, err = f.Connection.Listed(ctx); err != nil || !f.locate(kind, typed, false) {
			continue
		}
		if _, err := f.Connection.Tool(ctx, f.Name); errors.Is(err, action.ErrNotInRole) {
			request.Tool = f.Name
			f.Connection.AuditFailure(request, err)
			return err
		}
	}
	return a.noSuch(t, kind, typed)
}
