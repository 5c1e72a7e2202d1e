package phrase

import "strings"

// Misspelling is a Refusal that asks whether another word was meant.
type Misspelling struct {
	Refusal
	Typed, Meant string
}

func (m Misspelling) Unwrap() error { return m.Refusal }

// Suggesting returns t, which asks "Did you mean …?", as a Misspelling.
func (t Text) Suggesting(typed, meant string) error {
	return Misspelling{Refusal{&t}, strings.ToValidUTF8(typed, ""), meant}
}

// Work that is taken up again.
var (
	NotMeant   = say("All right, I did nothing.")
	BackToForm = say1[string]("Back to *{tool}*:")
)

// What was shared before the question came.
var (
	KeptForQuestion = say1[int]("For {minutes} minutes, it can answer a question of mine that it fits.")
	UseShared       = say1[Text]("Or reply yes to use what you just sent,{what}.")
	SharedGone      = say("I no longer have what you sent before. Please send it again.")
)
