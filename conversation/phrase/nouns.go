package phrase

// nouns are what the bot and its presets call the parts of an account.
var nouns = map[string]Text{
	"tool": say("tool"), "sign-in": say("sign-in"), "person": say("person"), "account": say("account"),
	"context": say("context"), "team": say("team"), "workspace": say("workspace"),
	"permissions": say("permissions"), "capture rules": say("capture rules"),
}

// Noun translates one of those, and leaves any other name as the admin or the server gave it.
func Noun(name string) Text {
	if noun, ok := nouns[name]; ok {
		return noun
	}
	return Verbatim(name)
}

// Nouns is Noun for a list, as in "tool and account".
func Nouns(names []string) Text {
	var all []Text
	for _, name := range names {
		all = append(all, Noun(name))
	}
	return And(all)
}
