package interpret

import "testing"

func TestMayClaimChange(t *testing.T) {
	for _, c := range []struct {
		request, answer string
		want            bool
	}{
		{"Who invests in fintech?", "Kestrel Capital does, and you met them on Friday.", false},
		{"Any notes?", "There are none yet.", false},
		{"Hi", "Hello! What can I do for you?", false},
		{"Summarise my week", "You had two calls:\n- Kestrel Capital\n- Marlin Ventures\n- Juniper Partners", false},

		{"Summarise my week", "I saved that for you.", true},
		{"And Marlin?", "They are in the meeting stage now.", true},
		{"And Marlin?", "That has been taken care of.", true},
		{"And Marlin?", "✅ They are with the others.", true},
		{"Move Kestrel to meeting", "Kestrel is with the others in that stage.", true},
		{"What about it?", "Notiz gespeichert.", true},
		{"¿Y Marlin?", "He guardado la nota en The Plan.", true},
		{"En Marlin?", "De notitie is opgeslagen, of was er al.", true},
		{"A Marlin?", "To jest zapisane.", true},
		{"そして？", "メモを the plan に保存しました。", true},
		{"А Марлин?", "Заметка сохранена.", true},
		{"pin it", "It is pinned at the top.", true},
		{"Is there a card?", "There is a new card for Bob in your desk.", true},
		{"And?", "👌", true},
	} {
		if got := MayClaimChange(c.request, c.answer).Likely; got != c.want {
			t.Errorf("%q, answered with %q: got %v", c.request, c.answer, got)
		}
	}
}
