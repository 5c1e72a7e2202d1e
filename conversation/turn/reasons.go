package turn

import (
	"valet/conversation/phrase"
	"valet/mcpclient"
)

// reasonOf words the MCP client's own explanation of a failure. It says nothing if there is none.
func reasonOf(e *mcpclient.Error) phrase.Text {
	return map[mcpclient.Reason]phrase.Text{
		mcpclient.AnswerTooLong:      phrase.MCPAnswerTooLong(e.Value),
		mcpclient.AnswerTooDeep:      phrase.MCPAnswerTooDeep(e.Value),
		mcpclient.TooManyEntries:     phrase.MCPTooManyEntries(e.Value),
		mcpclient.TooManyPages:       phrase.MCPTooManyPages(e.Value),
		mcpclient.TooManyRounds:      phrase.MCPTooManyRounds(e.Value),
		mcpclient.ArgumentsTooDeep:   phrase.MCPArgumentsTooDeep(e.Value),
		mcpclient.RequestTooLong:     phrase.MCPRequestTooLong,
		mcpclient.AnswerNotMCP:       phrase.MCPAnswerMalformed,
		mcpclient.ListNotMCP:         phrase.MCPListMalformed,
		mcpclient.ResultNotMCP:       phrase.MCPResultMalformed,
		mcpclient.WrongID:            phrase.MCPWrongID,
		mcpclient.ResultAndError:     phrase.MCPResultAndError,
		mcpclient.BadRedirect:        phrase.MCPBadRedirect,
		mcpclient.BadElicitation:     phrase.MCPBadElicitation,
		mcpclient.BadElicitationURL:  phrase.MCPBadElicitationURL,
		mcpclient.UnsupportedMode:    phrase.MCPUnsupportedMode,
		mcpclient.UnsupportedResult:  phrase.MCPUnsupportedResult,
		mcpclient.UnsupportedMethod:  phrase.MCPUnsupportedMethod(e.Value),
		mcpclient.UnsupportedVersion: phrase.MCPUnsupportedVersion(e.Value),
		mcpclient.MissingVersion:     phrase.MCPMissingVersion(e.Value),
		mcpclient.ArgumentsNotJSON:   phrase.MCPArgumentsNotJSON,
		mcpclient.SessionEnded:       phrase.MCPSessionEnded,
		mcpclient.Panicked:           phrase.MCPPanicked,
	}[e.Reason]
}
