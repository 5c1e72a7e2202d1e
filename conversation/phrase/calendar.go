package phrase

import (
	"fmt"
	"strconv"
	"strings"
)

// Calendar is a language's words for dates and times. words/en.toml explains each.
type Calendar struct {
	Weekdays [7]Words  // From Sunday on.
	Months   [12]Words // From January on.
	Numbers  NumberedWords
	Days     NumberedWords // By how many days they lie ahead of today.
	Lengths  NumberedWords // In minutes.
	DayFirst bool
	AtOne    string // Not folded: "à uma" is not "a uma".

	Seconds, Minutes, Hours, Day, Week, Month, Year, Weekend Words
	Half, AndAHalf, OneAndAHalf, QuarterHour                 Words

	Now, Noon, Midnight, AM, PM, ShortAM, ShortPM, OClock, HourMark Words
	Quarter, Past, Before, HalfTo, QuarterTo, Plus, Less            Words
	Morning, Afternoon, Evening, Night, Tonight                     Words
	InMorning, InAfternoon, InEvening, AtNight, AtNoon              Words

	This, Next, Last, NextAfter, LastAfter, In, Ago, AgoBefore, FromNow, StartOf, EndOf Words
	At, On, By, Of, The, One, And, Ordinal, BeforeDate, From, To                        Words

	Every, Other, Hourly, Daily, Weekly, Monthly, Workdays, First, Except, Repeating      Words
	Times, Per, Then                                                                      Words
	MoreOfRule, MoreOfDay, BeforeTime, BeforeReminder, BeforeTopic, BeforePlace, Ordinary Words
}

// NumberedWords are words that each stand for the number at their index.
type NumberedWords struct {
	Words   []Words
	Numbers []int
}

// UnmarshalText reads "1: un, uno; 2: dos".
func (n *NumberedWords) UnmarshalText(text []byte) error {
	for entry := range strings.SplitSeq(string(text), ";") {
		digits, names, _ := strings.Cut(entry, ":")
		number, err := strconv.Atoi(strings.TrimSpace(digits))
		if err != nil {
			return fmt.Errorf("read the number of %q: %w", entry, err)
		}
		n.Words, n.Numbers = append(n.Words, splitWords(names)), append(n.Numbers, number)
	}
	return nil
}
