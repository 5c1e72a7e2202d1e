package schedule

import (
	"testing"

	"valet/internal/locale"
)

func TestNoPartOfWhenToLookIsLeftToAWatchsRequest(t *testing.T) {
	for typed, want := range map[string]string{
		"daily new tickets":                "every 24 hours: new tickets",
		"every Monday new tickets":         "every 24 hours on Monday: new tickets",
		"every new ticket":                 "every 15 minutes: every new ticket",
		"from 3 suppliers, offers":         "every 15 minutes: from 3 suppliers, offers",
		"hourly morning flights":           "every hour: morning flights",
		"new tickets every hour":           "every hour: new tickets",
		"new tickets every day at 9am":     "every day at 09:00: new tickets",
		"/call find q=every hour":          "every 15 minutes: /call find q=every hour",
		"weekends new tickets":             "every 15 minutes on Saturday and Sunday: new tickets",
		"9-5 new tickets":                  "every 15 minutes 09:00–17:00: new tickets",
		"sun /call find":                   "every 15 minutes on Sunday: /call find",
		"8-12: new tickets":                "every 15 minutes 08:00–12:00: new tickets",
		"hourly: sun cream":                "every hour: sun cream",
		": 2-3 bedroom flats":              "every 15 minutes: 2-3 bedroom flats",
		"buses that run: twice a day":      "every 15 minutes: buses that run: twice a day",
		"15 newest tickets":                "every 15 minutes: 15 newest tickets",
		"twice a day new tickets":          "",
		"weekdays 3 times a day tickets":   "",
		"new tickets once an hour":         "",
		"sun cream offers":                 "",
		"hourly sun cream offers":          "",
		"2-3 bedroom flats":                "",
		"day trips to Rome":                "",
		"hourly 9-17 PT new tickets":       "",
		"hour glass":                       "",
		"every morning new tickets":        "",
		"every Monday morning new tickets": "",
		"every day at 9 new tickets":       "",
		"every hour after 6pm new tickets": "",
		"every hour until 6pm new tickets": "",
	} {
		var s schedule
		got := ""
		if _, err := s.readWatch(typed, locale.English); err == nil {
			got = s.times().String() + ": " + s.Request
		}
		if got != want {
			t.Errorf("%q gave %q; want %q", typed, got, want)
		}
	}
}
