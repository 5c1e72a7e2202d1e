package conversation

import (
	"strings"

	"valet/conversation/assistant"
	"valet/conversation/render"
)

// showAnswer shows the model's words, and after them the facts that they could hide.
func (t *turn) showAnswer(stop assistant.Stop) {
	answer := stop.Answer
	if answer.Markdown == "" {
		return
	}
	text, defanged := render.Defang(render.Prose(answer.Markdown), answer.Given)
	t.showBody(nil, "answer", render.TextBody(text))
	if defanged {
		t.say("I disabled the links with [.] in them: the model wrote them, not you or a server.")
	}
	if stop.Writes != nil || stop.Held != nil { // A question follows, and says where things stand.
		return
	}
	if !answer.Wrote && mayClaimChange(answer.Request, answer.Markdown) {
		t.say("%s I changed nothing for this request.", render.OutcomeMark)
	}
	if t.User.Owner && strings.ContainsAny(text.String(), "?？؟") {
		t.say("%s", t.howToAnswer())
	}
}
