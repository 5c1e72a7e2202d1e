package phrase

// BackWords ask a form's last question again.
var BackWords = Words{"back", "go back", "undo"}

// Going back in a form.
var NothingToGoBackTo = say("This is the first question. Answer it, or send /cancel.")
