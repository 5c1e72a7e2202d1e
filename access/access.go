// Package access says what a person may do, from the configuration and from what `bot users` has said of them.
package access

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"valet/internal/config"
	"valet/storage"
)

// State says whether someone is served, or why not.
type State string

// The states. A role that is in doubt shuts its member out, since no role at all would mean no limits.
const (
	Allowed     State = "allowed"
	NotAllowed  State = "not_allowed"  // Nothing lets them in.
	Removed     State = "removed"      // Whatever the configuration says.
	UnknownRole State = "unknown_role" // They were given a role that has left the configuration.
	TwoRoles    State = "two_roles"    // Their number is in one role, and their network's id in another.
)

// Rights are what one person may do. The zero value allows nothing.
type Rights struct {
	user  storage.User
	state State
	role  config.Role // The zero role has no limits.
}

// Of returns a user's rights. The addresses in alsoAllow count as on the allow list.
//
// Their role is the one that lists them, else the one given with `bot users`, else the one that lists their channel.
func Of(settings *config.Config, user storage.User, alsoAllow []string) Rights {
	channel, _ := user.Channel()
	everyone, member := channel+":*", cmp.Or(user.Member, &storage.Member{})
	byAddress, byAlias := settings.RoleOf(user.Address), settings.RoleOf(user.Alias)
	role := cmp.Or(byAddress, byAlias, settings.Roles[member.Role])
	listed := func(entry string) bool { return entry == user.Address || entry == user.Alias || entry == everyone }

	switch {
	case member.Removed:
		return Rights{user: user, state: Removed}
	case byAlias != nil && byAlias != role, role == nil && member.HasTwoRoles():
		return Rights{user: user, state: TwoRoles}
	case role == nil && member.Role != "":
		return Rights{user, UnknownRole, config.Role{Name: member.Role}}
	}
	if role = cmp.Or(role, settings.RoleOf(everyone)); role != nil {
		return Rights{user, Allowed, *role}
	}
	if user.Member != nil || user.Owner ||
		slices.ContainsFunc(settings.Access.Allow, listed) || slices.ContainsFunc(alsoAllow, listed) {
		return Rights{user: user, state: Allowed}
	}
	return Rights{user: user, state: NotAllowed}
}

// NamedRole returns the role that lists a user by their own address, or nil.
func NamedRole(settings *config.Config, user storage.User) *config.Role {
	return cmp.Or(settings.RoleOf(user.Address), settings.RoleOf(user.Alias))
}

// User says whose rights these are.
func (r Rights) User() storage.UserID { return r.user.ID }

// State says whether they are served, or why not.
func (r Rights) State() State { return cmp.Or(r.state, NotAllowed) }

// Admitted reports whether they are served.
func (r Rights) Admitted() bool { return r.state == Allowed }

// Role returns their role, whose name is empty if they have none.
func (r Rights) Role() config.Role { return r.role }

// MayUse reports whether both their role and `bot users` leave them a server.
func (r Rights) MayUse(server string) bool {
	inRole := len(r.role.Servers) == 0 || slices.Contains(r.role.Servers, server)
	return r.Admitted() && inRole && r.user.Member.MayUse(server)
}

// Servers returns those that they are limited to, which may be none, and whether they are limited at all.
func (r Rights) Servers() (servers []string, limited bool) {
	named := r.role.Servers
	if len(named) == 0 && r.user.Member != nil {
		named = r.user.Member.Servers
	}
	return slices.DeleteFunc(slices.Clone(named), func(server string) bool { return !r.MayUse(server) }), len(named) > 0
}

// MayCall reports whether they may call a tool, at a server that they may use.
func (r Rights) MayCall(tool string, readOnly bool) bool {
	return r.Admitted() && r.role.Tools.Offers(tool) && (readOnly || !r.role.ReadOnly)
}

// MayRead reports whether they may read resources and prompts, at a server that they may use.
// Those may hold what a withheld tool returns, so a role that picks tools has to grant them.
func (r Rights) MayRead() bool {
	if r.role.Resources != nil {
		return *r.role.Resources
	}
	return r.Admitted() && !r.picksTools()
}

// LimitsTools reports whether their role may keep a tool from them.
func (r Rights) LimitsTools() bool { return r.role.ReadOnly || r.picksTools() }

func (r Rights) picksTools() bool { return len(r.role.Tools.Include)+len(r.role.Tools.Exclude) > 0 }

// Limits is the same for two sets of rights that let one see the same things.
func (r Rights) Limits() string {
	servers, limited := r.Servers()
	return fmt.Sprintf("%t %q %q %t %t", limited, servers, r.role.Tools, r.role.ReadOnly, r.MayRead())
}

// DailyTokens returns what they may spend in a day. With transcription and no model, only a role limits that.
func (r Rights) DailyTokens(model *config.Model) int {
	switch {
	case r.role.DailyTokens != nil:
		return *r.role.DailyTokens
	case model != nil:
		return model.DailyTokens
	}
	return math.MaxInt
}
