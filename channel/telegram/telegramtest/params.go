package telegramtest

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"valet/channel"
	"valet/channel/channeltest"
)

// params are the parameters of every method served.
type params struct {
	Offset  int      `json:"offset"`
	Timeout int      `json:"timeout"`
	Allowed []string `json:"allowed_updates"`

	Chat     json.Number `json:"chat_id"`
	Text     string      `json:"text"`
	Entities []struct {
		Type           string
		Offset, Length int
	} `json:"entities"`
	Preview struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
	Markup struct {
		Rows [][]struct {
			Text string `json:"text"`
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	} `json:"reply_markup"`

	Commands []struct{ Command, Description string } `json:"commands"`
	Language string                                  `json:"language_code"`
	PressID  string                                  `json:"callback_query_id"`
	FileID   string                                  `json:"file_id"`

	uploads map[string]channel.File
}

// readParams reads a JSON body, or the form of an upload, whose caption becomes Text.
func readParams(r *http.Request) (params, error) {
	var p params
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/form-data") {
		body, err := io.ReadAll(r.Body)
		if err != nil || len(body) == 0 {
			return p, err
		}
		return p, json.Unmarshal(body, &p)
	}
	if err := r.ParseMultipartForm(2 * maxUpload); err != nil {
		return p, err
	}
	p.Chat, p.Text, p.uploads = json.Number(r.FormValue("chat_id")), r.FormValue("caption"), map[string]channel.File{}
	for field := range r.MultipartForm.File {
		part, header, err := r.FormFile(field)
		if err != nil {
			return p, err
		}
		data, err := io.ReadAll(part)
		if err := errors.Join(err, part.Close()); err != nil {
			return p, err
		}
		p.uploads[field] = channel.File{MIME: header.Header.Get("Content-Type"), Name: header.Filename, Data: data}
	}
	if entities := r.FormValue("caption_entities"); entities != "" {
		return p, json.Unmarshal([]byte(entities), &p.Entities)
	}
	return p, nil
}

func (p params) buttons() []channeltest.Button {
	var buttons []channeltest.Button
	for _, button := range slices.Concat(p.Markup.Rows...) {
		buttons = append(buttons, channeltest.Button{Label: button.Text, Data: button.Data})
	}
	return buttons
}
