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
	"valet/internal/loose"
)

// lister gathers one listing.
type lister struct {
	*operation
	handshake *handshake
	tools     *toolList
	gaps      []string
	digests   []digest // Of the lists so far.
	life      time.Duration
}

// list fetches every page of all that the server offers, and says how long that may be kept.
func (o *operation) list(ctx context.Context, h *handshake) (*listing, time.Duration, *Error) {
	defer budget.Yield(ctx)
	r := &lister{operation: o, handshake: h, tools: &toolList{positions: map[string]int{}}, life: maxCatalogAge}
	offers, known := h.Capabilities, &o.session.pool.lists

	// Some servers have tools and forget to say so.
	toolsSum, fault := r.pages(ctx, "tools/list", r.addTool)
	if fault != nil && (offers.Tools != nil || fault.rpc == nil || fault.outdated) {
		return nil, 0, fault
	}
	listed := &listing{tools: share(known, toolsSum, r.tools)}

	listed.resources, fault = listExtra(ctx, r, offers.Resources, "resources/list", parseResource)
	if fault == nil {
		listed.templates, fault = listExtra(ctx, r, offers.Resources, "resources/templates/list", parseTemplate)
	}
	if fault == nil {
		listed.prompts, fault = listExtra(ctx, r, offers.Prompts, "prompts/list", parsePrompt)
	}
	if fault != nil {
		return nil, 0, fault
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%x %q %q", r.digests, h.Instructions, r.gaps))
	listed.catalog = Catalog{
		Instructions: h.Instructions, Tools: listed.tools.all, positions: listed.tools.positions, Gaps: r.gaps,
		Resources: *listed.resources, Templates: *listed.templates, Prompts: *listed.prompts,
		Version: hex.EncodeToString(sum[:16]), ToolsVersion: hex.EncodeToString(toolsSum[:16]),
	}
	return share(known, sum, listed), r.life, nil
}

// listExtra fetches a list that the tools can do without.
func listExtra[T any](
	ctx context.Context, r *lister, offered *capability, method string, parse func(json.RawMessage) (T, bool),
) (*[]T, *Error) {
	var list []T
	if offered == nil {
		return &list, nil
	}
	sum, fault := r.pages(ctx, method, func(raw json.RawMessage) error {
		entry, ok := parse(raw)
		if !ok {
			return errBadEntry
		}
		list = append(list, entry)
		return nil
	})
	switch {
	case fault == nil, fault.hasCode(jsonrpc.CodeMethodNotFound):
	case fault.outdated, fault.Kind == Unauthorized, fault.Kind == NoToken, ctx.Err() != nil:
		return nil, fault
	default:
		r.gaps = append(r.gaps, method)
		r.session.pool.options.Log.Warn("part of an MCP server's catalog is missing",
			"server", r.server.Name, "error", fault)
	}
	return share(&r.session.pool.lists, sum, &list), nil
}

// pages passes each entry of a list to add, and returns their digest. One that add rejects is left out.
func (r *lister) pages(ctx context.Context, method string, add func(json.RawMessage) error) (digest, *Error) {
	hash, warned := sha256.New(), false
	fmt.Fprintf(hash, "%q %q %q", r.server.Name, r.handshake.Version, method)
	fault := r.walk(ctx, method, func(entry json.RawMessage) {
		hash.Write(entry)
		if err := add(entry); err != nil && !warned {
			warned = true
			r.session.pool.options.Log.Warn("left an entry out of an MCP server's catalog",
				"server", r.server.Name, "list", method, "error", err)
		}
	})
	sum := digest(hash.Sum(nil))
	r.digests = append(r.digests, sum)
	return sum, fault
}

type page struct {
	Tools, Resources, ResourceTemplates, Prompts []json.RawMessage

	NextCursor *string
	TTLMs      float64
}

func (p page) entries(method string) []json.RawMessage {
	return map[string][]json.RawMessage{
		"tools/list": p.Tools, "resources/list": p.Resources,
		"resources/templates/list": p.ResourceTemplates, "prompts/list": p.Prompts,
	}[method]
}

// walk follows a list's cursors. From 2026 an empty cursor is a cursor, but many servers still end their lists
// with one: asked for what comes after it, they refuse or start again.
func (r *lister) walk(ctx context.Context, method string, visit func(json.RawMessage)) *Error {
	var cursor *string
	var first json.RawMessage
	size, count := 0, 0
	for range maxPages {
		afterEmpty := cursor != nil && *cursor == ""
		raw, fault := r.read(ctx, r.handshake, method, params{Cursor: cursor})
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
		entries := p.entries(method)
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

func (r *lister) addTool(entry json.RawMessage) error {
	var tool struct {
		Name, Title, Description string
		InputSchema              json.RawMessage
		Annotations              struct{ Title, ReadOnlyHint, DestructiveHint, OpenWorldHint json.RawMessage }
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
			if r.tools.paramHeaders == nil {
				r.tools.paramHeaders = map[string]paramHeaders{}
			}
			r.tools.paramHeaders[tool.Name] = headers
		}
	}
	if _, repeated := r.tools.positions[tool.Name]; repeated {
		return nil
	}
	r.tools.positions[tool.Name] = len(r.tools.all)
	hints := tool.Annotations
	readOnly := string(hints.ReadOnlyHint) == "true" // A hint that is no boolean is no hint.
	r.tools.all = append(r.tools.all, Tool{
		Name: tool.Name, Title: cmp.Or(tool.Title, loose.String(hints.Title)), Description: tool.Description,
		Schema:      objectSchema(tool.InputSchema),
		ReadOnly:    readOnly,
		Destructive: !readOnly && string(hints.DestructiveHint) != "false",
		OpenWorld:   string(hints.OpenWorldHint) == "true",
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
