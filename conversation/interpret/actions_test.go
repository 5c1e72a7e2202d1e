package interpret

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"valet/conversation/record"
	"valet/internal/loose"
	"valet/internal/toolschema"
	"valet/mcpclient"
)

// toolsOf reads lines such as "R list_cards board_id state?", where R marks a read and ? an optional argument.
// "cards[id]" is a list of objects, and "type=a|b" has choices.
func toolsOf(lines ...string) (tools []mcpclient.Tool) {
	for _, line := range lines {
		words := strings.Fields(line)
		tool := mcpclient.Tool{ReadOnly: words[0] == "R", Name: words[1]}
		var properties []string
		required := []string{}
		for _, word := range words[2:] {
			key, optional := strings.CutSuffix(word, "?")
			field := `{"type":"string"}`
			if name, member, ok := strings.Cut(strings.TrimSuffix(key, "]"), "["); ok {
				key, field = name, fmt.Sprintf(`{"type":"array","items":{"properties":{%q:{}},"required":[%[1]q]}}`, member)
			} else if name, choices, ok := strings.Cut(key, "="); ok {
				key, field = name, `{"enum":["`+strings.ReplaceAll(choices, "|", `","`)+`"]}`
			}
			properties = append(properties, fmt.Sprintf("%q:%s", key, field))
			if !optional {
				required = append(required, key)
			}
		}
		listed, _ := json.Marshal(required)
		tool.Schema = fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":%s}`, strings.Join(properties, ","), listed)
		tools = append(tools, tool)
	}
	return tools
}

func spellCall(tool string, arguments []Filled) string {
	for _, f := range arguments {
		tool += " " + strings.Join(f.Path, ".") + "=" + f.Value
	}
	return tool
}

func TestActions(t *testing.T) {
	tracker := toolsOf(
		"R search_tickets query org? queue? state?", "W delete_ticket org queue ticket_number",
		"W set_ticket_state org queue ticket_number state", "W add_ticket_comment org queue ticket_number body",
		"W create_ticket org queue title", "W react org queue comment_id", "R list_ticket_comments org queue ticket_number",
	)
	boards := toolsOf(
		"R kb_list_cards board_id", "W kb_move_card card_id board_id", "W kb_close_cards ids", "W kb_update_cards cards[id]",
		"W kb_delete_object type=card|board id", "R kb_get_board board_id", "R kb_get_board_statuses board_id",
	)
	chat := toolsOf("R get_room_history room_id oldest_ts?", "W react room_id timestamp emoji", "W reply room_id thread_ts text")
	for _, c := range []struct {
		name                    string
		tools                   []mcpclient.Tool
		tool, arguments, result string
		want                    []string
	}{
		{"the call says where, but not what to change", tracker, "search_tickets",
			`{"query":"x","org":"acme","queue":"shop","state":"open"}`, `{"items":[{"id":9001,"number":7,"title":"A"}]}`,
			[]string{
				"add_ticket_comment ticket_number=7 org=acme queue=shop",
				"list_ticket_comments ticket_number=7 org=acme queue=shop",
				"set_ticket_state ticket_number=7 org=acme queue=shop", "delete_ticket ticket_number=7 org=acme queue=shop",
			}},
		{"the link says where", tracker[:2], "search_tickets", `{"query":"x"}`,
			`{"items":[{"number":7,"title":"A","url":"https://api.example.com/v1/acme/shop/tickets/7",` +
				`"web":"https://example.com/acme/shop/tickets/7"}]}`,
			[]string{"delete_ticket ticket_number=7 org=acme queue=shop"}},
		{"an id is no number", tracker, "search_tickets", `{"query":"x"}`, `{"items":[{"id":9001,"title":"A"}]}`, nil},
		{"a comment is not its ticket", tracker, "list_ticket_comments", `{"org":"a","queue":"q","ticket_number":7}`,
			`{"comments":[{"id":3,"number":1,"body":"Hi"}]}`, []string{"react comment_id=3 org=a queue=q"}},
		{"lists, general tools, and a destination", boards, "kb_list_cards", `{"board_id":"b1"}`,
			`[{"id":"c1","name":"A","board_id":"b1"}]`,
			[]string{
				"kb_close_cards ids=c1", "kb_update_cards cards.id=c1", "kb_move_card card_id=c1",
				"kb_delete_object id=c1 type=card",
			}},
		{"a status is not its board", boards, "kb_get_board_statuses", `{"board_id":"b1"}`, `[{"id":"s1","name":"A"}]`, nil},
		{"a record that is named, not numbered", toolsOf("R list_branches", "W protect branch", "W create_branch branch"),
			"list_branches", `{}`, `[{"name":"main"},{"name":"next"}]`, []string{"protect branch=main"}},
		{"a record that is known by its time", chat, "get_room_history", `{"room_id":"r1"}`,
			`{"messages":[{"text":"Hi","ts":"1930381200.000100"}]}`,
			[]string{"reply thread_ts=1930381200.000100 room_id=r1", "react timestamp=1930381200.000100 room_id=r1"}},
		{"a reply names its thread", chat, "get_room_history", `{"room_id":"r1"}`,
			`[{"MsgID":"1930381200.000100","ThreadTs":"1930380000.000200","Text":"Hi"}]`,
			[]string{"reply thread_ts=1930380000.000200 room_id=r1", "react timestamp=1930381200.000100 room_id=r1"}},
		{"a plain time is no id", chat, "get_room_history", `{"room_id":"r1"}`, `[{"text":"Hi","ts":"1930381200"}]`, nil},
		{"a name, and where it counts",
			toolsOf("R jobs_list", "W jobs_stop name zone?", "W create_job name zone?", "R get_user name"),
			"jobs_list", `{}`, `[{"name":"web","zone":"eu"}]`, []string{"jobs_stop name=web zone=eu"}},
		{"a title, if nothing else fits", toolsOf("R search query", "R get_summary title", "W send_mail title"),
			"search", `{"query":"x"}`, `[{"title":"Heron"}]`, []string{"get_summary title=Heron"}},
	} {
		l := Listing{c.tool, json.RawMessage(c.arguments), record.Find(&mcpclient.Result{Structured: []byte(c.result)})}
		var got []string
		for _, a := range ReadTools(c.tools).Actions(l, l.Records[0]).Likely {
			got = append(got, spellCall(a.Tool.Name, a.Arguments))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestListers(t *testing.T) {
	ts := ReadTools(toolsOf(
		"R list-rooms", "R list-bookings roomId account?", "R search-bookings roomId query from", "R get-guests bookingId",
		"W list_sites", "W clear_desks", "R find type=floors|zones name?", "R get_booking roomId bookingId",
	))
	for _, c := range []struct{ key, given, want string }{
		{"roomId", `{}`, "list-rooms"},
		{"bookingId", `{"room_id":"r1","account":"work"}`, "list-bookings roomId=r1 account=work"},
		{"parent_booking_uuid", `{}`, "list-bookings"},
		{"guest_ids", `{"bookingId":"b"}`, "get-guests bookingId=b"},
		{"site_id", `{}`, "list_sites"},
		{"zoneID", `{}`, "find type=zones name=Oak"},
		{"desk_id", `{}`, ""},
	} {
		given := loose.AsObject([]byte(c.given))
		r := ts.Refers("book", []string{c.key}, toolschema.Load([]byte(`{}`), 0).Root, given).Likely
		got := ""
		if listers := ts.Listers(r, "Oak", given).Likely; listers != nil {
			got = spellCall(listers[0].Tool.Name, listers[0].Arguments)
		}
		if got != c.want {
			t.Errorf("%s is looked up with %q, want %q", c.key, got, c.want)
		}
	}
}

func TestTheListerIsOfTheKindThatTheToolMeans(t *testing.T) {
	ts := ReadTools(toolsOf(
		"R list_room_keys", "R list_locker_keys", "W drop_locker_key key_id",
		"R list_pass_types", "W drop_pass_type type_id", "W drop_guest_pass pass_id",
		"R get_visit_details visit_id?",
	))
	for _, c := range []struct{ tool, key, want string }{
		{"drop_locker_key", "key_id", "list_locker_keys"},
		{"drop_pass_type", "type_id", "list_pass_types"},
		{"drop_guest_pass", "pass_id", ""},
		{"get_visit_details", "visit_id", ""},
	} {
		r := ts.Refers(c.tool, []string{c.key}, toolschema.Load([]byte(`{}`), 0).Root, nil).Likely
		got := ""
		if listers := ts.Listers(r, "Oak", nil).Likely; listers != nil {
			got = listers[0].Tool.Name
		}
		if got != c.want {
			t.Errorf("%s of %s is looked up with %q, want %q", c.key, c.tool, got, c.want)
		}
	}
}

func TestTheKindOfAReference(t *testing.T) {
	ts := ReadTools(toolsOf(
		"R list_cards", "R list_notes", "R get_card_details", "R get_desk_info", "R get_fire_alarm", "W create_card",
		"W create_or_update_card", "W add_card_to_deck", "W update_card", "W delete_reservation",
	))
	for _, c := range []struct{ tool, key, description, want string }{
		{"get_fire_alarm", "alarm_id", "", "fire alarm"},
		{"get_desk_info", "desk_id", "", "desk"},
		{"get_card_details", "id", "", "card"},
		{"delete_reservation", "res_id", "", "reservation"},
		{"list_notes", "id", "The ID of the card to read", "card"},
		{"list_notes", "id", "The card ID", "card"},
		{"update_card", "id", "The unique ID", "card"},
		{"update_card", "id", "The ID of the note holder", "card"},
		{"update_card", "parent_id", "The ID of the card to put it under", "parent card"},
		{"update_card", "guest_identifier", "", "guest"},
		{"delete_reservation", "identifier", "", "reservation"},
		{"create_card", "slug", "", "none"},
		{"create_card", "card_key", "", "none"},
		{"create_card", "parent_id", "", "parent card"},
		{"create_or_update_card", "card_id", "", "card"},
		{"add_card_to_deck", "card_id", "", "card"},
	} {
		field, got := toolschema.Load(fmt.Appendf(nil, `{"description":%q}`, c.description), 0).Root, "none"
		if r := ts.Refers(c.tool, []string{c.key}, field, nil).Likely; r != nil {
			got = r.Kind()
		}
		if got != c.want {
			t.Errorf("%s of %s (%s) refers to %q, want %q", c.key, c.tool, c.description, got, c.want)
		}
	}
}

func TestWhatNamesARecord(t *testing.T) {
	ts := ReadTools(toolsOf("R list_teams", "W drop_team team_gid", "R list_tags"))
	for _, c := range []struct{ key, field, want string }{
		{"issueIdOrKey", `{}`, "issue id"},
		{"id", `{}`, "card id"},
		{"assignee", `{"description":"The user's GID"}`, "assignee id"},
		{"team", `{}`, "team id"},
		{"tag", `{}`, "tag name"},
		{"page_number", `{}`, ""},
		{"body", `{"description":"May mention ids"}`, ""},
		{"color_id", `{"enum":["1"]}`, ""},
		{"teams", `{"type":"array","items":{"type":"object"}}`, ""},
	} {
		got := ""
		if r := ts.Refers("update_card", []string{c.key}, toolschema.Load([]byte(c.field), 0).Root, nil).Likely; r != nil {
			got = r.Kind() + " " + r.word
		}
		if got != c.want {
			t.Errorf("%s takes %q, want %q", c.key, got, c.want)
		}
	}
}

func TestARecordIsNotOfTheKindThatItsNameBeginsWith(t *testing.T) {
	for _, c := range []struct {
		lister, key string
		offered     bool
	}{
		{"get_link_types", "link_id", false},
		{"get_queue_tickets", "queue_id", false},
		{"list_team_members", "team_id", false},
		{"list_repository_hooks", "repo_id", false},
		{"list_repositories", "repo_id", true},
		{"list_pull_requests", "pull_id", true},
		{"get_visit_details", "visit_id", true},
	} {
		ts := ReadTools(toolsOf("R "+c.lister, "W drop_one "+c.key))
		r := ts.Refers("drop_one", []string{c.key}, toolschema.Load([]byte(`{}`), 0).Root, nil).Likely
		l := Listing{Tool: c.lister, List: record.Find(&mcpclient.Result{Structured: []byte(`[{"id":"a1","name":"A"}]`)})}
		matches, actions := ts.Matches(r, l, nil).Likely, ts.Actions(l, l.Records[0]).Likely
		if (matches != nil) != c.offered || (actions != nil) != c.offered {
			t.Errorf("%s gives %d answers to %s, and %d actions", c.lister, len(matches), c.key, len(actions))
		}
	}
}

func TestALinkSaysWhereARecordIsThatAFilterLetThrough(t *testing.T) {
	for _, c := range []struct{ lister, writer, arguments, path, want string }{
		{"org? repo?", "org repo", `{"org":"acme","repo":"shop","q":"repo:other/blog"}`, "other/blog", "org=other repo=blog"},
		{"org? repo?", "org repo", `{"org":"acme","repo":"shop"}`, "acme/old-name", "org=acme repo=shop"},
		{"org? repo?", "org repo", `{"org":"acme"}`, "other/blog", "org=other repo=blog"},
		{"org repo", "org repo", `{"org":"acme","repo":"shop"}`, "other/blog", "org=acme repo=shop"},
		{"org_id? repo_id?", "org_id repo_id", `{"org_id":"1","repo_id":"2"}`, "other/blog", "org_id=1 repo_id=2"},
		{"org? repo?", "org repo", `{"org":"acme","repo":"shop","q":"api/v2"}`, "api/v2", "org=acme repo=shop"},
		{"org?", "org", `{"org":"acme"}`, "app", "org=acme"},
	} {
		ts := ReadTools(toolsOf("R search_tickets "+c.lister, "W close_ticket ticket_number "+c.writer))
		result := fmt.Appendf(nil, `[{"number":7,"title":"A","url":"https://example.com/%s/tickets/7"}]`, c.path)
		l := Listing{"search_tickets", []byte(c.arguments), record.Find(&mcpclient.Result{Structured: result})}
		if got := spellCall("", ts.Actions(l, l.Records[0]).Likely[0].Arguments[1:]); got != " "+c.want {
			t.Errorf("listed by %s with %s, one in %s is at%s, want %s", c.lister, c.arguments, c.path, got, c.want)
		}
	}
}

func TestAMethodSaysWhatAGeneralToolListed(t *testing.T) {
	ts := ReadTools(toolsOf("R ticket_read method", "W close_ticket ticket_id", "W delete_comment comment_id"))
	list := record.Find(&mcpclient.Result{Structured: []byte(`[{"id":3,"title":"A"}]`)})
	for method, want := range map[string]string{
		"get_comments": "delete_comment", "get_sub_tickets": "close_ticket", "get_details": "close_ticket",
		"list": "close_ticket", "list_items": "close_ticket", "get_parent": "close_ticket",
	} {
		l := Listing{"ticket_read", fmt.Appendf(nil, `{"method":%q}`, method), list}
		if got := ts.Actions(l, l.Records[0]).Likely; len(got) != 1 || got[0].Tool.Name != want {
			t.Errorf("a record of %s is not offered just %s", method, want)
		}
	}
}
