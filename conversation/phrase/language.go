package phrase

// The user's language. {language} is always that of the sentence, as it calls itself.
var (
	HelpLanguage   = say("show or set your language")
	TakesLanguage  = say("[language]")
	LanguageIs     = say1[string]("Your language is {language}.")
	NoSuchLanguage = say1[Text]("I don't speak{name}.")
	ChooseLanguage = say("To change the language, send one of these:")
	// LanguageOffer is said in the language that it offers.
	LanguageOffer = say1[string]("I can write to you in this language too. To switch, send /language {language}")
)
