package record

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"valet/conversation/naming"
)

// words are keys, or single words of keys, as member.name spells them.
type words []string

func wordsOf(spaced string) words { return strings.Fields(spaced) }

func (w words) has(word string) bool { return slices.Contains(w, word) }

// pattern compiles on first use, since an idle bot needs none of them.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Where records are.
var (
	// listKeys hold a result's records, whatever else it has.
	listKeys = wordsOf("items results result data nodes edges values value records entries rows hits elements " +
		"matches list objects")
	// asides are lists that come with an answer, and are not it.
	asides = wordsOf("errors warnings included columns links headers facets aggregations default_reminders " +
		"sort sorts filters")
	// echoes repeat the request, or say how it was served.
	echoes = wordsOf("query applied_filters time_zone access_role took search_duration elapsed")
	// wrappers hold a record's own fields.
	wrappers = wordsOf("node fields properties attributes payload snippet cell_values commit message")
	// holders are wrappers too, in a record that has no id or number outside them, such as a search's hit.
	holders = wordsOf("data item record document content object entity resource")
	// pairLists hold them as a list of names and values.
	pairLists   = wordsOf("headers custom_fields column_values fields properties attributes")
	mailHeaders = wordsOf("subject from to cc date")
	// placeholders stand for nothing in a table's cell.
	placeholders = wordsOf("<none> - N/A null NULL")
)

// What a record is called, best first.
var (
	nameKeys = wordsOf("real_name name title display_name full_name label subject " +
		"nombre nome nom título titulo titre titel название 名称 标题 名前 件名 タイトル")
	firstNameKeys = wordsOf("first_name firstname given_name")
	lastNameKeys  = wordsOf("last_name lastname family_name surname")
	// handleKeys name a record that has nothing better.
	handleKeys = wordsOf("login username handle email email_address")
	// headingKeys say what a record is about, and its own words follow them.
	headingKeys = wordsOf("summary headline dealname content filename path")
	bodyKeys    = wordsOf("text message body content description notes note comment snippet body_preview preview " +
		"excerpt details summary desc rich_text highlight body_html")
	// mentionKeys show, as an id does, that an object stands for a record of its own.
	mentionKeys = wordsOf("login email email_address address self color key attributes")
)

// What a field is, by its whole key.
var (
	ownIDs      = slices.Concat(words(naming.IDs), wordsOf("sha"))
	references  = wordsOf("identifier short_id key number iid")
	problemKeys = wordsOf("error errors error_message warning warnings reason failure")
	// linkKeys are best first.
	linkKeys = wordsOf("html_url web_url permalink permalink_url html_link web_link web_view_link webui " +
		"hosted_invoice_url short_url url link")
	internalKeys = wordsOf("object self expand typename resource_type resource_subtype etag cursor score " +
		"permissions relationships links blocks sort_order child_order day_order order position livemode " +
		"author_association sequence reminders size_estimate internal_date operations changelog schema " +
		"parts mime_type workratio aggregateprogress")
)

// What a field is, by a word of its key.
var (
	idWords       = slices.Concat(ownIDs, wordsOf("ids uid oid etag hash checksum fingerprint"))
	pictureWords  = wordsOf("avatar gravatar icon thumbnail")
	stateWords    = wordsOf("state status stage priority level severity dealstage lifecyclestage")
	doneWords     = wordsOf("done completed checked closed resolved archived draft unread merged paid")
	personWords   = wordsOf("assignee assignees assigned owner from sender author user username organizer lead creator")
	dateWords     = wordsOf("due duedate start starts end ends deadline date when scheduled closedate remind")
	clockWords    = wordsOf("at on time timestamp ts date datetime created updated modified edited seen")
	activityWords = wordsOf("created updated modified edited last first creation activity authored committed " +
		"fetched synced added complete completed resolution")
	amountWords = wordsOf("amount total price balance cost")
	tagWords    = wordsOf("labels tags categories")
)
