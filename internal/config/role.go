package config

import (
	"maps"
	"slices"
	"strings"
)

// NoRole is what an admin types to take a role away, so no role has this name.
const NoRole = "none"

// Role lets its members in, and limits what they may do. It never widens what a server offers.
type Role struct {
	Name        string    `yaml:"-"`       // Its key under "roles", in lower case.
	Members     List      `yaml:"members"` // As in Access.Allow, and sorted.
	Servers     List      `yaml:"servers"` // Left out, it has all.
	ReadOnly    bool      `yaml:"read_only"`
	Tools       Selection `yaml:"tools"`        // At every server.
	Resources   *bool     `yaml:"resources"`    // And prompts. Left out, it has them unless Tools has a pattern.
	DailyTokens *int      `yaml:"daily_tokens"` // In place of the model's.
}

// RoleOf returns the role whose members have this very address or "channel:*", or nil.
func (c *Config) RoleOf(member string) *Role {
	for _, role := range c.Roles {
		if _, listed := slices.BinarySearch(role.Members, member); listed {
			return role
		}
	}
	return nil
}

// Listed returns, in order, every address and "channel:*" that the file lets in.
func (c *Config) Listed() []string {
	listed := slices.Clone(c.Access.Allow)
	for _, role := range c.Roles {
		listed = append(listed, role.Members...)
	}
	slices.Sort(listed)
	return slices.Compact(listed)
}

// checkRoles returns the roles under their names in lower case.
func (r *reader) checkRoles(c *Config) map[string]*Role {
	spellings := slices.Sorted(maps.Keys(c.Roles))
	line := func(spelling string) int { return r.lines[child("roles", spelling)] }
	slices.SortStableFunc(spellings, func(a, b string) int { return line(a) - line(b) })

	roles, roleOf := map[string]*Role{}, map[string]string{}
	for _, spelling := range spellings {
		section, role := child("roles", spelling), c.Roles[spelling]
		if role == nil { // Reading it has failed.
			continue
		}
		switch role.Name = strings.ToLower(spelling); {
		case !word.MatchString(role.Name):
			r.fail(section, wordRule)
		case role.Name == NoRole:
			r.fail(section, "this name is kept for having no role")
		case roles[role.Name] != nil:
			r.fail(section, "there is already a role of this name")
		}
		roles[role.Name] = role
		r.checkMembers(section+".members", role, roleOf, c)
		r.checkLimits(section, role, c.Servers)
	}
	return roles
}

// checkMembers adds the role's members to roleOf.
func (r *reader) checkMembers(key string, role *Role, roleOf map[string]string, c *Config) {
	r.checkAddresses(key, role.Members)
	for i, member := range role.Members {
		switch other := roleOf[member]; {
		case other != "" && other != role.Name:
			r.fail(item(key, i), "is also a member of %q, and a person has one role", other)
		case strings.HasPrefix(member, "whatsapp:") && c.CloudAPI != nil && !c.WhatsApp.Enabled:
			r.fail(item(key, i), `only the Cloud API is on, so the role would miss them; start with "cloudapi:"`)
		}
		roleOf[member] = role.Name
	}
	slices.Sort(role.Members)
}

func (r *reader) checkLimits(section string, role *Role, servers map[string]*Server) {
	r.checkServerNames(section+".servers", role.Servers, servers)
	r.refuseEmpty(section+".servers", role.Servers, "lists no server; name some, or remove the key to allow all")
	for _, key := range []string{".read_only", ".tools", ".tools.exclude", ".resources", ".daily_tokens"} {
		if r.blank[section+key] > 0 {
			r.fail(section+key, "has no value; give it one, or remove the key to set no limit")
		}
	}
	r.checkSelection(section+".tools", role.Tools)
	for key, patterns := range map[string]List{".include": role.Tools.Include, ".exclude": role.Tools.Exclude} {
		for i, pattern := range patterns {
			if end := strings.IndexAny(pattern, ".:/"); end > 0 && servers[strings.ToLower(pattern[:end])] != nil {
				r.fail(item(section+".tools"+key, i), "a role's patterns hold at every server, so leave out the "+
					"server's name; if the tool's own name starts so, write ? for the punctuation")
			}
		}
	}
}
