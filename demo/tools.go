package demo

import (
	"fmt"
	"strings"
	"time"
)

const investorProperty = `"investor": {"type": "string", "minLength": 1, "description": "The investor's name, or part of it"}`

// takes is the schema of an object with these properties and no others.
func takes(required string, properties ...string) string {
	return fmt.Sprintf(`{"type": "object", "properties": {%s}, "required": %s, "additionalProperties": false}`,
		strings.Join(properties, ", "), required)
}

func (c *crm) tools(now func() time.Time) []Tool {
	return []Tool{
		Checked(Tool{
			Name: "get_fundraising_context", Title: "Fundraising context", ReadOnly: true,
			Description: "Show who you are, your company, your permissions and the capture rules.",
			Schema:      takes(`[]`),
		}, func(call *Call, _ struct{}) Result { return c.context(call.Person, now()) }),

		Checked(Tool{
			Name: "search_investors", Title: "Search investors", ReadOnly: true,
			Description: "Find investors by name, kind, focus or stage.",
			Schema: takes(`[]`,
				`"query": {"type": "string", "description": "What to look for; leave out to list everyone"}`,
				`"limit": {"type": "integer", "minimum": 1, "description": "The most results to return"}`),
		}, searchInvestors),

		Checked(Tool{
			Name: "list_notes", Title: "List notes", ReadOnly: true,
			Description: "List your notes, on one investor or on all.",
			Schema:      takes(`[]`, investorProperty),
		}, inAccount(c, (*account).listNotes)),

		Checked(Tool{
			Name: "get_note", Title: "Get note", ReadOnly: true,
			Description: "Read one note.",
			Schema:      takes(`["note_id"]`, `"note_id": {"type": "string", "description": "Such as note-1"}`),
		}, inAccount(c, (*account).getNote)),

		Checked(Tool{
			Name: "add_note", Title: "Add note",
			Description: "Save a note on an investor.",
			Schema: takes(`["investor", "note"]`, investorProperty,
				`"note": {"type": "string", "minLength": 1, "description": "What to remember"}`),
		}, inAccount(c, (*account).addNote)),

		Checked(Tool{
			Name: "update_stage", Title: "Update stage",
			Description: "Propose moving an investor to another stage. A teammate reviews it.",
			Schema: takes(`["investor", "stage"]`, investorProperty,
				`"stage": {"type": "string", "enum": ["prospect", "meeting", "diligence", "committed", "passed"], "description": "The new stage"}`),
		}, inAccount(c, (*account).proposeStage)),

		Checked(Tool{
			Name: "attach_file", Title: "Attach file",
			Description: "Keep a photo or document with an investor.",
			Schema: takes(`["investor", "kind", "content"]`, investorProperty,
				`"kind": {"type": "string", "enum": ["photo", "deck", "term_sheet"], "description": "What the file is"}`,
				`"content": {"type": "string", "contentEncoding": "base64", "description": "The file"}`),
		}, inAccount(c, (*account).attachFile)),

		Checked(Tool{
			Name: "submit_feedback", Title: "Submit feedback",
			Description: "Report a problem to the developers.",
			Schema: takes(`["observed", "expected", "idempotency_key"]`,
				`"observed": {"type": "string", "description": "What happened"}`,
				`"expected": {"type": "string", "description": "What should have happened"}`,
				`"steps": {"type": "string", "description": "How to make it happen again"}`,
				`"idempotency_key": {"type": "string", "minLength": 1, "description": "Send the same key again after a timeout"}`),
		}, inAccount(c, (*account).submitFeedback)),

		Checked(Tool{
			Name: "get_feedback", Title: "Get feedback", ReadOnly: true,
			Description: "Read back a report that you submitted.",
			Schema:      takes(`["feedback_id"]`, `"feedback_id": {"type": "string", "description": "From the receipt"}`),
		}, inAccount(c, (*account).getFeedback)),
	}
}
