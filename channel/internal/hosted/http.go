// Package hosted holds what the channels that talk to a hosted HTTP API have in common.
package hosted

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"
	"time"

	"valet/channel"
	"valet/internal/safehttp"
	"valet/internal/secret"
)

// timeout bounds one request. It has room for a long poll, and for a large file on a slow line.
const timeout = 90 * time.Second

// Client makes requests whose errors never hold Token.
type Client struct {
	HTTP   *http.Client
	Token  secret.String
	Bearer bool // Send Token in a header; otherwise the caller puts it in the address.
}

// Body is what a request carries. The zero Body makes it a GET.
type Body struct {
	contentType string
	data        []byte
}

// JSON encodes one of a channel's own request types.
func JSON(request any) Body {
	data, err := json.Marshal(request)
	if err != nil {
		panic(err) // Only a type with no JSON form fails.
	}
	return Body{"application/json", data}
}

// Upload is a form of fields, with file in the field called name.
func Upload(fields map[string]string, name string, file channel.File) Body {
	// Writes to a buffer cannot fail.
	var data bytes.Buffer
	form := multipart.NewWriter(&data)
	for field, value := range fields {
		_ = form.WriteField(field, value)
	}
	part, _ := form.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition(name, FileName(file))},
		"Content-Type":        {MediaType(file.MIME)},
	})
	data.Grow(len(file.Data) + 128) // With the closing boundary, so that the file is copied once.
	_, _ = part.Write(file.Data)
	_ = form.Close()
	return Body{form.FormDataContentType(), data.Bytes()}
}

// Do returns a response's status and body, or channel.ErrTooLarge if that passes channel.MaxAttachment.
func (c Client) Do(ctx context.Context, address string, body Body) (status int, data []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	method := http.MethodGet
	if body.data != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body.data))
	if err != nil {
		return 0, nil, c.withoutAddress(err)
	}
	if body.data != nil {
		request.Header.Set("Content-Type", body.contentType)
	}
	if c.Bearer {
		request.Header.Set("Authorization", "Bearer "+c.Token.Reveal())
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return 0, nil, c.withoutAddress(err)
	}
	defer response.Body.Close()
	if response.ContentLength > channel.MaxAttachment {
		return 0, nil, channel.ErrTooLarge
	}
	if data, err = io.ReadAll(io.LimitReader(response.Body, channel.MaxAttachment+1)); err != nil {
		return 0, nil, c.withoutAddress(err)
	}
	if len(data) > channel.MaxAttachment {
		return 0, nil, channel.ErrTooLarge
	}
	return response.StatusCode, data, nil
}

// Download fetches an attachment.
func (c Client) Download(ctx context.Context, address string) ([]byte, error) {
	status, data, err := c.Do(ctx, address, Body{})
	if err == nil && status != http.StatusOK {
		return nil, fmt.Errorf("downloading an attachment: HTTP %d", status)
	}
	return data, err
}

// Redact removes the token from words that a server or a library wrote.
func (c Client) Redact(words string) string {
	return strings.NewReplacer(c.Token.Reveal(), "[secret]", url.QueryEscape(c.Token.Reveal()), "[secret]").Replace(words)
}

// withoutAddress keeps only the words of err, because the errors that it wraps can hold the address.
func (c Client) withoutAddress(err error) error {
	return errors.New(c.Redact(safehttp.WithoutAddress(err).Error()))
}
