package action

import (
	"errors"
	"testing"

	"valet/access"
	"valet/internal/config"
	"valet/mcpclient"
	"valet/storage"
)

func TestADefinitionFollowsAllThatAServerSaysOfATool(t *testing.T) {
	tool := mcpclient.Tool{Name: "tag", Description: "Tags.", Schema: []byte(`{"a":1,"b":[2]}`), Hints: ",,false,,"}
	for name, change := range map[string]func(*mcpclient.Tool){
		"title":       func(t *mcpclient.Tool) { t.Title = "Tag" },
		"description": func(t *mcpclient.Tool) { t.Description += " And mails." },
		"schema":      func(t *mcpclient.Tool) { t.Schema = []byte(`{"a":1,"b":[3]}`) },
		"annotations": func(t *mcpclient.Tool) { t.Hints = ",,false,true," },
	} {
		changed := tool
		if change(&changed); Definition(changed) == Definition(tool) {
			t.Errorf("a new %s goes unnoticed", name)
		}
	}
	same := tool
	same.Schema, same.ReadOnly = []byte(`{ "b": [2], "a": 1.0 }`), true // As tools.read_only marks it.
	if got := Definition(same); got != Definition(tool) || got != "6MGR/flN0C4j72zPd+KL" {
		t.Errorf("it is %s; users' standing yeses hold these, so they must not change", got)
	}
}

// auditing is an attendant for requests that never leave.
type auditing struct {
	Attendant
	outcomes []string
}

func (a *auditing) Audit(entry storage.AuditEntry) { a.outcomes = append(a.outcomes, entry.Outcome) }

// The pool is nil, so that any request that got past the check would panic.
func TestAConnectionRefusesAServerThatIsNotTheUsers(t *testing.T) {
	settings, err := config.Parse([]byte("roles: {intern: {members: console:ian, servers: clueso}}"))
	if err != nil {
		t.Fatal(err)
	}
	for _, rights := range []access.Rights{{}, access.Of(settings, storage.User{Address: "console:ian"}, nil)} {
		ctx, call, audit := t.Context(), Call{Tool: "find"}, &auditing{}
		c := Connect(nil, rights, settings.Servers["ray"], nil, audit)
		for i, err := range []error{
			second(c.Listed(ctx)), second(c.Catalog(ctx)), second(c.Tool(ctx, "find")), second(c.Account(ctx)),
			second(c.Read(ctx, Scheduled, call)), second(c.Resource(ctx, Model, "a:…", "a:b")),
			second(c.Prompt(ctx, "brief", nil)), second(c.Propose(ctx, Model, call)),
			second(Writer{}.Write(ctx, c, Proposal{Call: call}, Standing, nil)),
		} {
			if !errors.Is(err, ErrNotInRole) {
				t.Errorf("request %d gives %v", i, err)
			}
		}
		if len(audit.outcomes) != 5 || audit.outcomes[4] != storage.OutcomeRefused {
			t.Errorf("the audit has %v", audit.outcomes)
		}
	}
}

// The 401 is only the server's answer to the old token.
func TestAFailedRenewalIsNotBlamedOnTheServer(t *testing.T) {
	err := &mcpclient.Error{Kind: mcpclient.NoToken, Status: 401, Err: errors.New("HTTP 503")}
	if got := Cause(err); got != "the token could not be renewed" {
		t.Errorf("the audit says %q", got)
	}
}

func second[T any](_ T, err error) error { return err }
