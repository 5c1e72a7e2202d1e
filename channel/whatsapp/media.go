package whatsapp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // For DecodeConfig.
	_ "image/png"
	"math"
	"mime"
	"net/http"
	"strings"
	"time"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/store"

	"valet/channel"
	"valet/channel/whatsapp/internal/devicestore"
)

const (
	// mediaOrigin serves every file. The address in a message is the sender's to choose, and is never used.
	mediaOrigin = "https://mmg.whatsapp.net"

	mediaTimeout = 2 * time.Minute
	// mediaOverhead is the most that encryption adds to a file: a block of padding and a MAC.
	mediaOverhead = 16 + 10
)

// mediaRef is an Attachment.Ref.
type mediaRef struct {
	Type       whatsmeow.MediaType `json:"type"`
	Path       string              `json:"path"`
	Key        []byte              `json:"key"`
	Hash       []byte              `json:"hash"`
	SealedHash []byte              `json:"sealed_hash"`
}

type media interface {
	whatsmeow.DownloadableMessage
	GetMimetype() string
	GetFileLength() uint64
}

func attachmentOf(content *waE2E.Message) *channel.Attachment {
	audio, document := content.GetAudioMessage(), content.GetDocumentMessage()
	for _, file := range []media{content.GetImageMessage(), audio, document, content.GetVideoMessage()} {
		if file.GetDirectPath() == "" {
			continue
		}
		ref := devicestore.JSON(mediaRef{
			whatsmeow.GetMediaType(file), file.GetDirectPath(), file.GetMediaKey(),
			file.GetFileSHA256(), file.GetFileEncSHA256(),
		})
		return &channel.Attachment{
			MIME: file.GetMimetype(), Name: document.GetFileName(), Voice: audio.GetPTT(),
			Size: int64(min(file.GetFileLength(), math.MaxInt64)), Ref: ref,
		}
	}
	return nil
}

// Download implements channel.Channel. It needs no connection, so any replica can call it.
func (c *Channel) Download(ctx context.Context, attachment channel.Attachment) ([]byte, error) {
	if attachment.Size > channel.MaxAttachment {
		return nil, channel.ErrTooLarge
	}
	var ref mediaRef
	if json.Unmarshal(attachment.Ref, &ref) != nil || !strings.HasPrefix(ref.Path, "/") {
		return nil, errors.New("the attachment names no file on WhatsApp")
	}
	ctx, cancel := context.WithTimeout(ctx, mediaTimeout)
	defer cancel()
	bounded := *c.options.HTTP
	bounded.Transport = boundedBodies{cmp.Or(bounded.Transport, http.DefaultTransport)}
	client := whatsmeow.NewClient(&store.Device{}, nil)
	client.SetMediaHTTPClient(&bounded)

	address := mediaOrigin + ref.Path + "&mms3=true"
	data, err := internals(client).DownloadAndDecrypt(ctx, address, ref.Key, ref.Type, ref.SealedHash, ref.Hash)
	if _, cut := errors.AsType[*http.MaxBytesError](err); cut || len(data) > channel.MaxAttachment {
		return nil, channel.ErrTooLarge
	}
	if err != nil {
		return nil, fmt.Errorf("downloading from WhatsApp: %w", withoutNumbers(err))
	}
	return data, nil
}

// boundedBodies stops a download at the limit, which whatsmeow would not.
type boundedBodies struct{ next http.RoundTripper }

func (b boundedBodies) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, channel.MaxAttachment+mediaOverhead)
	}
	return response, err
}

// mediaType sends as a document whatever a phone might not show or play in the chat.
func mediaType(file *channel.File) whatsmeow.MediaType {
	switch base, _, _ := mime.ParseMediaType(file.MIME); base {
	case "image/jpeg", "image/png":
		return whatsmeow.MediaImage
	case "audio/mpeg", "audio/mp4", "audio/aac", "audio/amr", "audio/ogg":
		return whatsmeow.MediaAudio
	default:
		return whatsmeow.MediaDocument
	}
}

// upload returns the message that carries file. A sound has no caption.
func (c *connection) upload(
	ctx context.Context, file *channel.File, caption string, timer *waE2E.ContextInfo,
) (*waE2E.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, mediaTimeout)
	defer cancel()
	kind := mediaType(file)
	up, err := c.client.Upload(ctx, file.Data, kind)
	if err != nil {
		return nil, fmt.Errorf("uploading to WhatsApp: %w", withoutNumbers(err))
	}
	now := time.Now().Unix()
	switch kind {
	case whatsmeow.MediaImage:
		size, _, _ := image.DecodeConfig(bytes.NewReader(file.Data)) // A phone lays out the chat by it, before the download.
		return &waE2E.Message{ImageMessage: &waE2E.ImageMessage{
			Width: new(uint32(size.Width)), Height: new(uint32(size.Height)),
			Mimetype: new(file.MIME), Caption: &caption, URL: &up.URL, DirectPath: &up.DirectPath,
			MediaKey: up.MediaKey, FileSHA256: up.FileSHA256, FileEncSHA256: up.FileEncSHA256, FileLength: &up.FileLength,
			MediaKeyTimestamp: &now, ContextInfo: timer,
		}}, nil
	case whatsmeow.MediaAudio:
		return &waE2E.Message{AudioMessage: &waE2E.AudioMessage{
			Mimetype: new(file.MIME), URL: &up.URL, DirectPath: &up.DirectPath,
			MediaKey: up.MediaKey, FileSHA256: up.FileSHA256, FileEncSHA256: up.FileEncSHA256, FileLength: &up.FileLength,
			MediaKeyTimestamp: &now, ContextInfo: timer,
		}}, nil
	default:
		return &waE2E.Message{DocumentMessage: &waE2E.DocumentMessage{
			Mimetype: new(file.MIME), Caption: &caption, FileName: new(file.Name), URL: &up.URL, DirectPath: &up.DirectPath,
			MediaKey: up.MediaKey, FileSHA256: up.FileSHA256, FileEncSHA256: up.FileEncSHA256, FileLength: &up.FileLength,
			MediaKeyTimestamp: &now, ContextInfo: timer,
		}}, nil
	}
}
