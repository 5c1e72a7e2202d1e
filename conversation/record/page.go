package record

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"valet/internal/loose"
	"valet/internal/nearest"
	"valet/internal/toolschema"
)

// What an answer says of its pages, best first.
var (
	pagingHolders = wordsOf("page_info paging pagination response_metadata meta metadata next_page next links cursors")
	cursorKeys    = wordsOf("next_cursor next_page_token end_cursor next_token next_page_cursor continuation_token " +
		"next_marker after cursor offset next next_page")
	nextLinkKeys = wordsOf("next next_page next_link odata_next_link next_url next_page_url")
	moreKeys     = wordsOf("has_more has_next_page has_next more has_more_results more_results")
	lastKeys     = wordsOf("is_last is_last_page last_page")
	totalKeys    = wordsOf("total total_count total_results total_size total_items total_records")
	pagesKeys    = wordsOf("total_pages page_count pages")
)

// How a tool asks for one, best first.
var (
	cursorParameters = wordsOf("cursor start_cursor page_token next_page_token next_cursor page_cursor next_token " +
		"continuation_token pagination_token marker after offset page")
	pageParameters   = wordsOf("page page_number page_index page_num")
	offsetParameters = wordsOf("offset start_at skip start_index start")
	sizeParameters   = wordsOf("per_page page_size limit max_results first count top size")
)

// usualSizes are the page sizes that servers choose when they are given none.
var usualSizes = []int64{10, 20, 25, 30, 50, 100}

// NextPage returns the arguments with which the same tool gives the records after these, or nil.
func (l List) NextPage(schema, arguments json.RawMessage) json.RawMessage {
	if l.Single {
		return nil
	}
	p := pager{List: l, said: l.around.paging(0), given: membersOf(arguments)}
	if string(p.said.get(moreKeys...)) == "false" || string(p.said.get(lastKeys...)) == "true" {
		return nil
	}
	p.tool = toolschema.Load(schema, 0).Root
	for _, name := range p.tool.Names() {
		p.parameters = append(p.parameters, newMember(name, loose.Quote(name)))
	}
	for _, way := range []func() members{p.byLink, p.byCursor, p.byLastRecord, p.byNumber} {
		if changes := way(); changes != nil {
			return p.with(changes)
		}
	}
	return nil
}

func (m member) isAboutPages() bool {
	has := func(keys words) bool { return keys.has(m.name) }
	if slices.ContainsFunc([]words{pagesKeys, pageParameters, offsetParameters, sizeParameters}, has) {
		return !loose.IsObject(m.value) && !writtenDate().MatchString(loose.String(m.value))
	}
	return slices.ContainsFunc([]words{pagingHolders, cursorKeys, nextLinkKeys, moreKeys, lastKeys}, has) ||
		m.last() == "token" || m.last() == "cursor"
}

// paging returns the members, and those of the objects among them that are about pages.
func (all members) paging(depth int) members {
	flat := slices.Clone(all)
	for _, m := range all {
		if pagingHolders.has(m.name) && depth < loose.SearchDepth {
			flat = append(flat, membersOf(m.value).paging(depth+1)...)
		}
	}
	return slices.DeleteFunc(flat, func(m member) bool { return loose.IsObject(m.value) || loose.IsList(m.value) })
}

type pager struct {
	List
	said       members // By the answer.
	given      members // The call's arguments.
	tool       *toolschema.Field
	parameters members // Each holds its own name.
}

// set returns the change that gives a value to the first of the named parameters that takes it, or nil.
func (p *pager) set(names words, value string) members {
	_, notNumber := strconv.ParseUint(value, 10, 63)
	for _, name := range names {
		key := p.parameters.text(name)
		if key == "" || value == "" {
			continue
		}
		switch field := p.tool.Property(key); {
		case notNumber == nil && (field.Takes("integer") || field.Takes("number")) && json.Valid([]byte(value)):
			return members{newMember(key, json.RawMessage(value))}
		case field.TakesText() && !strings.HasPrefix(field.Keyword("format").String(), "date"):
			return members{newMember(key, loose.Quote(value))}
		}
	}
	return nil
}

// byLink takes the paging parameters from the address of the next page. The address itself is never opened.
func (p *pager) byLink() (changes members) {
	for _, m := range p.said {
		address, err := url.Parse(loose.String(m.value))
		if !nextLinkKeys.has(m.name) || err != nil {
			continue
		}
		for key, values := range address.Query() {
			name := newMember(key, nil).name
			if slices.Concat(cursorParameters, pageParameters, offsetParameters).has(name) {
				changes = append(changes, p.set(words{name}, values[0])...)
			}
		}
	}
	return changes
}

func (p *pager) byCursor() members {
	for _, name := range cursorKeys {
		cursor := loose.String(p.said.get(name))
		isEcho := slices.ContainsFunc(p.given, func(m member) bool { return loose.String(m.value) == cursor })
		if cursor != "" && !isEcho && !isAddress(cursor) {
			return p.set(slices.Concat(words{name}, cursorParameters), cursor)
		}
	}
	return nil
}

// byLastRecord goes on from the last record's own cursor, or from its id.
func (p *pager) byLastRecord() members {
	if len(p.Records) == 0 {
		return nil
	}
	last := open(p.Records[len(p.Records)-1].Raw)
	if cursor := last.text("cursor"); cursor != "" || string(p.said.get(moreKeys...)) != "true" {
		return p.set(cursorParameters, cursor)
	}
	return p.set(words{"starting_after", "after_id"}, last.text(ownIDs...))
}

// byNumber counts on in pages or in records.
func (p *pager) byNumber() members {
	count := int64(len(p.Records))
	if count == 0 {
		return nil
	}
	size, sized := p.number(sizeParameters)
	offset, _ := p.number(offsetParameters)
	page, paged := p.number(pageParameters)
	first := p.firstPage()
	if !paged {
		page = first
	}
	if !sized && slices.Contains(usualSizes, count) {
		size = count
	}
	follows := count == size
	if total, known := loose.Integer(p.said.get(totalKeys...)); known && total != count {
		follows = offset+max(page-first, 0)*cmp.Or(size, count)+count < total
	} else if pages, known := loose.Integer(p.said.get(pagesKeys...)); known {
		follows = page-first+1 < pages
	} else if total == count && page == first && offset == 0 {
		follows = false
	}
	_, hasNext := loose.Integer(p.said.get("next_page", "next_offset"))
	if !follows && !hasNext && string(p.said.get(moreKeys...)) != "true" {
		return nil
	}
	if changes := p.count(pageParameters, page+1); changes != nil {
		return changes
	}
	return p.count(offsetParameters, offset+count)
}

// firstPage returns the number that the tool's pages start at.
func (p *pager) firstPage() int64 {
	about := p.tool.Property(p.parameters.text(pageParameters...)).Keyword("description").String()
	if nearest.WordsOf(about).Has("0 based", "zero based", "0 indexed", "zero indexed", "at 0", "from 0", "default 0") {
		return 0
	}
	return 1
}

// count is set for a parameter that takes a number. One that takes only text is a cursor, or a date.
func (p *pager) count(names words, value int64) members {
	if changes := p.set(names, strconv.FormatInt(value, 10)); changes != nil && isNumber(changes[0].value) {
		return changes
	}
	return nil
}

// number returns a parameter's value: as the call gave it, as the answer repeats it, or by default.
func (p *pager) number(names words) (int64, bool) {
	repeated := slices.DeleteFunc(slices.Clone(names), words{"count", "size"}.has) // These say how many came.
	value := cmp.Or(p.given.text(names...), p.said.text(repeated...))
	if key := p.parameters.text(names...); value == "" && key != "" {
		if preset := p.tool.Property(key).Keyword("default"); preset != nil {
			value = loose.Text(preset.Encode())
		}
	}
	return loose.Integer(loose.Quote(value))
}

// with returns the arguments after some changes, or nil if these change nothing.
func (p *pager) with(changes members) json.RawMessage {
	next := slices.Clone(p.given)
	for _, change := range changes {
		if i := slices.IndexFunc(next, func(m member) bool { return m.key == change.key }); i >= 0 {
			next[i] = change
		} else {
			next = append(next, change)
		}
	}
	if string(next.encode()) == string(p.given.encode()) {
		return nil
	}
	return next.encode()
}
