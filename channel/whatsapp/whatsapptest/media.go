package whatsapptest

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/util/cbcutil"
	"go.mau.fi/whatsmeow/util/hkdfutil"
	"google.golang.org/protobuf/proto"
)

// File is an image, a sound or a document, by its MIME type.
type File struct {
	MIME string
	Name string
	Data []byte
}

const macLength = 10

// SendFile uploads a file and sends it. Ogg audio goes as a voice note.
func (p *Person) SendFile(file File, caption string) (string, error) {
	message, kind := &waE2E.Message{}, whatsmeow.MediaDocument
	if strings.HasPrefix(file.MIME, "image/") {
		kind = whatsmeow.MediaImage
	} else if strings.HasPrefix(file.MIME, "audio/") {
		kind = whatsmeow.MediaAudio
	}
	unlock := p.server.lock()
	up, err := p.server.upload(file.Data, kind)
	unlock()
	if err != nil {
		return "", err
	}
	size := new(uint64(len(file.Data)))
	switch kind {
	case whatsmeow.MediaImage:
		message.ImageMessage = &waE2E.ImageMessage{Caption: &caption,
			Mimetype: &file.MIME, FileLength: size,
			DirectPath: &up.path, MediaKey: up.key, FileSHA256: up.plainHash, FileEncSHA256: up.sealedHash}
	case whatsmeow.MediaAudio:
		message.AudioMessage = &waE2E.AudioMessage{PTT: new(strings.HasPrefix(file.MIME, "audio/ogg")),
			Mimetype: &file.MIME, FileLength: size,
			DirectPath: &up.path, MediaKey: up.key, FileSHA256: up.plainHash, FileEncSHA256: up.sealedHash}
	default:
		message.DocumentMessage = &waE2E.DocumentMessage{Caption: &caption, FileName: &file.Name,
			Mimetype: &file.MIME, FileLength: size,
			DirectPath: &up.path, MediaKey: up.key, FileSHA256: up.plainHash, FileEncSHA256: up.sealedHash}
	}
	return p.Send(message, Envelope{})
}

// uploaded is what a message needs to refer to a file.
type uploaded struct {
	path                       string
	key, plainHash, sealedHash []byte
}

// upload encrypts a file and keeps it for download, under the server's lock.
func (s *Server) upload(data []byte, kind whatsmeow.MediaType) (uploaded, error) {
	key := []byte(rand.Text() + rand.Text())[:32]
	cipher := newMediaCipher(key, kind)
	sealed, err := cbcutil.Encrypt(cipher.key, cipher.iv, data)
	if err != nil {
		return uploaded{}, err
	}
	sealed = append(sealed, cipher.mac(sealed)...)
	plainHash, sealedHash := sha256.Sum256(data), sha256.Sum256(sealed)
	return uploaded{s.keep(sealed), key, plainHash[:], sealedHash[:]}, nil
}

type attachment interface {
	proto.Message
	whatsmeow.DownloadableMessage
	GetMimetype() string
}

// fetchFile returns the file that a message from the client refers to, if any.
func (s *Server) fetchFile(message *waE2E.Message) (*File, error) {
	for _, attached := range []attachment{message.GetImageMessage(), message.GetAudioMessage(), message.GetDocumentMessage()} {
		if !attached.ProtoReflect().IsValid() {
			continue
		}
		sealed, cipher := s.kept(attached.GetDirectPath()), newMediaCipher(attached.GetMediaKey(), whatsmeow.GetMediaType(attached))
		end := len(sealed) - macLength
		if end <= 0 || !hmac.Equal(sealed[end:], cipher.mac(sealed[:end])) {
			return nil, errors.New("the message does not match any upload")
		}
		data, err := cbcutil.Decrypt(cipher.key, cipher.iv, bytes.Clone(sealed[:end]))
		return &File{attached.GetMimetype(), message.GetDocumentMessage().GetFileName(), data}, err
	}
	return nil, nil
}

type mediaCipher struct{ iv, key, macKey []byte }

func newMediaCipher(mediaKey []byte, kind whatsmeow.MediaType) mediaCipher {
	expanded := hkdfutil.SHA256(mediaKey, nil, []byte(kind), 80)
	return mediaCipher{expanded[:16], expanded[16:48], expanded[48:]}
}

func (c mediaCipher) mac(sealed []byte) []byte {
	mac := hmac.New(sha256.New, c.macKey)
	mac.Write(c.iv)
	mac.Write(sealed)
	return mac.Sum(nil)[:macLength]
}

func (s *Server) keep(sealed []byte) (path string) {
	path = "/media/" + s.newID() + "?ccb=1"
	s.media[path] = sealed
	return path
}

func (s *Server) kept(path string) []byte {
	defer s.lock()()
	return s.media[path]
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	sealed, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	defer s.lock()()
	path := s.keep(sealed)
	_ = json.NewEncoder(w).Encode(map[string]string{"url": "https://media.invalid" + path, "direct_path": path})
}

func (s *Server) serveDownload(w http.ResponseWriter, r *http.Request) {
	path, _, _ := strings.Cut(r.URL.RequestURI(), "&")
	sealed := s.kept(path)
	if sealed == nil {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(sealed)
}
