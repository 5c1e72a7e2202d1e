package action

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"valet/mcpclient"
)

// Errors of a request that is refused before it is sent.
var (
	ErrNoSuchTool  = errors.New("the server offers no such tool")
	ErrNotARead    = errors.New("the tool may change something, so it needs approval")
	ErrNotInRole   = errors.New("the user's role does not allow it")
	ErrToolChanged = errors.New("the tool is not as it was when it was allowed")
)

// offer returns a tool as the admin and the user mark it, and why this user is not offered it, if they are not.
func (c *Connection) offer(tool mcpclient.Tool) (mcpclient.Tool, error) {
	if c.Server.Tools.ReadOnly.Matches(tool.Name) {
		tool.ReadOnly, tool.Destructive, tool.Unmarked = true, false, false
	}
	switch {
	case !c.Server.Tools.Offers(tool.Name):
		return tool, ErrNoSuchTool
	case !c.rights.MayCall(tool.Name, tool.ReadOnly):
		return tool, ErrNotInRole
	case c.vouchedFor(tool): // Last, since a user's word widens no role.
		tool.ReadOnly, tool.Destructive = true, false
	}
	return tool, nil
}

// Catalog returns the tools that this user is offered, and any extra lists. The caller must not change it.
func (c *Connection) Catalog(ctx context.Context, extras ...mcpclient.List) (*mcpclient.Catalog, error) {
	listed, err := c.Listed(ctx, extras...)
	rules, role := c.Server.Tools, c.rights.Role()
	marks := len(rules.Include) + len(rules.Exclude) + len(rules.ReadOnly) + len(c.Vouched)
	if err != nil || marks == 0 && !c.rights.LimitsTools() {
		return listed, err
	}
	tools := make([]mcpclient.Tool, 0, len(listed.Tools))
	for _, tool := range listed.Tools {
		if tool, withheld := c.offer(tool); withheld == nil {
			tools = append(tools, tool)
		}
	}
	selector := fmt.Sprintf("%q %t %q %t %q", rules, rules.AllowAlways == nil, role.Tools, role.ReadOnly, c.Vouched)
	return listed.WithTools(tools, selector), nil
}

// Listed returns what the server lists, before the policy.
func (c *Connection) Listed(ctx context.Context, extras ...mcpclient.List) (*mcpclient.Catalog, error) {
	if c.client == nil || len(extras) > 0 && !c.rights.MayRead() {
		return nil, c.fail(ErrNotInRole)
	}
	catalog, err := c.client.Catalog(ctx, extras...)
	return catalog, c.fail(err)
}

// MayShow reports whether a tool's earlier result, or with "" a resource's, may still be shown. It makes no request.
func (c *Connection) MayShow(tool string) bool {
	if tool == "" {
		return c.rights.MayRead()
	}
	return c.Server.Tools.Offers(tool) && c.rights.MayCall(tool, true)
}

// MayAlwaysAllow reports whether this user may stop being asked about a tool.
func (c *Connection) MayAlwaysAllow(tool mcpclient.Tool) bool {
	return !tool.Destructive && !tool.Unmarked && c.Server.Tools.AllowAlways.Matches(tool.Name)
}

// Tool returns a tool of the live catalog.
func (c *Connection) Tool(ctx context.Context, name string) (mcpclient.Tool, error) {
	return inSession(ctx, c, nil, func(s session) (mcpclient.Tool, error) { return s.tool(name) })
}

// ToolFor is Tool for a call that is about to be made, which is audited if it gets no further.
func (c *Connection) ToolFor(ctx context.Context, origin Origin, name string) (mcpclient.Tool, error) {
	return inSession(ctx, c, requestFor(name, origin, ""), func(s session) (mcpclient.Tool, error) { return s.tool(name) })
}

func (s session) tool(name string) (tool mcpclient.Tool, err error) {
	tool, listed := s.mcp.Catalog.Tool(name)
	if !listed {
		err = ErrNoSuchTool
	} else if tool, err = s.offer(tool); err == nil {
		return tool, nil
	}
	return tool, fmt.Errorf("%s: %w", name, err)
}

// Definition identifies what a server says of a tool, whatever the order and spacing of its schema.
func Definition(tool mcpclient.Tool) string {
	var schema any
	_ = json.Unmarshal(tool.Schema, &schema) // The client lists no schema that is not JSON.
	encoded, _ := json.Marshal([]any{tool.Title, tool.Description, tool.Hints, schema})
	sum := sha256.Sum256(encoded)
	return base64.RawStdEncoding.EncodeToString(sum[:15])
}

// Vouched are the tools that a user has said only read, each with the Definition that it had then.
type Vouched map[string]string

// MayVouchFor reports whether a user's word can make a read of a tool: its server has not said what it does, and the
// admin has not limited standing yeses to other tools.
func (c *Connection) MayVouchFor(tool mcpclient.Tool) bool {
	allowed := c.Server.Tools.AllowAlways
	return tool.Unmarked && (allowed == nil || allowed.Matches(tool.Name))
}

func (c *Connection) vouchedFor(tool mcpclient.Tool) bool {
	definition, given := c.Vouched[tool.Name]
	return given && c.MayVouchFor(tool) && definition == Definition(tool)
}
