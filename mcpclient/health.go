package mcpclient

import (
	"fmt"
	"strconv"

	"valet/internal/health"
)

// report tells OnAttempt what an operation has shown of the server's health. A nil fault is a success.
func (c *Client) report(step string, fault *Error) {
	if c.pool.options.OnAttempt == nil {
		return
	}
	attempt := health.Attempt{
		Server: c.server.Name, Part: health.Calls, URL: c.server.URL, Opening: step == stepInitialize,
		User: strconv.FormatInt(c.owner.User, 10),
	}
	if fault != nil {
		switch fault.Kind {
		case Unavailable, Timeout, Protocol:
		case Blocked, OldTransport:
			attempt.Shared = true
		case Forbidden, RateLimited:
			attempt.Personal = true
		case Unauthorized:
			if c.tokens != nil || len(c.server.Headers) == 0 {
				return
			}
			attempt.Cure = "The server refuses the key. Correct servers." + c.server.Name + ".headers."
		default:
			return
		}
		attempt.Failure = fault.Kind.String()
		if fault.Status != 0 {
			attempt.Failure += fmt.Sprintf(", HTTP %d", fault.Status)
		}
	}
	c.pool.options.OnAttempt(attempt)
}
