package phrase

import "valet/mcpclient"

// WhyNoAnswer words the MCP client's own explanation of a failure. It says nothing if there is none.
func WhyNoAnswer(failure *mcpclient.Error) Text {
	if sentence, ok := noAnswerReasonsWithValue[failure.Reason]; ok {
		return sentence(failure.Value)
	}
	return noAnswerReasons[failure.Reason]
}

var noAnswerReasonsWithValue = map[mcpclient.Reason]func(string) Text{
	mcpclient.AnswerTooLong:      say1[string]("the answer is larger than {limit} MiB"),
	mcpclient.AnswerTooDeep:      say1[string]("the answer is nested more than {limit} levels deep"),
	mcpclient.TooManyEntries:     say1[string]("the answer has more than {limit} entries"),
	mcpclient.TooManyPages:       say1[string]("the list does not end within {limit} pages"),
	mcpclient.TooManyRounds:      say1[string]("the server asked for more input {limit} times"),
	mcpclient.ArgumentsTooDeep:   say1[string]("the arguments are nested more than {limit} levels deep"),
	mcpclient.UnsupportedMethod:  say1[string]("the server needs {method}, which is not supported"),
	mcpclient.UnsupportedVersion: say1[string]("the server speaks MCP version {version}, which is not supported"),
	mcpclient.MissingVersion:     say1[string]("the server does not speak MCP {version}"),
}

var noAnswerReasons = map[mcpclient.Reason]Text{
	mcpclient.RequestTooLong:    say("the request is larger than the server accepts"),
	mcpclient.AnswerNotMCP:      say("the answer is not MCP"),
	mcpclient.ListNotMCP:        say("the list is not MCP"),
	mcpclient.ResultNotMCP:      say("the result is not MCP"),
	mcpclient.WrongID:           say("the server answered another request than ours"),
	mcpclient.ResultAndError:    say("the answer is both a result and an error"),
	mcpclient.BadRedirect:       say("the server redirects to another site, or in a way that drops the request"),
	mcpclient.BadElicitation:    say("the elicitation is malformed"),
	mcpclient.BadElicitationURL: say("the elicitation's URL is not a web address"),
	mcpclient.UnsupportedMode:   say("the elicitation's mode is not supported"),
	mcpclient.UnsupportedResult: say("the result is of a type that is not supported"),
	mcpclient.ArgumentsNotJSON:  say("the arguments are not JSON"),
	mcpclient.SessionEnded:      say("the session ended before the call was sent"),
	mcpclient.Panicked:          say("handling it caused a fault on the assistant's side"),
}
