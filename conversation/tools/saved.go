package tools

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"valet/conversation/action"
	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/conversation/turn"
)

// SavedDocument holds a user's Saved.
const SavedDocument = "commands"

const (
	maxSaved      = 30
	maxSavedBytes = 4 << 10 // Of one call's arguments.
	maxSavedName  = 32
)

var savedName = regexp.MustCompile(`^\pL[\pL\pM\pN_-]*$`)

// Saved is the calls that a user has made commands of, by name.
type Saved map[string]action.Call

// LoadSaved returns the user's own commands.
func LoadSaved(ctx context.Context, t *turn.Turn) (Saved, error) {
	stored, err := t.Store.Document(ctx, SavedDocument)
	saved := Saved{}
	if stored == nil || err != nil {
		return saved, err
	}
	if saved, err = turn.Decode[Saved](stored); err != nil {
		return nil, fmt.Errorf("decode the saved commands: %w", err)
	}
	return saved, nil
}

// Rows lists the commands. taken reports whether a name is a built-in command's or a shortcut's, which come first.
func (s Saved) Rows(taken func(name string) bool) (rows []phrase.Text) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		row := phrase.HelpShortcut(name, spell(s[name]))
		if taken(name) {
			row = row.Then(phrase.SavedHidden)
		}
		rows = append(rows, row)
	}
	return rows
}

func spell(call action.Call) string {
	return render.Line("/call "+call.Tool+" "+form.Spell(call.Arguments), 100)
}

// Save makes the last call a command, or lists or removes such commands. taken is as for Rows.
func Save(ctx context.Context, t *turn.Turn, typed string, taken func(name string) bool) (turn.Step, error) {
	saved, err := LoadSaved(ctx, t)
	if err != nil {
		return nil, err
	}
	nameIn := func(text string) string { return phrase.Bare(strings.TrimPrefix(text, "/")) }
	word, rest := phrase.FirstWord(typed)
	switch name, words := nameIn(word), t.Words(); {
	case (name == "" || words.List.Has(name)) && rest == "" && len(saved) == 0:
		return t.Finish(phrase.NoneSaved)
	case (name == "" || words.List.Has(name)) && rest == "":
		t.Say(phrase.Rows(saved.Rows(taken)))
		return t.Finish(phrase.HowToUnsave)
	case words.Remove.Has(name):
		err = saved.remove(t, nameIn(rest))
	case words.As.Has(name) && rest != "":
		err = saved.add(ctx, t, nameIn(rest), taken)
	default:
		err = saved.add(ctx, t, nameIn(typed), taken)
	}
	if err != nil {
		return nil, err
	}
	t.Store.Keep(SavedDocument, turn.Encode(saved), 0)
	return turn.Done{}, nil
}

func (s Saved) add(ctx context.Context, t *turn.Turn, name string, taken func(string) bool) error {
	old, replaces := s[name]
	switch {
	case !savedName.MatchString(name) || utf8.RuneCountInString(name) > maxSavedName:
		return phrase.BadSavedName(maxSavedName).Err()
	case taken(name) || t.Words().List.Has(name) || t.Words().All.Has(name) || t.Words().Remove.Has(name):
		return phrase.NameTaken(name).Err()
	case len(s) >= maxSaved && !replaces:
		return phrase.TooManySaved(maxSaved).Err()
	}
	call, err := t.Results.LastCall(ctx)
	switch {
	case err != nil:
		return err
	case len(call.Arguments) > maxSavedBytes:
		return phrase.TooLargeToSave(maxSavedBytes >> 10).Err()
	case form.HoldsFile(call.Arguments):
		return phrase.FileNotSaved.Err()
	}
	s[name] = call
	t.Say(phrase.CommandSaved(name, spell(call)))
	if replaces {
		t.Say(phrase.CommandReplaced(spell(old)))
	}
	return nil
}

func (s Saved) remove(t *turn.Turn, name string) error {
	names := []string{name}
	if _, known := s[name]; len(s) == 0 {
		return phrase.NoneSaved.Err()
	} else if !known && t.Words().All.Has(name) {
		names = slices.Sorted(maps.Keys(s))
	} else if !known {
		return phrase.WhichSaved.Err()
	}
	for _, name := range names {
		t.Say(phrase.CommandRemoved(name, spell(s[name])))
		delete(s, name)
	}
	return nil
}
