package admin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"valet/internal/config"
	"valet/storage"
)

// Terms are those on which a person is let in.
type Terms struct {
	Servers []string `json:"servers,omitempty"` // None means all, but beside a Role or Name leaves them.
	Role    string   `json:"role,omitempty"`    // Empty leaves it as it is, and config.NoRole takes it away.
	Name    string   `json:"name,omitempty"`    // Empty leaves it as it is.
}

const maxNameLength = 100

func termsOf(member storage.Member) Terms { return Terms{member.Servers, member.Role, member.Name} }

// Limits words the role and the servers.
func (t Terms) Limits() string {
	servers := strings.Join(t.Servers, ", ")
	switch {
	case t.Role == "":
		return cmp.Or(servers, "all servers")
	case servers == "":
		return "role " + t.Role
	}
	return "role " + t.Role + ", only " + servers
}

// apply returns what a member becomes on the terms that the admin typed.
func (s *Service) apply(typed Terms, was storage.Member) (member storage.Member, err error) {
	settings := s.Config()
	member.Name = cmp.Or(strings.Join(strings.Fields(typed.Name), " "), was.Name)
	if utf8.RuneCountInString(member.Name) > maxNameLength {
		return member, fmt.Errorf("a name has at most %d characters", maxNameLength)
	}
	member.Role = cmp.Or(strings.ToLower(strings.TrimSpace(typed.Role)), was.Role)
	role := settings.Roles[member.Role]
	if member.Role == config.NoRole {
		member.Role = ""
	} else if member.Role != "" && role == nil {
		choices := append(slices.Sorted(maps.Keys(settings.Roles)), config.NoRole)
		return member, fmt.Errorf("there is no role %q; give --role one of: %s", member.Role, strings.Join(choices, ", "))
	}
	if len(typed.Servers) == 0 && typed.Role+typed.Name != "" { // A new name or role must not lift their limit.
		member.Servers = was.Servers
	}
	for _, name := range typed.Servers {
		server, err := ServerNamed(settings, name)
		if err != nil {
			return member, err
		}
		if role != nil && len(role.Servers) > 0 && !slices.Contains(role.Servers, server.Name) {
			return member, fmt.Errorf("the role %s does not have %s, and --servers only narrows it",
				role.Name, server.Name)
		}
		member.Servers = append(member.Servers, server.Name)
	}
	slices.Sort(member.Servers)
	member.Servers = slices.Compact(member.Servers)
	return member, nil
}
