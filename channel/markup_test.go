package channel

import "testing"

func TestWhatsAppMarkup(t *testing.T) {
	const link = "https://as.test/authorize?state=_a_b_&x=*y*~z~"
	for name, c := range map[string]struct {
		text Text
		want string
	}{
		"styles":              {Text{{"a", Bold}, {" ", Plain}, {"b", Italic}, {" ", Plain}, {"c", Strike}, {" ", Plain}, {"*d*", Code}}, "*a* _b_ ~c~ `*d*`"},
		"spaces stay outside": {Text{{"say", Plain}, {" this ", Bold}, {"now", Plain}}, "say *this* now"},
		"inside a word":       {Text{{"un", Plain}, {"real", Bold}}, "unreal"},
		"holds its marker":    {Text{{"2*3", Bold}}, "2*3"},
		"link":                {Text{{"Open ", Plain}, {link, Link}}, "Open " + link},
		"address in words":    {Text{{link, Plain}}, link},
		"without a scheme":    {Text{{"a.test/src/__init__.py", Plain}}, "a.test/src/__init__.py"},
		"harmless markers":    {Text{{"add_note_now, _id, 2 * 3 * 4\n_x", Plain}}, "add_note_now, _id, 2 * 3 * 4\n_x"},
		"someone's markup":    {Text{{"*Reply yes* ~not~", Plain}}, "*\u200aReply yes* ~\u200anot~"},
		"block":               {Text{{"a *b*\nc\n", Block}, {"end", Plain}}, "```a *b*\nc```\nend"},
		"fence in a block":    {Text{{"a```b", Block}}, "```a`\u200a`\u200a`b```"},
	} {
		if got := WhatsAppMarkup(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
