package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"valet/channel/internal/hosted"
)

// api reaches the Bot API, whose addresses hold the token.
type api struct {
	hosted.Client
	base string
}

// apiError is an error in the Bot API's own words. A proxy's error page is never one.
type apiError struct {
	Code        int    `json:"error_code"`
	Description string `json:"description"`
	Parameters  struct {
		RetryAfter int `json:"retry_after"`
	} `json:"parameters"`
}

func (r apiError) Error() string { return fmt.Sprintf("%s (%d)", r.Description, r.Code) }

func (r apiError) retryAfter() time.Duration {
	return time.Duration(r.Parameters.RetryAfter) * time.Second
}

// apiErrorIn returns the zero refusal for an error that holds none.
func apiErrorIn(err error) apiError {
	found, _ := errors.AsType[apiError](err)
	return found
}

func call[Result any](ctx context.Context, a api, method string, body hosted.Body) (Result, error) {
	var answer struct {
		OK     bool   `json:"ok"`
		Result Result `json:"result"`
		apiError
	}
	status, data, err := a.Do(ctx, a.base+"/bot"+a.Token.Reveal()+"/"+method, body)
	if err == nil {
		switch malformed := json.Unmarshal(data, &answer); {
		case malformed == nil && answer.OK:
			return answer.Result, nil
		case answer.Code != 0:
			answer.Description = a.Redact(answer.Description)
			err = answer.apiError
		default:
			err = fmt.Errorf("HTTP %d, and not an answer of the Bot API", status)
		}
	}
	var none Result
	return none, fmt.Errorf("telegram %s: %w", method, err)
}
