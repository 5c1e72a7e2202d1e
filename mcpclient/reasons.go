package mcpclient

import (
	"errors"
	"strconv"
	"strings"

	"valet/internal/loose"
)

// Reason is a code for the client's own explanation of an Error. Its text is for the log, with Error.Value for %s.
type Reason string

// A limit was passed.
const (
	AnswerTooLong    Reason = "the answer is larger than %s MiB"
	AnswerTooDeep    Reason = "the answer is nested more than %s levels deep"
	TooManyEntries   Reason = "the answer has more than %s entries"
	TooManyPages     Reason = "the list does not end within %s pages"
	TooManyRounds    Reason = "the server asked for more input %s times"
	ArgumentsTooDeep Reason = "the arguments are nested more than %s levels deep"
	RequestTooLong   Reason = "the request is larger than the server accepts"
)

// The server broke the protocol, or wants a part of it that the client lacks.
const (
	AnswerNotMCP       Reason = "the answer is not MCP"
	ListNotMCP         Reason = "the list is not MCP"
	ResultNotMCP       Reason = "the result is not MCP"
	WrongID            Reason = "the server answered another request than ours"
	ResultAndError     Reason = "the answer is both a result and an error"
	BadRedirect        Reason = "the server redirects to another site, or in a way that drops the request"
	BadElicitation     Reason = "the elicitation is malformed"
	BadElicitationURL  Reason = "the elicitation's URL is not a web address"
	UnsupportedMode    Reason = "the elicitation's mode is not supported"
	UnsupportedResult  Reason = "the result is of a type that is not supported"
	UnsupportedMethod  Reason = "the server needs %s, which is not supported"
	UnsupportedVersion Reason = "the server speaks MCP version %s, which is not supported"
	MissingVersion     Reason = "the server does not speak MCP %s"
)

// The trouble was on our side.
const (
	ArgumentsNotJSON Reason = "the arguments are not JSON"
	SessionEnded     Reason = "the session ended before the call was sent"
	Panicked         Reason = "handling it caused a fault on the assistant's side"
)

func newError(kind Kind, reason Reason, value string) *Error {
	logged := errors.New(strings.Replace(string(reason), "%s", value, 1))
	return &Error{Kind: kind, Reason: reason, Value: value, Err: logged}
}

// malformed is the error for an answer that we cannot use.
func malformed(reason Reason) *Error { return newError(Protocol, reason, "") }

// overLimit is the error for an answer that passes one of our limits.
func overLimit(reason Reason, limit int) *Error {
	return newError(TooLarge, reason, strconv.Itoa(limit))
}

func tooLong() *Error { return overLimit(AnswerTooLong, maxAnswerBytes>>20) }
func tooDeep() *Error { return overLimit(AnswerTooDeep, loose.MaxDepth) }
func tooMany() *Error { return overLimit(TooManyEntries, loose.MaxEntries) }
