package mcpclient

import (
	"context"
	"net/http"
	"sync"
	"time"

	"valet/internal/budget"
	"valet/internal/contain"
	"valet/internal/secret"
	"valet/internal/sleep"
)

// listener is the stream on which a server says what belongs to no request: that its catalog changed
// and, before 2026, often a call's questions too. It is open during calls and shortly after.
type listener struct {
	ready   chan struct{} // Closed once the stream is open, or has failed to open.
	started time.Time
	wanted  time.Time // When a call or a listing last began. Guarded by the handshake's lock.
}

// awaitHeadStart lets the stream's request reach the server before a call's, since a question that is sent before
// the stream opens is lost. That has usually happened during the listing. A write allows for a busy server,
// because there a lost question ends in an unknown outcome.
func (l *listener) awaitHeadStart(ctx context.Context, call Call) {
	headStart := writeHeadStart
	if call.ReadOnly {
		headStart = readHeadStart
	}
	if left := headStart - time.Since(l.started); left > 0 {
		select {
		case <-l.ready:
		case <-time.After(left):
		case <-ctx.Done():
		}
	}
}

// listen returns the handshake's listener, which it starts if need be, or nil if the server has no use for one.
func (o *operation) listen(ctx context.Context, h *handshake, token secret.String) *listener {
	changes := subscriptions{
		ToolsListChanged:     h.Capabilities.Tools.announcesChanges(),
		ResourcesListChanged: h.Capabilities.Resources.announcesChanges(),
		PromptsListChanged:   h.Capabilities.Prompts.announcesChanges(),
	}
	announces := changes.ToolsListChanged || changes.ResourcesListChanged || changes.PromptsListChanged
	if h.id == "" && (!h.stateless() || !announces) {
		return nil
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if h.listener == nil && !h.noStream {
		h.listener = startListener(budget.Of(ctx), o.exchange(h, token), h.withMeta(params{Notifications: &changes}, ""))
	}
	if h.listener != nil {
		h.listener.wanted = time.Now()
	}
	return h.listener
}

// startListener needs the handshake's lock.
func startListener(memory *budget.Budget, first *exchange, p params) *listener {
	s, h := first.session, first.handshake
	ctx, stop := context.WithCancel(h.ctx)
	me := &listener{ready: make(chan struct{}), started: time.Now()}
	ready := sync.OnceFunc(func() { close(me.ready) })
	linger := listenerIdle
	if store := s.pool.options.Store; store != nil && store.Shared() && h.id != "" {
		linger = sharedListenerIdle
	}

	var idle *time.Timer
	leave := func() {
		stop()
		idle.Stop()
		if h.listener == me {
			h.listener = nil
		}
	}
	idle = time.AfterFunc(linger, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if ctx.Err() == nil && (s.hasRunningCalls() || time.Since(me.wanted) < linger) {
			idle.Reset(linger)
			return
		}
		leave()
	})
	go func() {
		ctx, done := memory.Share(ctx)
		defer done()
		var refused bool
		contain.Logged(s.pool.options.Log, "listen to an MCP server", func() {
			refused = keepListening(ctx, first, p, ready)
		})
		h.mu.Lock()
		defer h.mu.Unlock()
		h.noStream = h.noStream || refused
		leave()
		ready()
	}()
	return me
}

// keepListening opens the stream again if it ends during a call. It reports whether the server has none.
func keepListening(ctx context.Context, x *exchange, p params, ready func()) (refused bool) {
	for {
		opened := false
		x.maxSilence = maxCallTime
		x.onStream = func() {
			opened = true
			ready()
		}
		var fault *Error
		if x.handshake.stateless() {
			_, fault = x.call(ctx, methodListen, p)
		} else {
			_, fault = x.ask(ctx, nil)
		}
		if !opened && !fault.hasStatus(http.StatusConflict) { // 409: the stream of an earlier process has yet to close.
			return fault == nil || fault.Kind == Protocol || fault.Kind == Forbidden || fault.Kind == NeedsScope ||
				fault.Status == http.StatusInternalServerError || fault.Status == http.StatusNotImplemented
		}
		if !x.session.hasRunningCalls() || !sleep.For(ctx, time.Second) {
			return false
		}
		x = x.another()
		x.token = x.session.lastToken()
	}
}
