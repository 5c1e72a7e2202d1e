package mcpclient

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"valet/internal/contain"
)

// maxCallbacks is how many progress notes, and how many elicitations, may wait for a call's callbacks.
const maxCallbacks = 8

// callbackQueue runs a call's callbacks one at a time, from whichever stream their causes come on.
// Most calls have none, so its goroutine starts with the first.
type callbackQueue struct {
	call  Call
	token string
	serve func() // Starts the goroutine.

	// Guarded by session.mu. The channels are nil until start.
	progress     chan Progress
	elicitations chan *pendingElicitation
	open         []*pendingElicitation
}

// pendingElicitation is a request from the server that awaits its response.
type pendingElicitation struct {
	Elicitation
	id        jsonrpc.ID
	handshake *handshake
	ctx       context.Context // Ends if the server withdraws it.
	withdraw  context.CancelFunc
}

func (e *pendingElicitation) response(answer Answer) *jsonrpc.Response {
	encoded, _ := json.Marshal(answer) // Its content has been checked.
	return &jsonrpc.Response{ID: e.id, Result: encoded}
}

func newCallbackQueue(call Call, h *handshake) *callbackQueue {
	return &callbackQueue{call: call, token: "p" + strconv.FormatInt(h.lastID.Add(1), 10)}
}

// during runs the callbacks for as long as await takes. A panic in one ends the request, and reaches the caller.
func (q *callbackQueue) during(ctx context.Context, x *exchange, await func()) {
	s := x.session
	var serving sync.WaitGroup
	var panicked error
	answered := func() {}
	q.serve = func() {
		var waiting context.Context
		waiting, answered = context.WithCancel(ctx)
		serving.Go(func() {
			if panicked = contain.Panic(func() error { q.run(waiting, x); return nil }); panicked != nil {
				x.abort(nil)
			}
		})
	}
	s.mu.Lock()
	s.callbackQueues = append(s.callbackQueues, q)
	s.mu.Unlock()

	await()

	s.mu.Lock()
	s.callbackQueues = slices.DeleteFunc(s.callbackQueues, func(other *callbackQueue) bool { return other == q })
	s.mu.Unlock()
	answered()
	serving.Wait()
	for _, e := range q.open { // Nobody will see them.
		s.answerElicitation(e, Answer{Action: Cancel})
	}
	if panicked != nil {
		panic(panicked)
	}
}

// start needs session.mu.
func (q *callbackQueue) start() {
	if q.progress == nil {
		q.progress, q.elicitations = make(chan Progress, maxCallbacks), make(chan *pendingElicitation, maxCallbacks)
		q.serve()
	}
}

func (q *callbackQueue) run(ctx context.Context, x *exchange) {
	for {
		select {
		case p := <-q.progress:
			x.heard()
			q.report(p)
		case e := <-q.elicitations:
			resume := x.suspend()
			q.ask(ctx, x.session, e)
			resume()
		case <-ctx.Done():
			for range len(q.progress) {
				q.report(<-q.progress)
			}
			return
		}
	}
}

func (q *callbackQueue) report(p Progress) {
	if q.call.Progress != nil {
		q.call.Progress(p)
	}
}

func (q *callbackQueue) ask(ctx context.Context, s *session, e *pendingElicitation) {
	if e.ctx.Err() != nil || ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.ctx, cancel)()
	s.answerElicitation(e, q.call.elicit(ctx, e.Elicitation))
}

// answerElicitation sends an elicitation's answer, unless it has had one or was withdrawn.
func (s *session) answerElicitation(e *pendingElicitation, answer Answer) {
	if e.ctx.Err() == nil {
		e.withdraw()
		s.pool.inBackground(func() { s.respond(e.handshake.ctx, e.handshake, e.response(answer)) })
	}
}

// enqueue hands an elicitation to its call. One from the listener names no call, and goes to the
// oldest that can ask: they are all the same user's.
func (s *session) enqueue(q *callbackQueue, e *pendingElicitation) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.callbackQueues, func(candidate *callbackQueue) bool {
		return candidate.call.Elicit != nil && (q == nil || candidate == q)
	})
	if i < 0 {
		return false
	}
	q = s.callbackQueues[i]
	q.start()
	select {
	case q.elicitations <- e:
		q.open = append(q.open, e)
		return true
	default:
		return false
	}
}

func (s *session) withdrawElicitation(id jsonrpc.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range s.callbackQueues {
		for _, e := range q.open {
			if e.id == id {
				e.withdraw()
			}
		}
	}
}

// reportProgress drops a note that the caller is too slow for, rather than hold up the stream.
func (s *session) reportProgress(token string, p Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range s.callbackQueues {
		if q.token == token {
			q.start()
			select {
			case q.progress <- p:
			default:
			}
		}
	}
}

func (s *session) hasRunningCalls() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.callbackQueues) > 0
}
