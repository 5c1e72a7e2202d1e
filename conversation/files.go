package conversation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"valet/channel"
	"valet/conversation/form"
	"valet/conversation/render"
	"valet/internal/budget"
	"valet/storage"
)

// A user's file stays with the chat network. Arguments carry a placeholder for it,
// short enough to show in an approval, until the moment that the call leaves.

type heldFile struct {
	Placeholder string             `json:"placeholder"`
	Attachment  channel.Attachment `json:"attachment"`
}

var (
	placeholderID = regexp.MustCompile(`\[file ([0-9A-F]{6}): `)

	errFileTooLarge = refuse("That file is over %d MB, which is more than I take.", channel.MaxAttachment>>20)
	errCannotListen = refuse("I can't listen to voice notes here. Please write instead.")
)

func (t *turn) holdFile(file *channel.Attachment) (placeholder string, err error) {
	if file.Size > channel.MaxAttachment {
		return "", errFileTooLarge
	}
	id := storage.NewRef()[:6]
	held := heldFile{form.Placeholder(id, *file), *file}
	t.files = append(t.files, held)
	t.keep("file "+id, encode(held), t.now().Add(stateLife))
	return held.Placeholder, nil
}

// attach holds a file, and lets a form's Attach or AnswerWithFile find its place.
func (t *turn) attach(file *channel.Attachment, place func(string, channel.Attachment) error) error {
	placeholder, err := t.holdFile(file)
	if err != nil {
		return err
	}
	return place(placeholder, *file)
}

// readFile returns the words of a text file, for a form whose answers go out as they are.
func (t *turn) readFile(ctx context.Context, file *channel.Attachment) (string, error) {
	if !form.IsText(*file) {
		return "", form.ErrNotText
	}
	data, err := t.download(ctx, file)
	if err != nil {
		return "", err
	}
	return form.Text(data)
}

// Expand implements action.Attendant.
func (a attendant) Expand(ctx context.Context, schema, arguments json.RawMessage) (json.RawMessage, error) {
	for _, match := range placeholderID.FindAllSubmatch(arguments, maxFiles) {
		held, err := a.heldFile(ctx, string(match[1]))
		if err != nil {
			return nil, err
		}
		data, err := a.download(ctx, &held.Attachment)
		if err == nil {
			arguments, err = form.Expand(schema, arguments, held.Placeholder, held.Attachment.MIME, data)
		}
		if err != nil {
			return nil, err
		}
	}
	return arguments, nil
}

func (t *turn) heldFile(ctx context.Context, id string) (heldFile, error) {
	for _, held := range t.files {
		if placeholderID.FindStringSubmatch(held.Placeholder)[1] == id {
			return held, nil
		}
	}
	stored, err := t.largeDocument(ctx, "file "+id, budget.HoldForTransfer)
	if err != nil {
		return heldFile{}, err
	}
	if stored == nil {
		return heldFile{}, refuse("I no longer have that file. Please send it again.")
	}
	return decode[heldFile](stored)
}

func (t *turn) download(ctx context.Context, file *channel.Attachment) ([]byte, error) {
	unavailable := refuse("I couldn't download your file. Please send it again.")
	network := t.dispatcher.Channel(t.User)
	if network == nil {
		return nil, unavailable
	}
	if err := budget.HoldForTransfer(ctx, cmp.Or(file.Size, channel.MaxAttachment)); err != nil {
		return nil, err
	}
	data, err := network.Download(ctx, *file)
	if errors.Is(err, channel.ErrTooLarge) {
		return nil, errFileTooLarge
	} else if err != nil {
		t.Log().Warn("could not download an attachment", "error", err)
		return nil, unavailable
	}
	return data, budget.HoldForTransfer(ctx, int64(len(data))) // Its size was only the sender's word.
}

// transcribe returns the words of a voice note, and shows them so that a mishearing can be seen.
func (t *turn) transcribe(ctx context.Context, note *channel.Attachment) (string, error) {
	if t.settings.Transcription == nil {
		return "", errCannotListen
	}
	audio, err := t.download(ctx, note)
	if err != nil {
		return "", err
	}
	words, err := t.assistant.Transcribe(ctx, note.MIME, audio)
	if err != nil {
		return "", err
	}
	words = trim(words)
	if words == "" {
		return "", refuse("I couldn't make out any words in that. Please try again, or write.")
	}
	t.paragraph(plain("I heard:"), render.Quote(words))
	return words, nil
}

// refuseScreenshot catches a picture of the return page, which could show a code.
func (t *turn) refuseScreenshot(ctx context.Context, file *channel.Attachment) error {
	pending, err := t.flow.Pending(ctx, t.User.ID)
	if err == nil && len(pending) > 0 && strings.HasPrefix(file.MIME, "image/") {
		return refuse("I can't read a sign-in response from a picture. Copy the text and paste it here, or /cancel the sign-in.")
	}
	return err
}

func (t *turn) refuseFile(ctx context.Context) error {
	if err := t.refuseScreenshot(ctx, t.Message.Attachment); err != nil {
		return err
	}
	return refuse("To give a file to a tool, pick the tool from /tools first, or send the file with /call as its caption.")
}
