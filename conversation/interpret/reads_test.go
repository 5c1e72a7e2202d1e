package interpret

import (
	"strings"
	"testing"
)

func TestReadsByName(t *testing.T) {
	for want, names := range map[bool]string{
		true: `list_boards getInvoice crm_search_deals shop-get-order ticket_read invoices_list API-retrieve-a-post
			get_build_run describe.table whoami list_updates search_and_fetch`,
		false: `save_card create_list list_create add_to_list mark_all_read get_or_create_user find_and_merge
			search_replace share_view run_search query execute_query fetch_then_frobnicate tag_list_item getaway
			blacklist ping`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := ReadsByName(name).Likely; got != want {
				t.Errorf("%s: %v", name, got)
			}
		}
	}
}
