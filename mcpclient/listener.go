package mcpclient

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"valet/internal/budget"
	"valet/internal/contain"
	"valet/internal/secret"
	"valet/internal/sleep"
)

// listener is the stream on which a server says what belongs to no request: that its catalog changed
// and, before 2026, often a call's questions too. It is open during calls and shortly after.
type listener struct {
	ready  chan struct{} // Closed once the stream is open, or has failed to open.
	wanted time.Time     // When a call last began. Guarded by the handshake's lock.
}

// listen makes sure that the handshake's stream is open, if the server has any use for one.
func (o *operation) listen(ctx context.Context, h *handshake, token secret.String) {
	changes := mcp.NotificationSubscriptions{
		ToolsListChanged:     h.Capabilities.Tools.announcesChanges(),
		ResourcesListChanged: h.Capabilities.Resources.announcesChanges(),
		PromptsListChanged:   h.Capabilities.Prompts.announcesChanges(),
	}
	announces := changes.ToolsListChanged || changes.ResourcesListChanged || changes.PromptsListChanged
	if h.id == "" && (!h.stateless() || !announces) {
		return
	}

	h.mu.Lock()
	if h.listener == nil && !h.noStream {
		h.listener = startListener(budget.Of(ctx), o.exchange(h, token), h.withMeta(params{Notifications: &changes}, ""))
	}
	current := h.listener
	if current != nil {
		current.wanted = time.Now()
	}
	h.mu.Unlock()

	// A question that is sent before the stream is open is lost.
	if current != nil && !h.stateless() {
		select {
		case <-current.ready:
		case <-ctx.Done():
		}
	}
}

// startListener needs the handshake's lock.
func startListener(memory *budget.Budget, first *exchange, p params) *listener {
	s, h := first.session, first.handshake
	ctx, stop := context.WithCancel(h.ctx)
	me := &listener{ready: make(chan struct{})}
	ready := sync.OnceFunc(func() { close(me.ready) })
	// Some servers hold their headers back until the first event.
	unflushed := time.AfterFunc(time.Second/2, ready)

	var idle *time.Timer
	leave := func() {
		stop()
		idle.Stop()
		if h.listener == me {
			h.listener = nil
		}
	}
	idle = time.AfterFunc(listenerIdle, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if ctx.Err() == nil && (s.hasRunningCalls() || time.Since(me.wanted) < listenerIdle) {
			idle.Reset(listenerIdle)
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
		unflushed.Stop()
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
		if !opened {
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
