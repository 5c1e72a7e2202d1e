package demo

import (
	"embed"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
)

// The library is what the CRM offers besides tools: its skill, investors' profiles and a prompt.

//go:embed skill
var skillFiles embed.FS

const profilePrefix = "sample://investors/"

func (s *Server) hasLibrary() bool { return s.options.SkillURI != "" }

func (s *Server) skillPrefix() string { return strings.TrimSuffix(s.options.SkillURI, "SKILL.md") }

func (s *Server) answerFromLibrary(m message) (json.RawMessage, *Error) {
	switch m.Method {
	case "resources/list":
		return encode(object{"resources": []object{
			{"uri": s.options.SkillURI, "name": "skill", "title": "How to use this CRM", "mimeType": "text/markdown"},
			{"uri": s.skillPrefix() + "references/stages.md", "name": "stages", "title": "Pipeline stages", "mimeType": "text/markdown"},
		}}), nil
	case "resources/templates/list":
		return encode(object{"resourceTemplates": []object{
			{"uriTemplate": profilePrefix + "{name}", "name": "investor", "title": "An investor's profile", "mimeType": "text/markdown"},
		}}), nil
	case "resources/read":
		text, found := s.readResource(m.Params.URI)
		if !found {
			return nil, &Error{Code: resourceNotFound, Message: "Resource not found"}
		}
		return encode(object{"contents": []object{{"uri": m.Params.URI, "mimeType": "text/markdown", "text": text}}}), nil
	case "prompts/list":
		return encode(object{"prompts": []object{{
			"name": "meeting_brief", "title": "Meeting brief", "description": "Prepare for a meeting with an investor.",
			"arguments": []object{{"name": "investor", "description": "Who you are meeting", "required": true}},
		}}}), nil
	case "prompts/get":
		return meetingBrief(m.Params)
	default:
		return nil, unknownMethod(m.Method)
	}
}

func (s *Server) readResource(uri string) (text string, found bool) {
	if file, ok := strings.CutPrefix(uri, s.skillPrefix()); ok {
		data, err := skillFiles.ReadFile("skill/" + file)
		return string(data), err == nil
	}
	escaped, ok := strings.CutPrefix(uri, profilePrefix)
	name, err := url.PathUnescape(escaped)
	matches := investorsNamed(name)
	if !ok || err != nil || len(matches) != 1 {
		return "", false
	}
	v := matches[0]
	return fmt.Sprintf("# %s\n\n- Kind: %s\n- Focus: %s\n- Stage: %s\n", v.Name, v.Kind, v.Focus, v.Stage), true
}

func meetingBrief(p params) (json.RawMessage, *Error) {
	var arguments struct{ Investor string }
	if p.Name != "meeting_brief" {
		return nil, &Error{Code: invalidParams, Message: "Unknown prompt: " + p.Name}
	}
	if err := json.Unmarshal(p.Arguments, &arguments); err != nil || arguments.Investor == "" {
		return nil, &Error{Code: invalidParams, Message: "The argument investor is required"}
	}
	text := "Read my notes on " + arguments.Investor + " and brief me for our next meeting in five lines."
	return encode(object{"messages": []object{{"role": "user", "content": object{"type": "text", "text": text}}}}), nil
}
