package cloudapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"valet/channel"
	"valet/channel/internal/hosted"
	"valet/internal/health"
)

// Health components besides Name. Each is cleared by its own kind of success.
const (
	deliveryComponent = Name + " delivery"
	templateComponent = Name + " template"
)

var (
	credentialsRefused = health.Problem{
		Code: "cloudapi_credentials_refused", Summary: "Meta refuses the Cloud API credentials.", Alert: true,
		Advice: "Check cloudapi.phone_number_id, and that cloudapi.access_token is a current system user token with whatsapp_business_messaging.",
	}
	accountRestricted = health.Problem{
		Code: "cloudapi_account_restricted", Summary: "Meta is not delivering this business's messages.", Alert: true,
		Advice: "Look in WhatsApp Manager at the number's registration and quality, the payment method and any policy notice.",
	}
	templateRefused = health.Problem{
		Code: "cloudapi_template_refused", Summary: "Meta refuses the template, so notices wait unannounced until their users write.",
		Advice: "Set cloudapi.template and cloudapi.template_language to an approved template that has no variables.",
	}
)

// failure is an error in Meta's own words, from a response or a status webhook.
// Its details, which can name a person, are not read.
type failure struct {
	Code    int    `json:"code"`
	Subcode int    `json:"error_subcode"`
	Message string `json:"message"`
	Title   string `json:"title"`
}

func (f *failure) Error() string {
	return fmt.Sprintf("Cloud API error %d: %s", f.Code, cmp.Or(f.Message, f.Title))
}

// Unwrap says what the failure means for a reply. Any other is worth another try.
func (f *failure) Unwrap() error {
	switch f.Code {
	case 131047:
		return channel.ErrAwaitingUser
	case 137000:
		return channel.ErrIdentityChanged
	case 1, 2, 4, 17, 341, 80007, 130429, 131000, 131016, 131056, 131057, 133004: // Outages and rate limits.
		return nil
	}
	if f.problem() == &credentialsRefused || f.problem() == &accountRestricted {
		return nil // The reply waits for the admin to put it right.
	}
	return channel.ErrUndeliverable
}

// problem returns what an admin must attend to, if the failure is not about one message or user.
func (f *failure) problem() *health.Problem {
	switch f.Code {
	case 0, 3, 10, 33, 190, 131005:
		return &credentialsRefused
	case 368, 131031, 131037, 131042, 131045, 131048, 133010:
		return &accountRestricted
	}
	switch {
	case f.Code/100 == 2, f.Code == 100 && f.Subcode == 33: // No permission; no such object.
		return &credentialsRefused
	case f.Code/1000 == 132:
		return &templateRefused
	default:
		return nil
	}
}

func (c *Channel) report(component string, err error) {
	if refused, ok := errors.AsType[*failure](err); ok && refused.problem() != nil {
		c.health.Set(component, *refused.problem(), refused.Error())
	}
}

// call makes a request to the Graph API.
func call[Result any](ctx context.Context, c *Channel, path string, body hosted.Body) (Result, error) {
	var result Result
	status, data, err := c.client.Do(ctx, c.config.BaseURL+"/"+path, body)
	if err != nil {
		return result, fmt.Errorf("reaching the Cloud API: %w", err)
	}
	if status/100 == 2 && json.Unmarshal(data, &result) == nil {
		return result, nil
	}
	var answer struct {
		Error *failure `json:"error"`
	}
	if json.Unmarshal(data, &answer) != nil || answer.Error == nil {
		return result, fmt.Errorf("HTTP %d, and not an answer of the Cloud API", status)
	}
	answer.Error.Message = c.client.Redact(answer.Error.Message) // Meta quotes a malformed token.
	return result, answer.Error
}
