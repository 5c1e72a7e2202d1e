package whatsapptest

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/coder/websocket"
	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waWa6"
	"go.mau.fi/whatsmeow/types"
)

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	c := &conn{socket: socket, stream: websocket.NetConn(r.Context(), socket, websocket.MessageBinary)}
	defer s.hangUp(c)
	noiseKey, payload, err := c.handshake()
	if err != nil {
		return
	}
	s.admit(c, noiseKey, payload)
	for {
		stanza, err := c.receive()
		if err != nil {
			return
		}
		s.handle(c, *stanza)
	}
}

func (s *Server) hangUp(c *conn) {
	c.close()
	defer s.lock()()
	if s.current == c {
		s.current = nil
	}
}

func (s *Server) admit(c *conn, noiseKey []byte, payload *waWa6.ClientPayload) {
	defer s.lock()()
	version := payload.GetUserAgent().GetAppVersion()
	s.version = fmt.Sprintf("%d.%d.%d", version.GetPrimary(), version.GetSecondary(), version.GetTertiary())
	switch {
	case s.refusal != nil:
		c.send(*s.refusal)
	case payload.Username == nil:
		s.current = c
		s.offerPairing(c)
	case s.link == nil || !bytes.Equal(noiseKey, s.link.noiseKey):
		c.send(element("failure", attrs{"reason": 401}))
	default:
		s.interrupt(replaced())
		s.current, s.presence = c, nil
		c.send(element("success", attrs{"lid": s.link.lid, "t": time.Now().Unix()}))
	}
}

func (s *Server) handle(c *conn, stanza binary.Node) {
	defer s.lock()()
	if c != s.current {
		return
	}
	get := stanza.AttrGetter()
	switch stanza.Tag {
	case "iq":
		s.handleQuery(c, stanza)
	case "message":
		s.route(c, stanza)
	case "chatstate":
		if person := s.people[get.JID("to").User]; person != nil {
			person.typing++
		}
	case "presence":
		s.presence = stanza.Attrs
	case "receipt":
		switch get.OptionalString("type") {
		case "retry":
			s.sayAgain(stanza)
		case "hist_sync", "peer_msg": // These are for the phone, and come beside the acknowledgement.
		default:
			delete(s.said, get.String("id"))
			s.acknowledge("message", get.String("id"))
		}
	case "ack":
		s.acknowledge(get.String("class"), get.String("id"))
	}
}

func (s *Server) acknowledge(tag, id string) {
	at := slices.IndexFunc(s.unacked, func(stanza binary.Node) bool { return stanza.Tag == tag && stanza.Attrs["id"] == id })
	if at >= 0 {
		s.unacked = slices.Delete(s.unacked, at, at+1)
	}
}

func (s *Server) handleQuery(c *conn, query binary.Node) {
	get := query.AttrGetter()
	var subject binary.Node
	if children := query.GetChildren(); len(children) > 0 {
		subject = children[0]
	}
	if get.OptionalString("type") == "result" {
		if subject.Tag == "pair-device-sign" {
			s.interrupt(element("stream:error", attrs{"code": "515"})) // "Now log in."
		}
		return
	}
	s.requests[get.OptionalString("xmlns")]++
	answer := func(children ...binary.Node) {
		c.send(element("iq", attrs{"id": get.String("id"), "type": "result", "from": types.ServerJID}, children...))
	}
	switch {
	case subject.Tag == "link_code_companion_reg":
		answer(s.continueCodePairing(subject))
	case s.link == nil:
		answer()
	case subject.Tag == "count":
		// Told zero, the client would spend most of a test's time on generating 812 keys, not 50.
		answer(element("count", attrs{"value": max(1, len(s.link.preKeys))}))
	case subject.Tag == "registration":
		s.link.upload, s.link.preKeys = query, append(s.link.preKeys, childrenOf(query, "list")...)
		answer()
	case subject.Tag == "sync":
		collection := subject.GetChildByTag("collection")
		s.requests[collection.AttrGetter().String("name")]++
		answer(s.settings.since(collection))
	case subject.Tag == "key" && s.anyHas(SlowKeys, subject.GetChildren()):
	case subject.Tag == "usync" && s.anyHas(SlowDevices, childrenOf(subject, "list")):
	case subject.Tag == "key":
		answer(s.describeUsers(subject.GetChildren(), (*Person).describeKeys))
	case subject.Tag == "usync":
		answer(element("usync", nil, s.describeUsers(childrenOf(subject, "list"), (*Person).describeDevices)))
	case subject.Tag == "media_conn":
		answer(element("media_conn", attrs{"auth": "upload", "ttl": 300, "auth_ttl": 300, "max_buckets": 1},
			element("host", attrs{"hostname": "media.invalid"})))
	case subject.Tag == "remove-companion-device":
		s.link, s.unacked, c.active = nil, nil, false
		answer()
	case subject.Tag == "active":
		answer()
		if s.link.fresh {
			s.link.fresh = errors.Join(s.sendFirstSync(), s.shareSyncKey()) != nil
		}
		c.active = true
		for _, stanza := range s.unacked {
			c.send(stanza)
		}
	default:
		answer()
	}
}

func (s *Server) anyHas(fault Fault, users []binary.Node) bool {
	return slices.ContainsFunc(users, func(user binary.Node) bool {
		person := s.people[user.AttrGetter().JID("jid").User]
		return person != nil && person.meets(fault)
	})
}

func (s *Server) describeUsers(users []binary.Node, describe func(*Person, types.JID) []binary.Node) binary.Node {
	var list []binary.Node
	for _, user := range users {
		jid := user.AttrGetter().JID("jid")
		if person := s.people[jid.User]; person != nil {
			list = append(list, element("user", attrs{"jid": jid}, describe(person, jid)...))
		}
	}
	return element("list", nil, list...)
}
