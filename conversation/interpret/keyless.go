package interpret

import (
	"cmp"
	"slices"

	"valet/conversation/naming"
	"valet/conversation/record"
	"valet/internal/loose"
)

// Not every record has an id. A chat message may be known by its time, a release by its version, a file by its path.
// Such an argument is no Reference, since a user would type a time or a new name there as readily.

var (
	// stamp is a Unix time that is exact enough to tell two records apart.
	stamp = lazyPattern(`^\d{10}\.\d+$`)
	// stampWords are those of an argument that takes one record's stamp, unlike "oldest_ts".
	stampWords = []string{"ts", "timestamp", "message", "thread", "parent"}
	// handles are fields that an argument of the same name would take a record by.
	handles = []string{"name", "title", "path", "uri", "url", "version", "symbol", "code", "sku"}
)

// identifyByField is identify for a tool that takes no id of the record's.
// With anyKind, a read need not say that it is about records of this kind.
func (a *Action) identifyByField(kinds [][]string, rec record.Record, anyKind bool) bool {
	fields := rec.Fields()
	ownStamp := loose.String(fields.Get("ts", "message_ts", "message_id", "msg_id", "id", "timestamp"))
	isKind := func(word string) bool {
		return slices.ContainsFunc(kinds, func(kind []string) bool { return slices.Contains(kind, singular(word)) })
	}
	creates := len(a.name.words) > 0 && slices.Contains(naming.Creating, a.name.words[0]) || a.name.says("create", "add")
	isAbout := slices.ContainsFunc(a.name.words, isKind) && !creates || anyKind && a.name.says(naming.Getting...)

	for _, key := range a.root.Names() {
		words, value := wordsIn(key), ""
		if len(words) == 0 {
			continue
		}
		switch last := words[len(words)-1]; {
		case slices.Contains(stampWords[:2], last) && stamp().MatchString(ownStamp):
			if !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(stampWords, word) }) {
				value = cmp.Or(loose.String(fields.Get(key)), ownStamp) // A reply names its thread.
			}
		case a.root.Needs(key) && slices.Contains(handles, last) && isAbout && (len(words) == 1 || isKind(words[0])):
			value = loose.Text(fields.Get(key, last))
		}
		if value != "" {
			a.fit, a.Arguments = shorter, []Filled{{Path: []string{key}, Value: value, Name: rec.Title()}}
			return true
		}
	}
	return false
}
