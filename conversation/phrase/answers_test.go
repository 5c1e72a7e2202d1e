package phrase

import (
	"testing"

	"valet/internal/locale"
)

func TestOnlyAPlainYesApproves(t *testing.T) {
	for want, replies := range map[Answer][]string{
		Yes:     {"yes", "Yes.", " OK ", "yep!", "Yes, please", "👍", "👍🏿", "\u200eyes\u200b", "✅", "Yes, go ahead", "ok thanks", "Yes!👍", "👍👍", "Yes 🙏", "*yes*"},
		No:      {"no", "No thanks.", "👎🏻", "Cancel"},
		Unclear: {"yes but Thursday", "yes?", "not ok", "yes no", "ok then change it", "y3s", "", "👍👎", "1", "thanks", "go", "no ok"},
	} {
		for _, reply := range replies {
			if got := ReadAnswer(reply, locale.English); got != want {
				t.Errorf("ReadAnswer(%q) = %d, want %d", reply, got, want)
			}
		}
	}
}

func TestCommandsAsPhonesTypeThem(t *testing.T) {
	for typed, want := range map[string][2]string{
		"/connect ray":         {"connect", "ray"},
		"/Connect\u00a0Ray ":   {"connect", "Ray"},
		"/ Help.":              {"help", ""},
		"/call\nfind type=all": {"call", "find type=all"},
	} {
		if name, arguments, ok := SplitCommand(typed); !ok || [2]string{name, arguments} != want {
			t.Errorf("SplitCommand(%q) = %q, %q, %v", typed, name, arguments, ok)
		}
	}
}

func TestNumbersAsPhonesTypeThem(t *testing.T) {
	for typed, want := range map[string]int{"2": 2, "2.": 2, "#2": 2, "2)": 2, "2\uFE0F\u20E3": 2, "2 please": 2, "2.5": 0, "0": 0, "-1": 0, "2 or 3": 0} {
		if got, ok := ReadNumber(typed); ok != (want > 0) || ok && got != want {
			t.Errorf("ReadNumber(%q) = %d, %v", typed, got, ok)
		}
	}
}
