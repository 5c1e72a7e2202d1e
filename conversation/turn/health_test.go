package turn

import (
	"strings"
	"testing"

	"valet/conversation/action"
	"valet/internal/config"
	"valet/mcpclient"
	"valet/oauthflow"
)

func TestARefusedClientLeadsToTheAdminAndToNoLink(t *testing.T) {
	err := &action.Error{
		Server: &config.Server{Name: "crm", Title: "CRM"},
		Err:    &mcpclient.Error{Kind: mcpclient.NoToken, Status: 401, Err: oauthflow.ErrClientRefused},
	}
	if text := Describe(err).String(); NeedsSignIn(err) || !strings.Contains(text, "Only the admin") {
		t.Errorf("the user reads %q", text)
	}
}
