package access

import (
	"strings"
	"testing"

	"valet/internal/config"
	"valet/storage"
)

func TestAPersonHasOneRole(t *testing.T) {
	settings, err := config.Parse([]byte(`
access: {allow: [telegram:1, console:listed]}
roles:
  intern: {members: [+15550100001, telegram:2], servers: ray}
  staff: {members: whatsapp:7@lid}
  guest: {members: "telegram:*", servers: clueso}`))
	if err != nil {
		t.Fatal(err)
	}
	type user = storage.User
	staff := &storage.Member{Role: "staff"}
	for _, c := range []struct {
		user user
		want string
	}{
		{user{Address: "console:listed"}, "allowed  ray clueso"},
		{user{Address: "console:stranger"}, "not_allowed "},
		{user{}, "not_allowed "},
		{user{Address: "whatsapp:8@lid", Alias: "whatsapp:+15550100001", Owner: true}, "allowed intern ray"},
		{user{Address: "whatsapp:7@lid", Alias: "whatsapp:+15550100001"}, "two_roles "},
		{user{Address: "telegram:1"}, "allowed guest clueso"},
		{user{Address: "telegram:1", Member: &storage.Member{}}, "allowed guest clueso"},
		{user{Address: "telegram:1", Member: staff}, "allowed staff ray clueso"},
		{user{Address: "telegram:2", Member: staff}, "allowed intern ray"},
		{user{Address: "telegram:1", Member: &storage.Member{Role: "gone"}}, "unknown_role gone"},
		{user{Address: "telegram:1", Member: &storage.Member{Role: "intern,staff"}}, "two_roles "},
		{user{Address: "telegram:2", Member: &storage.Member{Removed: true}}, "removed "},
		{user{Address: "telegram:2", Member: &storage.Member{Servers: []string{"clueso"}}}, "allowed intern"},
	} {
		rights := Of(settings, c.user, nil)
		words := []string{string(rights.State()), rights.Role().Name}
		for _, server := range []string{"ray", "clueso"} {
			if rights.MayUse(server) {
				words = append(words, server)
			}
		}
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("%+v: %q, want %q", c.user, got, c.want)
		}
	}
}

func TestNoRightsAllowNothing(t *testing.T) {
	if none := (Rights{}); none.Admitted() || none.MayUse("ray") || none.MayCall("search", true) || none.MayRead() {
		t.Error("the zero value allows something")
	}
}

func TestLimitsDifferWithWhatARoleLetsOneSee(t *testing.T) {
	roles := map[string]string{}
	for _, role := range []string{
		"", "servers: ray", "read_only: true", "resources: false", "tools: {include: find}", "tools: {exclude: find}",
		"tools: {exclude: find}, resources: true",
	} {
		settings, err := config.Parse([]byte("roles: {intern: {members: console:ian, " + role + "}}"))
		if err != nil {
			t.Fatal(err)
		}
		limits := Of(settings, storage.User{Address: "console:ian"}, nil).Limits()
		if other, taken := roles[limits]; taken {
			t.Errorf("{%s} has the limits of {%s}", role, other)
		}
		roles[limits] = role
	}
}
