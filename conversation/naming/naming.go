// Package naming holds the words that servers name their tools and fields with, where several guesses rest on the
// same ones. Words that only one guess needs stand beside it.
package naming

// What a word of a tool's name says that it does.
var (
	Creating = []string{"add", "create", "post", "append", "attach", "insert", "log", "new", "submit", "send"}
	Updating = []string{"update", "edit", "patch", "set", "rename", "modify"}
	Deleting = []string{"delete", "remove", "destroy", "purge"}
	Getting  = []string{"get", "read", "retrieve", "fetch", "show", "view"}
	Listing  = []string{"list", "find", "search"}
)

// IDs are names for a record's own id, unlike its number or key, which count within something else.
var IDs = []string{"id", "gid", "uuid", "guid"}
