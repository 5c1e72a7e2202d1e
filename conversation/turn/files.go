package turn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"

	"valet/channel"
	"valet/conversation/assistant/llm"
	"valet/conversation/form"
	"valet/conversation/phrase"
	"valet/conversation/render"
	"valet/internal/budget"
	"valet/storage"
)

// Files is what the user has attached. A file stays with the chat network: arguments carry a placeholder for it,
// short enough to show in an approval, until the moment that the call leaves.
type Files struct {
	t       *Turn
	arrived map[string]heldFile // In this turn, by id.
}

type heldFile struct {
	Placeholder string             `json:"placeholder"`
	Attachment  channel.Attachment `json:"attachment"`
}

var (
	placeholderID   = regexp.MustCompile(`\[file ([0-9A-F]{6}): `)
	errFileTooLarge = phrase.FileTooLarge(channel.MaxAttachment >> 20).Err()
)

// IsShared reports whether a message holds what someone else wrote, or a card: an answer at most, never a request.
func IsShared(kind channel.Kind) bool {
	return kind == channel.Forward || kind == channel.Contact || kind == channel.Location
}

// Hold keeps a file for a later call, and returns its placeholder.
func (f *Files) Hold(file *channel.Attachment) (placeholder string, err error) {
	if file.Size > channel.MaxAttachment {
		return "", errFileTooLarge
	}
	id := storage.NewRef()[:6]
	held := heldFile{form.Placeholder(id, *file), *file}
	if f.arrived == nil {
		f.arrived = map[string]heldFile{}
	}
	f.arrived[id] = held
	f.t.Store.Keep("file "+id, Encode(held), StateLife)
	return held.Placeholder, nil
}

// FilesIn returns the ids of the files that arguments hold, or a refusal if they are too many for one call.
func FilesIn(arguments json.RawMessage) (ids []string, err error) {
	for _, match := range placeholderID.FindAllSubmatch(arguments, maxFiles+1) {
		ids = append(ids, string(match[1]))
	}
	if len(ids) > maxFiles {
		return nil, phrase.TooManyFiles(maxFiles).Err()
	}
	return ids, nil
}

// Expand puts the user's files in place of their placeholders.
func (f *Files) Expand(ctx context.Context, schema, arguments json.RawMessage) (json.RawMessage, error) {
	ids, err := FilesIn(arguments)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		held, err := f.held(ctx, id)
		if err != nil {
			return nil, err
		}
		data, err := f.Download(ctx, &held.Attachment)
		if err == nil {
			arguments, err = form.Expand(schema, arguments, held.Placeholder, held.Attachment.MIME, data)
		}
		if err != nil {
			return nil, err
		}
	}
	return arguments, nil
}

func (f *Files) held(ctx context.Context, id string) (heldFile, error) {
	if held, ok := f.arrived[id]; ok {
		return held, nil
	}
	stored, err := f.t.Store.LargeDocument(ctx, "file "+id, budget.HoldForTransfer)
	if err != nil {
		return heldFile{}, err
	}
	if stored == nil {
		return heldFile{}, phrase.FileGone.Err()
	}
	return Decode[heldFile](stored)
}

// Download fetches a file from the user's network.
func (f *Files) Download(ctx context.Context, file *channel.Attachment) ([]byte, error) {
	network := f.t.env.Dispatcher.Channel(f.t.User)
	if network == nil {
		return nil, phrase.FileUnavailable.Err()
	}
	if err := budget.HoldForTransfer(ctx, cmp.Or(file.Size, channel.MaxAttachment)); err != nil {
		return nil, err
	}
	data, err := network.Download(ctx, *file)
	if errors.Is(err, channel.ErrTooLarge) {
		return nil, errFileTooLarge
	} else if err != nil {
		f.t.Log().Warn("could not download an attachment", "error", err)
		return nil, phrase.FileUnavailable.Err()
	}
	return data, budget.HoldForTransfer(ctx, int64(len(data))) // Its size was only the sender's word.
}

// Transcribe returns the words of a voice note, and shows them so that a mishearing can be seen.
func (f *Files) Transcribe(ctx context.Context, note *channel.Attachment) (string, error) {
	if f.t.Settings.Transcription == nil {
		return "", phrase.CannotListen.Err()
	}
	if spent, err := f.t.TokensToday(ctx); err != nil {
		return "", err
	} else if !f.t.MaySpend(spent) {
		return "", &llm.Error{Kind: llm.OverBudget}
	}
	audio, err := f.Download(ctx, note)
	if err != nil {
		return "", err
	}
	heard, err := f.t.env.Transcribe(ctx, note.MIME, audio)
	if err != nil {
		return "", err
	}
	f.t.Charge(heard.Usage)
	words := phrase.Trim(heard.Words)
	if words == "" {
		return "", phrase.HeardNothing.Err()
	}
	f.t.Say(phrase.Heard, render.Quote(words))
	return words, nil
}
