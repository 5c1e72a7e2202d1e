package admin

import (
	"context"
	"strings"

	"valet/channel/whatsapp"
	"valet/internal/health"
)

// Link is a Pairing with what troubles it. Its Number is set while the bot has an account's keys, connected or not.
type Link struct {
	Pairing
	Problems []health.Report
}

// Link reports on the WhatsApp link. It fails as Pairing does.
func (s *Service) Link(ctx context.Context) (Link, error) {
	pairing, err := s.Pairing(ctx)
	if err != nil {
		return Link{}, err
	}
	link := Link{Pairing: pairing}
	link.Number = s.WhatsApp.Number()
	for _, problem := range s.Health.Reports() {
		if ConcernsWhatsApp(problem) {
			link.Problems = append(link.Problems, problem)
		}
	}
	return link, nil
}

// ConcernsWhatsApp reports whether a problem is that of the link, its sending or its phone.
func ConcernsWhatsApp(problem health.Report) bool {
	return strings.HasPrefix(problem.Component, whatsapp.Name)
}
