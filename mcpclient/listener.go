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
)

// listener is the stream on which a server says what belongs to no request: that its catalog changed
// and, before 2026, often a call's questions too. It is open during calls and shortly after.
type listener struct {
	ready  chan struct{} // Closed once the stream is open, or has failed to open.
	wanted time.Time     // When a call last began. Guarded by the link's lock.
}

// listen makes sure that the link's stream is open, if the server has any use for one.
func (o *operation) listen(ctx context.Context, l *link, token secret.String) {
	changes := mcp.NotificationSubscriptions{
		ToolsListChanged:     l.Capabilities.Tools.announcesChanges(),
		ResourcesListChanged: l.Capabilities.Resources.announcesChanges(),
		PromptsListChanged:   l.Capabilities.Prompts.announcesChanges(),
	}
	announces := changes.ToolsListChanged || changes.ResourcesListChanged || changes.PromptsListChanged
	if l.id == "" && (!l.stateless() || !announces) {
		return
	}

	l.mu.Lock()
	if l.listener == nil && !l.deaf {
		l.listener = startListener(budget.Of(ctx), o.exchange(l, token), l.stamp(params{Notifications: &changes}, ""))
	}
	current := l.listener
	if current != nil {
		current.wanted = time.Now()
	}
	l.mu.Unlock()

	// A question that is sent before the stream is open is lost.
	if current != nil && !l.stateless() {
		select {
		case <-current.ready:
		case <-ctx.Done():
		}
	}
}

// startListener needs the link's lock.
func startListener(memory *budget.Budget, first *exchange, p params) *listener {
	s, l := first.session, first.link
	ctx, stop := context.WithCancel(l.ctx)
	me := &listener{ready: make(chan struct{})}
	ready := sync.OnceFunc(func() { close(me.ready) })
	// Some servers hold their headers back until the first event.
	unflushed := time.AfterFunc(time.Second/2, ready)

	var idle *time.Timer
	leave := func() {
		stop()
		idle.Stop()
		if l.listener == me {
			l.listener = nil
		}
	}
	idle = time.AfterFunc(listenerIdle, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if ctx.Err() == nil && (s.attending() || time.Since(me.wanted) < listenerIdle) {
			idle.Reset(listenerIdle)
			return
		}
		leave()
	})
	go func() {
		ctx, done := memory.Share(ctx)
		defer done()
		var refused bool
		contain.Logged(s.pool.options.Log, "listen to an MCP server", func() { refused = keepListening(ctx, first, p, ready) })
		unflushed.Stop()
		l.mu.Lock()
		defer l.mu.Unlock()
		l.deaf = l.deaf || refused
		leave()
		ready()
	}()
	return me
}

// keepListening opens the stream again if it ends during a call. It reports whether the server has none.
func keepListening(ctx context.Context, x *exchange, p params, ready func()) (refused bool) {
	for {
		opened := false
		x.patience = maxCallTime
		x.onStream = func() {
			opened = true
			ready()
		}
		var fault *Error
		if x.link.stateless() {
			_, fault = x.call(ctx, methodListen, p)
		} else {
			_, fault = x.ask(ctx, nil)
		}
		if !opened {
			return fault == nil || fault.Kind == Protocol || fault.Kind == Forbidden || fault.Kind == NeedsScope ||
				fault.Status == http.StatusInternalServerError || fault.Status == http.StatusNotImplemented
		}
		if !x.session.attending() || pause(ctx, time.Second) != nil {
			return false
		}
		x = x.another()
		x.token = x.session.lastToken()
	}
}
