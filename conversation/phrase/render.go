package phrase

// Words that stand for a value in a result or an approval, and notes among them.
var (
	ValueTrue       = say("yes")
	ValueFalse      = say("no")
	NoItems         = say("none")
	ListIsEmpty     = say("The list is empty.")
	UnnamedResource = say("Resource")
	EmptyObject     = say("(no fields)")
	EmptyList       = say("(empty list)")
	NumberMeans     = say2[string, string]("{digits} (that is {reading})")
	RunOfSpaces     = say1[int]("⟨{count} spaces⟩")
	TooDeepToShow   = say("(nested too deeply to show)")
	PartNotShown    = say1[string]("(A part of type “{type}” cannot be shown here.)")
	DocumentCut     = say("(The rest is too long for a document.)")
)

// Why arguments cannot be shown. Each is the {reason} of another sentence.
var (
	ArgumentsTooLong  = say1[int]("the arguments take more than {limit} characters to show")
	ArgumentsNoObject = say("the arguments are not a JSON object")
)

// LinkWithheld takes the place of a sign-in link in foreign text. It is translated only when that is sent,
// so that cleaning a line needs no language.
const LinkWithheld = "[sign-in link withheld]"

var _ = say(LinkWithheld)
