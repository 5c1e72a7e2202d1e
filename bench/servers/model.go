package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"valet/bench/wire"
	"valet/conversation/assistant/modeltest"
)

var tagPattern = regexp.MustCompile(`tag-\d+`)

// think asks for the report on the tag in the user's message, searching for the tool first if it is
// neither on offer nor found before. It gives the answer only once a tool's result has held it.
func (s *servers) think(r modeltest.Request) modeltest.Response {
	s.modelBytes.Add(int64(len(r.Body)))
	var tag string
	calls := 0
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "user" {
			tag = tagPattern.FindString(m.Text())
			break
		}
		calls += len(m.ToolCalls)
	}
	arguments, offered := fmt.Sprintf(`{"tag":%q}`, tag), r.Offered(wire.Report) != ""
	switch {
	case tag == "":
		return modeltest.Say(wire.FromMemory)(r)
	case calls > 0 && strings.Contains(r.Last().Text(), wire.Answer(tag)):
		return modeltest.Say("Here is the " + wire.Answer(tag))(r)
	case calls > 1:
		return modeltest.Say(fmt.Sprintf("The call failed: %.300s", r.Last().Text()))(r)
	case offered:
		return modeltest.Call(wire.Report, arguments)(r)
	case calls == 0 && !slices.ContainsFunc(r.Messages, usesFoundTool):
		search := cmp.Or(r.Offered("search_tools"), r.Offered("tool_search_tool_bm25"))
		return modeltest.Call(search, `{"query":"weekly report"}`)(r)
	}
	return modeltest.Call("call_tool", fmt.Sprintf(`{"name":"crm__%s","arguments":%q}`, wire.Report, arguments))(r)
}

func usesFoundTool(m modeltest.Message) bool {
	return len(m.ToolCalls) > 0 && m.ToolCalls[0].Function.Name == "call_tool"
}
