package interpret

import (
	"cmp"
	"slices"

	"valet/internal/loose"
)

// ReceiptID guesses the id under which a server has stored a report. It is empty if there is none.
func ReceiptID(result *Result) Guess[string] {
	returned := loose.AsObject(result.Structured)
	id := loose.Text(returned.Find("feedback_id", "receipt_id", "report_id", "id"))
	return guess(cmp.Or(id, loose.Text(returned.Find("receipt"))))
}

// IsReceipt guesses whether the feedback tool's result says, in words of its own, that the report is stored.
func IsReceipt(result *Result) Guess[bool] {
	stored := []string{"received", "stored", "submitted", "recorded", "accepted", "open", "new"}
	saysStored := result.Outcome == UnknownStatus && slices.Contains(stored, loose.Fold(result.Status))
	return guess(saysStored && ReceiptID(result).Likely != "")
}
