package mcpclient

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// attendant brings a running call's progress and questions to the caller's own goroutine,
// from whichever stream they come on.
type attendant struct {
	call      Call
	token     string
	progress  chan Progress
	questions chan *question
	open      []*question // Guarded by session.mu.
}

// question is an elicitation that came as a request from the server.
type question struct {
	Elicitation
	id       jsonrpc.ID
	link     *link
	ctx      context.Context // Ends if the server withdraws the question.
	withdraw context.CancelFunc
}

func (q *question) response(answer Answer) *jsonrpc.Response {
	encoded, _ := json.Marshal(answer) // Its content has been checked.
	return &jsonrpc.Response{ID: q.id, Result: encoded}
}

func newAttendant(call Call, l *link) *attendant {
	return &attendant{
		call:     call,
		token:    "p" + strconv.FormatInt(l.lastID.Add(1), 10),
		progress: make(chan Progress, 8), questions: make(chan *question, 8),
	}
}

// during runs the callbacks for as long as await takes.
func (a *attendant) during(ctx context.Context, x *exchange, await func()) {
	s := x.session
	s.mu.Lock()
	s.attendants = append(s.attendants, a)
	s.mu.Unlock()
	defer a.leave(s)

	waiting, answered := context.WithCancel(ctx)
	defer answered()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer answered()
		await()
	}()
	for {
		select {
		case p := <-a.progress:
			x.heard()
			a.report(p)
		case q := <-a.questions:
			resume := x.suspend()
			a.ask(waiting, s, q)
			resume()
		case <-done:
			for range len(a.progress) {
				a.report(<-a.progress)
			}
			return
		}
	}
}

func (a *attendant) report(p Progress) {
	if a.call.Progress != nil {
		a.call.Progress(p)
	}
}

func (a *attendant) ask(ctx context.Context, s *session, q *question) {
	if q.ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(q.ctx, cancel)()
	s.settle(q, a.call.elicit(ctx, q.Elicitation))
}

// leave cancels the questions that nobody will see.
func (a *attendant) leave(s *session) {
	s.mu.Lock()
	s.attendants = slices.DeleteFunc(s.attendants, func(other *attendant) bool { return other == a })
	s.mu.Unlock()
	for _, q := range a.open {
		s.settle(q, Answer{Action: Cancel})
	}
}

// settle sends a question's answer, unless it has had one or was withdrawn.
func (s *session) settle(q *question, answer Answer) {
	if q.ctx.Err() == nil {
		q.withdraw()
		s.pool.inBackground(func() { s.respond(q.link.ctx, q.link, q.response(answer)) })
	}
}

// enqueue hands a question to its call. One from the listener names no call, and goes to the
// oldest that can ask: they are all the same user's.
func (s *session) enqueue(a *attendant, q *question) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.attendants, func(candidate *attendant) bool {
		return candidate.call.Elicit != nil && (a == nil || candidate == a)
	})
	if i < 0 {
		return false
	}
	a = s.attendants[i]
	select {
	case a.questions <- q:
		a.open = append(a.open, q)
		return true
	default:
		return false
	}
}

func (s *session) withdrawQuestion(id jsonrpc.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.attendants {
		for _, q := range a.open {
			if q.id == id {
				q.withdraw()
			}
		}
	}
}

// reportProgress drops a note that the caller is too slow for, rather than hold up the stream.
func (s *session) reportProgress(token string, p Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.attendants {
		if a.token == token {
			select {
			case a.progress <- p:
			default:
			}
		}
	}
}

func (s *session) attending() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.attendants) > 0
}
