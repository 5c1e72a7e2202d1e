package cloudapi

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"valet/channel"
	"valet/channel/internal/hosted"
	"valet/internal/locale"
)

// media is a file in a message, either way.
type media struct {
	ID       string `json:"id"`
	Caption  string `json:"caption,omitempty"`
	Filename string `json:"filename,omitempty"`
	MIME     string `json:"mime_type,omitempty"`
	Voice    bool   `json:"voice,omitempty"`
}

// sendable returns the kind of message that carries file. Meta takes few types of document,
// so JSON, CSV and the like go as plain text under their own names.
func sendable(file channel.File) (channel.File, string) {
	switch mediaType := hosted.MediaType(file.MIME); mediaType {
	case "image/jpeg", "image/png", "audio/aac", "audio/amr", "audio/mpeg", "audio/mp4", "audio/ogg", "video/mp4":
		kind, _, _ := strings.Cut(mediaType, "/")
		return file, kind
	case "application/pdf":
	default:
		if utf8.Valid(file.Data) {
			file.MIME = "text/plain"
		}
	}
	return file, "document"
}

func (c *Channel) sendFile(
	ctx context.Context, to channel.Recipient, file channel.File, kind, caption string, language locale.Language,
) (string, error) {
	fields := map[string]string{"messaging_product": "whatsapp", "type": hosted.MediaType(file.MIME)}
	uploaded, err := call[media](ctx, c, c.config.PhoneNumberID+"/media", hosted.Upload(fields, "file", file))
	if errors.Is(err, channel.ErrUndeliverable) {
		// The words can still go, and the user should know what is missing.
		c.log.Warn("a file was refused", "type", hosted.MediaType(file.MIME), "bytes", len(file.Data), "error", err)
		return c.post(ctx, textRequest(to, strings.TrimSpace(caption+"\n\n"+c.words(language).FileRefused)))
	}
	if err != nil {
		c.report(Name, err)
		return "", err
	}
	r, content := newRequest(to, kind), &media{ID: uploaded.ID, Caption: caption}
	switch kind {
	case "image":
		r.Image = content
	case "audio":
		r.Audio = content
	case "video":
		r.Video = content
	default:
		r.Document, content.Filename = content, hosted.FileName(file)
	}
	r.words = caption
	return c.post(ctx, r)
}

// Download asks for the file's address each time, because one lasts five minutes.
func (c *Channel) Download(ctx context.Context, attachment channel.Attachment) ([]byte, error) {
	found, err := call[struct {
		URL string `json:"url"`
	}](ctx, c, url.PathEscape(string(attachment.Ref))+"?phone_number_id="+c.config.PhoneNumberID, hosted.Body{})
	if err != nil {
		return nil, fmt.Errorf("looking up an attachment: %w", err)
	}
	// The request carries the access token.
	if !strings.HasPrefix(found.URL, "https://") && strings.HasPrefix(c.config.BaseURL, "https://") {
		return nil, errors.New("the attachment's address is not HTTPS")
	}
	return c.client.Download(ctx, found.URL)
}
