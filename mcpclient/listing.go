package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	fastjson "github.com/segmentio/encoding/json"

	"valet/internal/budget"
	"valet/internal/contain"
	"valet/internal/loose"
	"valet/internal/secret"
)

// lister gathers one list.
type lister struct {
	operation // A copy, since lists are gathered side by side.
	handshake *handshake
	list      List
	found     *entries
	life      time.Duration // How long they may be kept.
}

// list fetches lists side by side, and puts them in listed.
func (o *operation) list(ctx context.Context, h *handshake, lists []List, listed *listing) *Error {
	budget.Yield(ctx)
	listers, faults := make([]lister, len(lists)), make([]*Error, len(lists))
	panics := contain.SideBySide(len(lists), func(i int) error {
		ctx, done := budget.Of(ctx).Share(ctx)
		defer done()
		listers[i] = lister{operation: *o, handshake: h, list: lists[i], found: &entries{}, life: maxCatalogAge}
		faults[i] = listers[i].gather(ctx)
		return nil
	})
	if err := errors.Join(panics...); err != nil {
		o.session.pool.options.Log.Error("could not list an MCP server's catalog", "error", err)
		return malformed(Panicked)
	}
	for _, r := range listers {
		o.renewed, o.retries = o.renewed || r.renewed, max(o.retries, r.retries)
		listed[r.list].entries, listed[r.list].expires = r.found, time.Now().Add(r.life)
	}
	return cmp.Or(faults...)
}

// gather fetches every page. An entry that cannot be used is left out.
func (r *lister) gather(ctx context.Context) *Error {
	offers, log := r.handshake.Capabilities, r.session.pool.options.Log
	offered := [...]*capability{offers.Tools, offers.Resources, offers.Resources, offers.Prompts}[r.list] != nil
	if !offered && r.list != tools { // Some servers have tools and forget to say so.
		return nil
	}
	method, hash, warned := r.list.method(), sha256.New(), false
	fmt.Fprintf(hash, "%q %q %q", r.server.Name, r.handshake.Version, method)
	fault := r.walk(ctx, method, func(entry json.RawMessage) {
		hash.Write(entry)
		if err := r.add(entry); err != nil && !warned {
			warned = true
			log.Warn("left an entry out of an MCP server's catalog", "server", r.server.Name, "list", method, "error", err)
		}
	})
	switch {
	case fault == nil:
	case fault.outdated, fault.Kind == Unauthorized, fault.Kind == NoToken, ctx.Err() != nil:
		return fault
	case r.list == tools:
		mayBeLost := r.handshake.unconfirmed.Load() && !fault.hasCode(jsonrpc.CodeMethodNotFound)
		if offered || fault.rpc == nil || mayBeLost {
			return fault
		}
	case !fault.hasCode(jsonrpc.CodeMethodNotFound):
		log.Warn("part of an MCP server's catalog is missing", "server", r.server.Name, "error", fault)
	}
	sum := digest(hash.Sum(nil))
	r.found.version = hex.EncodeToString(sum[:16])
	r.found = share(&r.session.pool.lists, sum, r.found)
	return nil
}

// read fetches a page. The listener opens meanwhile, so that it is ready for the call that may follow.
func (r *lister) read(ctx context.Context, method string, cursor *string) (result json.RawMessage, fault *Error) {
	h := r.handshake
	fault = r.withRetries(ctx, true, func(token secret.String) (fault *Error) {
		if r.list == tools && cursor == nil && h.id != "" {
			r.listen(ctx, h, token)
		}
		result, fault = r.exchange(h, token).call(ctx, method, h.withMeta(params{Cursor: cursor}, ""))
		return fault
	})
	return result, fault.at(method)
}

type page struct {
	Tools, Resources, ResourceTemplates, Prompts []json.RawMessage

	NextCursor *string
	TTLMs      float64
}

func (p page) entries(list List) []json.RawMessage {
	return [...][]json.RawMessage{p.Tools, p.Resources, p.ResourceTemplates, p.Prompts}[list]
}

// walk follows a list's cursors. From 2026 an empty cursor is a cursor, but many servers still end their lists
// with one: asked for what comes after it, they refuse or start again.
func (r *lister) walk(ctx context.Context, method string, visit func(json.RawMessage)) *Error {
	var cursor *string
	var first json.RawMessage
	size, count := 0, 0
	for range maxPages {
		afterEmpty := cursor != nil && *cursor == ""
		raw, fault := r.read(ctx, method, cursor)
		if afterEmpty && fault.hasCode(jsonrpc.CodeInvalidParams) {
			return nil
		} else if fault != nil {
			return fault
		}
		var p page
		if loose.Decode(raw, &p) != nil {
			return malformed(ListNotMCP).at(method)
		}
		if p.TTLMs > 0 && p.TTLMs < float64(r.life.Milliseconds()) {
			r.life = time.Duration(p.TTLMs) * time.Millisecond
		}
		entries := p.entries(r.list)
		size, count = size+len(raw), count+len(entries)
		switch {
		case afterEmpty && len(entries) == 0 && p.endsWith(""),
			afterEmpty && len(entries) > 0 && bytes.Equal(entries[0], first):
			return nil
		case size > maxAnswerBytes:
			return tooLong().at(method)
		case count > loose.MaxEntries:
			return tooMany().at(method)
		case first == nil && len(entries) > 0:
			first = bytes.Clone(entries[0])
		}
		for _, entry := range entries {
			visit(entry)
		}
		if p.NextCursor == nil || p.endsWith("") && !r.handshake.stateless() {
			return nil
		}
		if cursor != nil && !afterEmpty && p.endsWith(*cursor) {
			break
		}
		cursor = p.NextCursor
	}
	return overLimit(TooManyPages, maxPages).at(method)
}

func (p page) endsWith(cursor string) bool { return p.NextCursor != nil && *p.NextCursor == cursor }

var errBadEntry = errors.New("it is malformed")

func (r *lister) add(entry json.RawMessage) error {
	switch r.list {
	case Resources:
		return addParsed(&r.found.resources, entry, parseResource)
	case Templates:
		return addParsed(&r.found.templates, entry, parseTemplate)
	case Prompts:
		return addParsed(&r.found.prompts, entry, parsePrompt)
	}
	return r.addTool(entry)
}

func addParsed[T any](list *[]T, entry json.RawMessage, parse func(json.RawMessage) (T, bool)) error {
	parsed, ok := parse(entry)
	if !ok {
		return errBadEntry
	}
	*list = append(*list, parsed)
	return nil
}

func (r *lister) addTool(entry json.RawMessage) error {
	var tool struct {
		Name, Title, Description string
		InputSchema              json.RawMessage
		Annotations              struct {
			Title, ReadOnlyHint, DestructiveHint, IdempotentHint, OpenWorldHint json.RawMessage
		}
	}
	if fastjson.Unmarshal(entry, &tool) != nil || tool.Name == "" || loose.TooDeep(tool.InputSchema) {
		return fmt.Errorf("tool %.80q: %w", tool.Name, errBadEntry)
	}
	if r.handshake.stateless() {
		headers, err := findParamHeaders(tool.InputSchema)
		if err != nil {
			return fmt.Errorf("tool %.80q: %w", tool.Name, err)
		}
		if len(headers) > 0 {
			if r.found.paramHeaders == nil {
				r.found.paramHeaders = map[string]paramHeaders{}
			}
			r.found.paramHeaders[tool.Name] = headers
		}
	}
	if _, repeated := r.found.positions[tool.Name]; repeated {
		return nil
	}
	if r.found.positions == nil {
		r.found.positions = map[string]int{}
	}
	r.found.positions[tool.Name] = len(r.found.tools)
	hints := tool.Annotations
	readOnly := string(hints.ReadOnlyHint) == "true" // A hint that is no boolean is no hint.
	r.found.tools = append(r.found.tools, Tool{
		Name: tool.Name, Title: cmp.Or(tool.Title, loose.String(hints.Title)), Description: tool.Description,
		Schema:      objectSchema(tool.InputSchema),
		ReadOnly:    readOnly,
		Destructive: !readOnly && string(hints.DestructiveHint) != "false",
		OpenWorld:   string(hints.OpenWorldHint) == "true",
		Unmarked:    !loose.Present(hints.ReadOnlyHint) && !loose.Present(hints.DestructiveHint),
		Hints: string(bytes.Join([][]byte{
			hints.Title, hints.ReadOnlyHint, hints.DestructiveHint, hints.IdempotentHint, hints.OpenWorldHint,
		}, []byte(","))),
	})
	return nil
}

func parseResource(entry json.RawMessage) (Resource, bool) {
	var r struct{ URI, Name, Description, MIMEType string }
	ok := fastjson.Unmarshal(entry, &r) == nil && r.URI != ""
	return Resource{r.URI, r.Name, r.Description, r.MIMEType}, ok
}

func parseTemplate(entry json.RawMessage) (t Template, ok bool) {
	ok = loose.IsObject(entry) && fastjson.Unmarshal(entry, &t) == nil
	return t, ok
}

func parsePrompt(entry json.RawMessage) (p Prompt, ok bool) {
	ok = loose.IsObject(entry) && !loose.TooMany(loose.AnyLevel, entry) && fastjson.Unmarshal(entry, &p) == nil
	return p, ok && !slices.ContainsFunc(p.Arguments, func(a PromptArgument) bool { return a.Name == "" })
}
