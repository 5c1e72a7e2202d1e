package monitor

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"valet/internal/config"
	"valet/internal/health"
)

// problemOf words a server's failure for the admin.
func problemOf(server *config.Server, failed health.Attempt) health.Problem {
	doctor := "`bot doctor " + server.Name + "`"
	problem := health.Problem{Alert: true}
	switch {
	case failed.Cure != "":
		problem.Code, problem.Summary = "server_refuses_bot", server.Title+" refuses the bot's own settings."
		problem.Advice = failed.Cure + " Then run `bot reload`."
	case failed.Part == health.Tokens:
		problem.Code, problem.Summary = "token_endpoint_failing", server.Title+"'s token endpoint is failing."
		problem.Advice = "Check that this machine reaches the issuer that " + doctor + " names, and ask its operator. " +
			"People keep their sign-ins, and the bot keeps trying to renew them."
	default:
		problem.Code, problem.Summary = "server_failing", server.Title+" is failing for its users."
		problem.Advice = "Run " + doctor + " for the cause, and ask its operator if it is down. " +
			"This clears when it works again."
	}
	return problem
}

// fingerprint covers the settings that decide whether a server takes the bot's requests.
func fingerprint(server *config.Server) string {
	headers := map[string]string{}
	for name, value := range server.Headers {
		headers[name] = value.Reveal()
	}
	settings := fmt.Sprint(server.URL, headers, server.SignIn, server.SignIn.ClientSecret.Reveal())
	return fmt.Sprintf("%x", sha256.Sum256([]byte(settings)))
}

// The servers' problems are stored under these names, so that a restart does not pass for a cure.
const memoryOwner, problemsName = "monitor", "problems"

func (s *Servers) load(ctx context.Context) (left map[string]*streak) {
	encoded, err := s.DB.Memory(memoryOwner).Recall(ctx, problemsName)
	if err == nil && encoded != nil {
		err = json.Unmarshal(encoded, &left)
	}
	if err != nil {
		s.Log.Warn("could not read the servers' last problems", "error", err)
		return nil
	}
	return left
}

func (s *Servers) save() {
	s.saving.Lock()
	defer s.saving.Unlock()
	problems := map[string]streak{}
	s.mu.Lock()
	for component, failing := range s.streaks {
		if !failing.Since.IsZero() {
			problems[component] = *failing
		}
	}
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.running), databaseTimeout)
	defer cancel()
	encoded, err := json.Marshal(problems)
	if err == nil {
		err = s.DB.Memory(memoryOwner).Remember(ctx, problemsName, encoded)
	}
	if err != nil {
		s.Log.Warn("could not store the servers' problems", "error", err)
	}
}
