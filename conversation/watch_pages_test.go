package conversation

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"valet/conversation/turn"
	"valet/demo"
)

// pagedBoard lists its cards two to a page, by a cursor.
type pagedBoard struct {
	*board
	all         atomic.Pointer[[]string]
	refuseLater atomic.Bool
	later       atomic.Pointer[demo.Result] // In place of every page but the first.
}

func newPagedBoard(t *testing.T, settings string) *pagedBoard {
	b := &pagedBoard{board: newBoard(t, settings)}
	const schema = `{"type":"object","properties":{"cursor":{"type":"string"}}}`
	b.ray.SetTool(demo.Tool{Name: "list_cards", Schema: schema, ReadOnly: true, Run: b.page})
	return b
}

func (b *pagedBoard) page(call *demo.Call) (demo.Result, error) {
	b.calls.Add(1)
	var arguments struct{ Cursor string }
	_ = json.Unmarshal(call.Arguments, &arguments)
	all, from := *b.all.Load(), 0
	if _, _ = fmt.Sscanf(arguments.Cursor, "at%d", &from); from > 0 && b.refuseLater.Load() {
		return demo.Failure("No such page."), nil
	} else if later := b.later.Load(); from > 0 && later != nil {
		return *later, nil
	}
	page, records := map[string]any{}, []map[string]string{}
	for _, title := range all[from:min(from+2, len(all))] {
		records = append(records, map[string]string{"id": "id-" + title, "title": title})
	}
	if page["cards"] = records; from+2 < len(all) {
		page["next_cursor"] = fmt.Sprint("at", from+2)
	}
	return demo.Structured(page), nil
}

func (b *pagedBoard) with(script string, titles ...string) string {
	b.all.Store(&titles)
	return b.after(nil, script)
}

func TestAWatchFollowsTheServersPages(t *testing.T) {
	b := newPagedBoard(t, "")
	b.expect(b.with("alice> /watch /call list_cards", "Poster", "Banner", "Flyer"), "3 records", "-more pages")
	b.expect(b.with(nextLook, "Banner", "Flyer"))
	b.expect(b.with(nextLook, "Poster", "Banner", "Flyer", "Mug", "Cap"), "2 new", "Mug", "Cap", "-Flyer")

	b.refuseLater.Store(true)
	b.expect(b.with(nextLook, "Pin", "Poster", "Banner", "Bag"), "1 new", "Pin")
	b.expect(b.with("alice> /watch hourly /call list_cards", "Pin", "Poster", "Bag"), "only the first 2 records")
	b.refuseLater.Store(false)
	b.expect(b.with(nextLook, "Pin", "Poster", "Banner", "Bag"), "1 new", "Bag")
	b.expect(b.with("! stay 1h", "Pin", "Poster", "Banner", "Bag"))
}

func TestAWatchSaysOnceThatItsListIsCut(t *testing.T) {
	b := newPagedBoard(t, "")
	var many []string
	for i := range 30 {
		many = append(many, fmt.Sprint("Card", i))
	}
	b.expect(b.with("alice> /watch /call list_cards", many[:20]...), "20 records", "-more pages")
	b.expect(b.with(nextLook, many...), "👀", "only the first 20 records")
	b.calls.Store(0)
	b.expect(b.with(nextLook, many...))
	if b.calls.Load() != 10 {
		t.Errorf("a look read %d pages", b.calls.Load())
	}
	// What moves up from behind the cut is not new.
	b.expect(b.with(nextLook, slices.Concat([]string{"Mug"}, many[3:])...), "1 new", "Mug", "-Card", "-more pages")
}

func TestAWatchFollowsThePagesOfWhatTheModelRead(t *testing.T) {
	b := newPagedBoard(t, "model: {base_url: $MODEL, name: scripted}\n")
	const answer = "! model calls list_cards {}\n! model says Noted.\n"
	b.expect(b.with(answer+"alice> /watch my cards", "Poster", "Banner", "Flyer"), "Watching")
	b.expect(b.with(nextLook, "Flyer", "Poster", "Banner"))
	b.expect(b.with(answer+nextLook, "Poster", "Banner", "Flyer", "Mug"), "Noted.")
	requests := b.model.Requests()
	news, _, _ := strings.Cut(requests[len(requests)-1].Last().Text(), "unchanged")
	b.expect(news, "Mug", "-Flyer")
}

// documents gives each card as a block of its own, as Python servers give a list. One card is then a lone record.
func documents(titles ...string) demo.Result {
	blocks := []map[string]string{}
	for _, title := range titles {
		blocks = append(blocks, map[string]string{"type": "text", "text": fmt.Sprintf(`{"id":"id-%s","title":%[1]q}`, title)})
	}
	return turn.Encode(map[string]any{"content": blocks})
}

func TestAWatchTakesALoneRecordForAShortPage(t *testing.T) {
	b := newPagedBoard(t, "")
	const schema = `{"type":"object","properties":{"offset":{"type":"integer"},"limit":{"type":"integer"}}}`
	b.ray.SetTool(demo.Tool{Name: "list_cards", Schema: schema, ReadOnly: true, Run: func(call *demo.Call) (demo.Result, error) {
		var at struct{ Offset, Limit int }
		all, err := *b.all.Load(), json.Unmarshal(call.Arguments, &at)
		return documents(all[min(at.Offset, len(all)):min(at.Offset+at.Limit, len(all))]...), err
	}})
	b.expect(b.with("! restart\nalice> /watch /call list_cards limit=2", "Poster"), "Watching")
	b.expect(b.with(nextLook, "Poster", "Banner"), "1 new", "Banner", "-Poster")
	b.expect(b.with(nextLook, "Poster", "Banner", "Flyer"), "1 new", "Flyer")
	b.expect(b.with(nextLook, "Banner"))
	b.expect(b.with(nextLook))
	b.expect(b.with(nextLook, "Mug"), "1 new", "Mug")
}

func TestACutListHidesNoNewsOfAnotherFromTheSameTool(t *testing.T) {
	b := newPagedBoard(t, "model: {base_url: $MODEL, name: scripted}\n")
	const schema = `{"type":"object","properties":{"cursor":{"type":"string"},"mine":{"type":"boolean"}}}`
	b.ray.SetTool(demo.Tool{Name: "list_cards", Schema: schema, ReadOnly: true, Run: func(call *demo.Call) (demo.Result, error) {
		if strings.Contains(string(call.Arguments), "mine") {
			return *b.answer.Load(), nil
		}
		return b.page(call)
	}})
	var many []string
	for i := range 30 {
		many = append(many, fmt.Sprint("Card", i))
	}
	b.all.Store(&many)
	const answer = "! model calls list_cards {} & list_cards {\"mine\":true}\n! model says Noted.\n"
	b.expect(b.after(cards("a Poster"), "! restart\n"+answer+"alice> /watch the cards, and mine"), "only the first 20")
	b.expect(b.after(cards("a Poster"), nextLook))
	b.expect(b.after(cards("a Poster", "b Mug"), answer+nextLook), "Noted.", "-only the first")
}

func TestAWatchSaysOnceThatALaterPageStaysRefused(t *testing.T) {
	b := newPagedBoard(t, "")
	b.expect(b.with("alice> /watch /call list_cards", "Poster", "Banner"), "2 records")
	b.refuseLater.Store(true)
	for range 3 {
		b.expect(b.with(nextLook, "Poster", "Banner", "Flyer"))
	}
	b.expect(b.with(nextLook, "Poster", "Banner", "Flyer"), "👀", "only the first 2 records")
	b.expect(b.with(nextLook, "Poster", "Banner", "Flyer"))
	b.refuseLater.Store(false)
	b.expect(b.with(nextLook, "Poster", "Banner", "Flyer"), "1 new", "Flyer")

	b.expect(b.with("alice> /watch remove all\nalice> /watch every 2 hours /call list_cards", "Poster"), "Watching")
	b.refuseLater.Store(true)
	b.expect(b.with("! stay 2h", "Poster", "Banner", "Flyer"), "1 new", "only the first 2 records")
}

func TestALaterPageThatOnlyTellsOfTroubleDoesNotEndTheList(t *testing.T) {
	for name, c := range map[string]struct {
		page  demo.Result
		isEnd bool
	}{
		"a sentence":    {page: demo.Text("Rate limit exceeded. Try again in a minute.")},
		"JSON":          {page: demo.Structured(map[string]string{"error": "rate limited"})},
		"JSON as text":  {page: demo.Text(`{"ok":false}`)},
		"none in words": {demo.Text("No more cards."), true},
		"none in JSON":  {demo.Structured(map[string]any{"cards": []string{}}), true},
	} {
		t.Run(name, func(t *testing.T) {
			b := newPagedBoard(t, "")
			b.later.Store(&c.page)
			first := b.with("alice> /watch /call list_cards", "Poster", "Banner", "Flyer")
			if c.isEnd {
				b.expect(first, "2 records", "-only the first")
				return
			}
			b.expect(first, "only the first 2 records")
			b.later.Store(nil)
			b.expect(b.with(nextLook, "Poster", "Banner", "Flyer"))
		})
	}
}
