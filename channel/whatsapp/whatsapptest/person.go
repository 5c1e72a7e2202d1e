package whatsapptest

import (
	"context"
	"strconv"
	"strings"
	"sync/atomic"

	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/types"
)

// Person is someone with a WhatsApp account.
type Person struct {
	server      *Server
	name        string
	number, lid types.JID
	devices     []*device // The phone comes first. The person writes from the last.
	lastDevice  uint16
	fault       Fault
	token       []byte // The privacy token that a message to them needs, if any.
	faultsMet   int
	timer       atomic.Pointer[waE2E.ContextInfo]
	typing      int
	retries     int
	unread      []Delivery
	copies      map[string]int
}

// AddPerson registers a number, written as "+15550100001".
func (s *Server) AddPerson(name, number string) *Person {
	phone := newDevice(0)
	defer s.lock()()
	p := &Person{
		server: s, name: name, devices: []*device{phone}, copies: map[string]int{},
		number: types.NewJID(strings.TrimPrefix(number, "+"), types.DefaultUserServer),
		lid:    types.NewJID(strconv.Itoa(900000000000+len(s.people)/2), types.HiddenUserServer),
	}
	s.people[p.number.User], s.people[p.lid.User] = p, p
	return p
}

// Address is the person's LID, such as "900000000001@lid".
func (p *Person) Address() string { return p.lid.String() }

// Number is the person's phone number, such as "+15550100001".
func (p *Person) Number() string { return "+" + p.number.User }

// Reinstall gives the account new keys and unlinks its laptops, as when the number changes hands.
// The client is not told: the real notice can arrive after the new holder's messages.
func (p *Person) Reinstall() {
	defer p.server.lock()()
	p.devices, p.copies = []*device{newDevice(0)}, map[string]int{}
}

// LinkLaptop adds a companion device with keys of its own. The person writes from it from now on.
func (p *Person) LinkLaptop() {
	defer p.server.lock()()
	p.lastDevice++
	p.devices = append(p.devices, newDevice(p.lastDevice))
}

// WaitTyping waits until the person has seen the typing indicator.
func (p *Person) WaitTyping(ctx context.Context) error {
	return p.server.wait(ctx, func() bool { return p.typing > 0 })
}

func (p *Person) device(id uint16) *device {
	for _, d := range p.devices {
		if d.id == id {
			return d
		}
	}
	return nil
}

func (p *Person) describeKeys(jid types.JID) []binary.Node {
	if d := p.device(jid.Device); d != nil && p.fault != NoKeys {
		return d.describeKeys()
	}
	return []binary.Node{element("error", attrs{"code": 500})}
}

func (p *Person) describeDevices(types.JID) []binary.Node {
	var list []binary.Node
	for _, d := range p.devices {
		list = append(list, element("device", attrs{"id": int(d.id)}))
	}
	return []binary.Node{element("lid", attrs{"val": p.lid}), element("devices", nil, element("device-list", nil, list...))}
}
