package whatsapptest

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waCommon"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/proto/waHistorySync"
	"go.mau.fi/whatsmeow/proto/waWeb"
)

// OldMessage is the text of a message in each chat of the first sync.
const OldMessage = "said before the client was linked"

// RequireToken makes the server refuse, with 463, a message to the person that lacks their privacy token.
// Called before pairing, it puts their chat and token into the first sync. Later, see GiveToken.
func (p *Person) RequireToken() {
	defer p.server.lock()()
	p.token = []byte("token of " + p.name)
}

// GiveToken has the person's phone send the client their privacy token.
func (p *Person) GiveToken() {
	s := p.server
	defer s.lock()()
	token := binary.Node{Tag: "token", Attrs: attrs{"type": "trusted_contact", "t": time.Now().Unix()}, Content: p.token}
	s.enqueue(s.notification("privacy_token", p.lid, element("tokens", nil, token)))
}

// accepts checks a message for the person's own token, or for one derived from the account's salt.
func (p *Person) accepts(message binary.Node) bool {
	_, isRetry := message.GetOptionalChildByTag("enc")
	if p.token == nil || isRetry || bytes.Equal(contentOf(message, "tctoken"), p.token) {
		return true
	}
	derived := hmac.New(sha256.New, p.server.salt)
	derived.Write([]byte(p.lid.String()))
	return p.server.salt != nil && hmac.Equal(contentOf(message, "cstoken"), derived.Sum(nil))
}

// UploadHistory makes the first sync a file to download, as for an account with many chats.
func (s *Server) UploadHistory() {
	defer s.lock()()
	s.historyAsFile = true
}

// sendFirstSync has the owner's phone send what a newly linked client gets once.
func (s *Server) sendFirstSync() error {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, _ = packer.Write(encode(s.history())) // A buffer takes every write.
	_ = packer.Close()

	notice := &waE2E.HistorySyncNotification{SyncType: waE2E.HistorySyncType_INITIAL_BOOTSTRAP.Enum()}
	if s.historyAsFile {
		file, err := s.upload(packed.Bytes(), whatsmeow.MediaHistory)
		if err != nil {
			return err
		}
		notice.DirectPath, notice.MediaKey = &file.path, file.key
		notice.FileSHA256, notice.FileEncSHA256 = file.plainHash, file.sealedHash
	} else {
		notice.InitialHistBootstrapInlinePayload = packed.Bytes()
	}
	return s.sendToCompanion(&waE2E.ProtocolMessage{
		Type: waE2E.ProtocolMessage_HISTORY_SYNC_NOTIFICATION.Enum(), HistorySyncNotification: notice,
	})
}

// history names each chat by its number, which the client has to turn into a LID.
func (s *Server) history() *waHistorySync.HistorySync {
	history := &waHistorySync.HistorySync{SyncType: waHistorySync.HistorySync_INITIAL_BOOTSTRAP.Enum(), NctSalt: s.salt}
	for name, p := range s.people {
		if p.token == nil || name != p.number.User {
			continue
		}
		number := p.number.String()
		said := &waWeb.WebMessageInfo{
			Key:     &waCommon.MessageKey{RemoteJID: &number, ID: new(s.newID())},
			Message: &waE2E.Message{Conversation: new(OldMessage)}, MessageSecret: []byte(OldMessage),
		}
		history.Conversations = append(history.Conversations, &waHistorySync.Conversation{
			ID: &number, TcToken: p.token, TcTokenTimestamp: new(uint64(time.Now().Unix())),
			Messages: []*waHistorySync.HistorySyncMsg{{Message: said}},
		})
		history.PhoneNumberToLidMappings = append(history.PhoneNumberToLidMappings,
			&waHistorySync.PhoneNumberToLIDMapping{PnJID: &number, LidJID: new(p.Address())})
	}
	return history
}

// sendToCompanion sends what the owner's phone says only to its own linked devices.
func (s *Server) sendToCompanion(message *waE2E.ProtocolMessage) error {
	header := attrs{"id": s.newID(), "type": "text", "category": "peer", "t": time.Now().Unix(), "from": s.Owner.lid}
	content, err := s.Owner.devices[0].encrypt(context.Background(), s.link, &waE2E.Message{ProtocolMessage: message})
	_, err = s.post(header, []binary.Node{content}, err)
	return err
}
