package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"time"

	"valet/internal/config"
	"valet/internal/health"
	"valet/internal/loose"
	"valet/internal/safehttp"
	"valet/internal/sleep"
)

const (
	maxAttempts    = 3
	maxRetryAfter  = 20 * time.Second // A user is waiting: past this, say so at once.
	requestTimeout = 3 * time.Minute  // For all attempts together. Local models are slow.
	maxReplyBytes  = 4 << 20
)

// operation is cut from base_url: people paste the address of an operation as often as that of the API.
var operation = regexp.MustCompile(`(/chat/completions|/responses|/messages|/audio/transcriptions)?/*$`)

// Client reaches one provider, and reports the failures that last to Health.
type Client struct {
	*config.Endpoint
	Section string      // Of the configuration: "model", "model.fallback" or "transcription".
	Header  http.Header // If set, it replaces the key as a bearer token.
	HTTP    *http.Client
	Health  *health.Tracker
}

// Post sends body, again while the trouble may pass, and decodes the JSON that comes back into reply.
// The error is an *Error unless ctx has ended.
func (c Client) Post(ctx context.Context, path, contentType string, body []byte, reply any) error {
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		header, failure := c.attempt(limited, path, contentType, body, reply)
		if failure == nil {
			c.Health.Clear(c.Section)
			return nil
		}
		wait, asked := safehttp.RetryAfter(header, time.Now())
		if !asked {
			wait = time.Duration(attempt*attempt) * 500 * time.Millisecond
		}
		mayPass := Is(failure, RateLimited, Unavailable)
		if mayPass && attempt < maxAttempts && wait <= maxRetryAfter && sleep.For(limited, wait) {
			continue
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if problem, lasting := failure.problem(c.Section); lasting {
			c.Health.Set(c.Section, problem, failure.Error())
		}
		return failure
	}
}

func (c Client) attempt(ctx context.Context, path, contentType string, body []byte, reply any) (http.Header, *Error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.BaseURL, bytes.NewReader(body))
	if err != nil {
		return nil, &Error{Kind: Rejected, Detail: c.Section + ".base_url is not an address"}
	}
	base := operation.ReplaceAllString(request.URL.Path, "")
	if strings.HasPrefix(path, "/v1/") { // Anthropic's address is written with the version or without.
		base = strings.TrimSuffix(base, "/v1")
	}
	request.URL.Path = base + path
	request.Header.Set("Content-Type", contentType)
	maps.Copy(request.Header, c.Header)
	if c.Header == nil && !c.APIKey.IsZero() {
		request.Header.Set("Authorization", "Bearer "+c.APIKey.Reveal())
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, unreachable(err)
	}
	if status, failed := failureStatus(response.StatusCode, answer); failed {
		return response.Header, classify(status, answer, c.APIKey)
	}
	if json.Unmarshal(answer, reply) != nil {
		return nil, &Error{Kind: Malformed, Detail: "the reply is not the JSON that " + path + " returns"}
	}
	return nil, nil
}

// failureStatus also finds an error in the body of a 200, where OpenRouter puts it.
func failureStatus(status int, body []byte) (_ int, failed bool) {
	if status != http.StatusOK || !bytes.Contains(body, []byte(`"error"`)) {
		return status, status != http.StatusOK
	}
	var document struct{ Error json.RawMessage }
	if json.Unmarshal(body, &document) != nil || !loose.IsSet(document.Error) {
		return status, false
	}
	var detail struct{ Code int }
	if json.Unmarshal(document.Error, &detail) == nil && detail.Code != 0 {
		return detail.Code, true
	}
	return http.StatusBadGateway, true
}

func unreachable(err error) *Error {
	return &Error{Kind: Unavailable, Detail: safehttp.WithoutAddress(err).Error()} // The address may carry a key.
}
