// Package interpret reads meaning into what servers and models say: the outcome of a call, the account in a context,
// the argument in doubt, the record that a write concerned. It makes no request.
//
// A guess may choose what to show or ask. Only the protocol, the configuration or the user decides what the bot
// claims, where a write goes, or who is refused. So what rests on likely names or wording is returned as a Guess.
package interpret

// Guess is a conclusion that may be wrong. It cannot stand where a fact is wanted until it is unwrapped,
// so each place that acts on one says Likely.
type Guess[T any] struct{ Likely T }

func guess[T any](likely T) Guess[T] { return Guess[T]{likely} }
