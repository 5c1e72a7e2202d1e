package telegram

import (
	"encoding/json"
	"testing"

	"valet/channel"
	"valet/channel/channeltest"
)

func TestRichMessagesAreRead(t *testing.T) {
	r := offline()
	inbox := channeltest.Greet(t, r, r.alice)
	for blocks, want := range map[string]string{
		`[{"type":"paragraph","text":[{"type":"bot_command","text":"/call","bot_command":"/call"}," add ",
			{"type":"bold","text":["note=",{"type":"italic","text":"a_b"}]},{"type":"anchor","name":"end"}]}]`: "/call add note=a_b",
		`[{"type":"paragraph","text":{"type":"custom_emoji","custom_emoji_id":"5","alternative_text":"👍"}}]`: "👍",
		`[{"type":"heading","size":1,"text":"Plan"},{"type":"divider"},{"type":"pre","text":"a\n  b"},
			{"type":"mathematical_expression","expression":"x^2"}]`: "Plan\na\n  b\nx^2",
		`[{"type":"list","items":[{"label":"1.","type":"1","value":1,"blocks":[{"type":"paragraph","text":"Call"}]},
			{"label":"•","has_checkbox":true,"is_checked":true,"blocks":[{"type":"paragraph","text":"Write"}]},
			{"label":"•","has_checkbox":true,"blocks":[{"type":"paragraph","text":"Meet"}]}]}]`: "1. Call\n[x] Write\n[ ] Meet",
		`[{"type":"table","caption":"Stages","cells":[[{"text":"a"},{"align":"left"},{"text":"c"}],[{"text":"1"}]]}]`: "a |  | c\n1\nStages",
		`[{"type":"details","summary":"More","blocks":[
			{"type":"blockquote","credit":"Ann","blocks":[{"type":"paragraph","text":"Soon"}]}]}]`: "More\nSoon\nAnn",
		`[{"type":"yet_to_come","text":"Words"}]`: "Words",
	} {
		r.alice.SayRich(json.RawMessage(blocks))
		if got := inbox.Next(t); got.Kind != channel.Typed || got.Text != want {
			t.Errorf("%s arrived as %q, of the kind %v; want %q", blocks, got.Text, got.Kind, want)
		}
	}

	r.alice.SayRich(json.RawMessage(`[{"type":"collage","caption":{"text":"Receipts"},"blocks":[
		{"type":"photo","photo":[{"file_id":"small","width":90},{"file_id":"first","width":900}]},
		{"type":"photo","photo":[{"file_id":"second","width":900}]}]}]`))
	if got := inbox.Next(t); got.Text != "Receipts" || got.Attachment == nil || string(got.Attachment.Ref) != "first" {
		t.Errorf("a collage arrived as %+v", got)
	}
	r.alice.SayRich(json.RawMessage(`[{"type":"divider"}]`))
	if got := inbox.Next(t); got.Kind != channel.Unsupported {
		t.Errorf("a message without content arrived as %+v", got)
	}

	yes := object{"blocks": []object{{"type": "paragraph", "text": "yes"}}}
	r.alice.Send("message", object{"text": "why?", "reply_to_message": object{"rich_message": yes}})
	if got := inbox.Next(t); got.Quoted != "yes" {
		t.Errorf("a reply to one quotes %q", got.Quoted)
	}
	r.alice.Send("message", object{"rich_message": yes, "forward_origin": object{"type": "hidden_user"}})
	if got := inbox.Next(t); got.Kind != channel.Forward {
		t.Errorf("a forwarded one arrived as %+v", got)
	}
}
