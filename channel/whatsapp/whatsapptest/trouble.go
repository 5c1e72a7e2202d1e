package whatsapptest

import (
	"context"
	"fmt"
	"time"

	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/types"
)

// Drop cuts the client's connection without a word, as a network fault does.
func (s *Server) Drop() {
	defer s.lock()()
	s.drop()
}

// LogOut removes the client from the owner's linked devices.
func (s *Server) LogOut() {
	defer s.lock()()
	s.link, s.unacked = nil, nil
	s.interrupt(element("stream:error", attrs{"code": "401"}, element("conflict", attrs{"type": "device_removed"})))
}

// Replace tells the client that another has logged in with its keys.
func (s *Server) Replace() {
	defer s.lock()()
	s.interrupt(replaced())
}

// Ban drops the client and refuses its logins with a temporary ban, until Relent.
func (s *Server) Ban(length time.Duration) {
	s.refuse(attrs{"reason": 402, "code": 101, "expire": int(length.Seconds())})
}

// Refuse drops the client and refuses its logins, until Relent.
// The reason 405 means an outdated client, and 406 a permanent ban.
func (s *Server) Refuse(reason int) { s.refuse(attrs{"reason": reason}) }

// TimeLock announces that the account is restricted until a time. The zero time lifts the restriction.
func (s *Server) TimeLock(until time.Time) {
	defer s.lock()()
	notice := `{"is_active":false}`
	if !until.IsZero() {
		notice = fmt.Sprintf(`{"is_active":true,"time_enforcement_ends":"%d"}`, until.Unix())
	}
	s.enqueue(s.notification("mex", types.ServerJID, binary.Node{
		Tag: "update", Attrs: attrs{"op_name": "NotificationUserReachoutTimelockUpdate"},
		Content: []byte(`{"data":{"xwa2_notify_account_reachout_timelock":` + notice + `}}`),
	}))
}

// Relent ends a Ban or Refuse.
func (s *Server) Relent() {
	defer s.lock()()
	s.refusal = nil
}

func (s *Server) refuse(why attrs) {
	defer s.lock()()
	s.refusal = new(element("failure", why))
	s.drop()
}

func (s *Server) drop() {
	if s.current != nil {
		s.current.close()
		s.current = nil
	}
}

// interrupt sends the current client a last stanza, after which nothing that it sends counts.
func (s *Server) interrupt(stanza binary.Node) {
	if s.current != nil {
		s.current.send(stanza)
		s.current = nil
	}
}

func replaced() binary.Node {
	return element("stream:error", nil, element("conflict", attrs{"type": "replaced"}))
}

// Fault is something wrong between the server and one person.
type Fault int

// The faults.
const (
	NoFault     Fault = iota
	Lossy             // The server acknowledges messages for them, and loses them.
	Stalled           // The server neither acknowledges nor delivers messages for them.
	NoKeys            // The server cannot give out their keys.
	Garbled           // Their phone cannot read a message the first time, and asks for it again.
	SlowKeys          // The server never answers a query for their keys.
	SlowDevices       // The server never answers a query for their devices.
)

// SetFault replaces the person's fault.
func (p *Person) SetFault(fault Fault) {
	defer p.server.lock()()
	p.fault = fault
}

// meets reports whether the person has a fault, and counts it if so.
func (p *Person) meets(fault Fault) bool {
	if p.fault == fault {
		p.faultsMet++
	}
	return p.fault == fault
}

// FaultsMet counts the messages and queries about the person that were lost, left unanswered or refused with 463.
func (p *Person) FaultsMet() int {
	defer p.server.lock()()
	return p.faultsMet
}

// WaitFault waits until FaultsMet is above zero.
func (p *Person) WaitFault(ctx context.Context) error {
	return p.server.wait(ctx, func() bool { return p.faultsMet > 0 })
}
