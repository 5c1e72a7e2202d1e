package telegramtest

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"valet/channel/channeltest"
)

const (
	maxUpload   = 50 << 20
	maxPhoto    = 10 << 20
	maxDownload = 20 << 20
)

var (
	commandName = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)
	entityTypes = []string{"bold", "italic", "underline", "strikethrough", "spoiler", "blockquote", "code", "pre", "url", "text_link"}
)

func (s *Server) recipient(p params) (*Person, *Refusal) {
	person := s.people[p.Chat.String()]
	switch {
	case person == nil:
		return nil, badRequest("chat not found")
	case !person.started:
		return nil, &Refusal{Code: http.StatusForbidden, Description: "Forbidden: bot can't initiate conversation with a user"}
	default:
		return person, nil
	}
}

func (s *Server) sendMessage(p params) (Object, *Refusal) {
	if strings.TrimSpace(p.Text) == "" {
		return nil, badRequest("message text is empty")
	}
	return s.deliver(p, 4096, channeltest.Delivery{Preview: !p.Preview.Disabled})
}

func (s *Server) sendFile(field string, p params) (Object, *Refusal) {
	file, ok := p.uploads[field]
	switch {
	case !ok:
		return nil, badRequest("there is no " + field + " in the request")
	case len(file.Data) == 0:
		return nil, badRequest("file must be non-empty")
	case len(file.Data) > maxUpload:
		return nil, &Refusal{Code: http.StatusRequestEntityTooLarge, Description: "Request Entity Too Large"}
	case field == "photo" && (len(file.Data) > maxPhoto || !strings.HasPrefix(http.DetectContentType(file.Data), "image/")):
		return nil, badRequest("IMAGE_PROCESS_FAILED")
	}
	return s.deliver(p, 1024, channeltest.Delivery{File: &file})
}

func (s *Server) deliver(p params, limit int, delivery channeltest.Delivery) (Object, *Refusal) {
	person, refusal := s.recipient(p)
	if refusal != nil {
		return nil, refusal
	}
	units := utf16.Encode([]rune(p.Text))
	if len(units) > limit {
		return nil, badRequest("message is too long")
	}
	isBoundary := func(at int) bool { return at == len(units) || at >= 0 && at < len(units) && units[at]&0xFC00 != 0xDC00 }
	for _, e := range p.Entities {
		if !slices.Contains(entityTypes, e.Type) || !isBoundary(e.Offset) || !isBoundary(e.Offset+e.Length) {
			return nil, badRequest("can't parse entities")
		}
	}
	delivery.Buttons = p.buttons()
	for _, button := range delivery.Buttons {
		if button.Label == "" || button.Data == "" || len(button.Data) > 64 {
			return nil, badRequest("BUTTON_DATA_INVALID")
		}
	}
	s.serial++
	delivery.ID, delivery.Text = strconv.Itoa(s.serial), p.Text
	person.deliveries.Put(delivery)
	return person.received(delivery), nil
}

func (s *Server) answerPress(p params) *Refusal {
	if !s.presses[p.PressID] {
		return badRequest("query is too old and response timeout expired or query ID is invalid")
	}
	delete(s.presses, p.PressID)
	return nil
}

// Spinners counts the button presses that the bot has not answered.
func (s *Server) Spinners() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.presses)
}

func (s *Server) setMenu(p params) *Refusal {
	if len(p.Commands) > 100 {
		return badRequest("BOT_COMMANDS_TOO_MUCH")
	}
	var menu []string
	for _, c := range p.Commands {
		if !commandName.MatchString(c.Command) || c.Description == "" || len([]rune(c.Description)) > 256 {
			return badRequest("BOT_COMMAND_INVALID")
		}
		menu = append(menu, c.Command)
	}
	if s.menus == nil {
		s.menus = map[string][]string{}
	}
	s.menus[p.Language] = menu
	return nil
}

func (s *Server) getFile(p params) (Object, *Refusal) {
	file, ok := s.files[p.FileID]
	switch {
	case !ok:
		return nil, badRequest("invalid file_id")
	case len(file.Data) > maxDownload:
		return nil, badRequest("file is too big")
	default:
		return Object{"file_id": p.FileID, "file_unique_id": p.FileID, "file_size": len(file.Data), "file_path": "files/" + p.FileID}, nil
	}
}

func (s *Server) serveFile(w http.ResponseWriter, r *http.Request, id string) {
	s.mu.Lock()
	file, ok := s.files[id]
	s.mu.Unlock()
	if !ok {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(file.Data)
}
