package whatsapptest

import (
	"context"
	"maps"

	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waE2E"
)

// said is a private message that the client has not confirmed, and may ask for again.
type said struct {
	from    *device
	header  attrs
	message *waE2E.Message
}

// AskedAgain counts how often the client could not read a message and asked for it again.
func (s *Server) AskedAgain() int {
	defer s.lock()()
	return s.askedAgain
}

// sayAgain answers the client's request for a message that it could not read. As on a phone,
// the session is replaced only once a request brings keys.
func (s *Server) sayAgain(request binary.Node) {
	original, known := s.said[request.AttrGetter().String("id")]
	if s.askedAgain++; !known {
		return
	}
	ctx := context.Background()
	if _, hasKeys := request.GetOptionalChildByTag("keys"); hasKeys {
		s.link.preKeys = append([]binary.Node{request.GetChildByTag("keys", "key")}, s.link.preKeys...)
		_ = original.from.keys.Sessions.PutSession(ctx, s.link.lid.SignalAddress().String(), nil) // It is a map.
	}
	if content, err := original.from.encrypt(ctx, s.link, original.message); err == nil {
		content.Attrs["count"] = request.GetChildByTag("retry").Attrs["count"]
		s.enqueue(element("message", maps.Clone(original.header), content))
	}
}
