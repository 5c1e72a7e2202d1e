package admin

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"valet/daemon/doctor"
)

// Request holds the arguments of an operation. Each reads those that its method takes.
type Request struct {
	User       string        `json:"user,omitempty"`
	Server     string        `json:"server,omitempty"`
	Invitation string        `json:"invitation,omitempty"`
	Erase      bool          `json:"erase,omitempty"`
	Phone      string        `json:"phone,omitempty"`
	Life       time.Duration `json:"life,omitempty"`
	Cursor     string        `json:"cursor,omitempty"`
	Limit      int           `json:"limit,omitempty"`
	Terms
	AuditScope
}

// Operation is a method of Service that also works from another process.
type Operation[Result any] struct {
	name string
	run  func(context.Context, *Service, Request) (Result, error)
}

// Done is the result of an operation that has none.
type Done struct{}

// The operations.
var (
	GetStatus = Operation[Status]{"status", func(ctx context.Context, s *Service, _ Request) (Status, error) {
		return s.Status(ctx)
	}}
	Reload = Operation[Reloaded]{"reload", func(ctx context.Context, s *Service, _ Request) (Reloaded, error) {
		return s.Reload(ctx)
	}}
	Examine = Operation[doctor.Report]{"doctor", func(ctx context.Context, s *Service, r Request) (doctor.Report, error) {
		return s.Doctor(ctx, r.Server, r.User)
	}}
	GetAudit = Operation[AuditPage]{"audit", func(ctx context.Context, s *Service, r Request) (AuditPage, error) {
		return s.Audit(ctx, AuditFilter{r.User, r.Server, r.AuditScope}, r.Cursor, r.Limit)
	}}
	GetUsers = Operation[UserPage]{"users", func(ctx context.Context, s *Service, r Request) (UserPage, error) {
		return s.Users(ctx, r.Cursor, r.Limit)
	}}
	AllowUser = Operation[Change]{"allow", func(ctx context.Context, s *Service, r Request) (Change, error) {
		return s.Allow(ctx, r.User, r.Terms)
	}}
	InviteUser = Operation[Invitation]{"invite", func(ctx context.Context, s *Service, r Request) (Invitation, error) {
		return s.Invite(ctx, r.Terms, r.Life)
	}}
	GetInvitations = Operation[[]Invitation]{"invitations",
		func(ctx context.Context, s *Service, _ Request) ([]Invitation, error) { return s.Invitations(ctx) }}
	Uninvite = Operation[Invitation]{"uninvite", func(ctx context.Context, s *Service, r Request) (Invitation, error) {
		return s.Uninvite(ctx, r.Invitation)
	}}
	DisconnectUser = Operation[[]Ended]{"disconnect", func(ctx context.Context, s *Service, r Request) ([]Ended, error) {
		return s.Disconnect(ctx, r.User, r.Server)
	}}
	RemoveUser = Operation[Change]{"remove", func(ctx context.Context, s *Service, r Request) (Change, error) {
		return s.Remove(ctx, r.User, r.Erase)
	}}
	RetireServer = Operation[[]Ended]{"retire", func(ctx context.Context, s *Service, r Request) ([]Ended, error) {
		return s.Retire(ctx, r.Server)
	}}
	ResetServer = Operation[Done]{"reset", func(ctx context.Context, s *Service, r Request) (Done, error) {
		return Done{}, s.ResetServer(ctx, r.Server)
	}}
	GetPairing = Operation[Pairing]{"pairing", func(ctx context.Context, s *Service, _ Request) (Pairing, error) {
		return s.Pairing(ctx)
	}}
	GetWelcome = Operation[Welcome]{"welcome", func(ctx context.Context, s *Service, _ Request) (Welcome, error) {
		return s.Welcome(ctx)
	}}
	Pair = Operation[Done]{"pair", func(ctx context.Context, s *Service, r Request) (Done, error) {
		return Done{}, s.Pair(ctx, r.Phone)
	}}
	Relink = Operation[Done]{"relink", func(ctx context.Context, s *Service, r Request) (Done, error) {
		return Done{}, s.Relink(ctx, r.Phone)
	}}
)

// Handler serves the operations as POST /NAME, with JSON in and out. An error comes back as text.
// It asks for no credentials: serve it on Listen's socket and nowhere else.
func (s *Service) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, operation := range []interface {
		serve(*http.ServeMux, *Service)
	}{
		GetStatus, Reload, Examine, GetAudit, GetUsers, AllowUser, InviteUser, DisconnectUser, RemoveUser,
		GetInvitations, Uninvite, RetireServer, ResetServer, GetPairing, GetWelcome, Pair, Relink,
	} {
		operation.serve(mux, s)
	}
	return mux
}

func (o Operation[Result]) serve(mux *http.ServeMux, s *Service) {
	mux.HandleFunc("POST /"+o.name, func(w http.ResponseWriter, r *http.Request) {
		var request Request
		body, err := io.ReadAll(r.Body)
		if err != nil || json.Unmarshal(body, &request) != nil {
			http.Error(w, "the request is not the JSON that this bot expects", http.StatusBadRequest)
			return
		}
		result, err := o.run(r.Context(), s, request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		_ = json.NewEncoder(w).Encode(result) // Only a caller who has left can fail it.
	})
}

// Target is a bot to run operations on: a Service in this process, or a Socket to another.
type Target struct {
	Service *Service
	Socket  Socket
}

// Run performs the operation.
func (o Operation[Result]) Run(ctx context.Context, on Target, request Request) (result Result, err error) {
	if on.Service != nil {
		return o.run(ctx, on.Service, request)
	}
	body, err := on.Socket.post(ctx, o.name, request)
	if err == nil {
		err = json.Unmarshal(body, &result)
	}
	return result, err
}
