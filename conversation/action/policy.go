package action

import (
	"context"
	"fmt"

	"valet/internal/config"
	"valet/mcpclient"
)

// policy is which of a server's tools one person is offered, and which of them count as reads.
type policy struct{ config.Tools }

// apply returns a tool as the policy marks it, and whether it is offered.
func (p policy) apply(tool mcpclient.Tool) (mcpclient.Tool, bool) {
	if p.ReadOnly.Matches(tool.Name) {
		tool.ReadOnly, tool.Destructive = true, false
	}
	return tool, p.Offers(tool.Name)
}

// Catalog returns what this user is offered. The caller must not change it.
func (c *Connection) Catalog(ctx context.Context) (*mcpclient.Catalog, error) {
	listed, err := c.Listed(ctx)
	if p := c.policy; err != nil || len(p.Include)+len(p.Exclude)+len(p.ReadOnly) == 0 {
		return listed, err
	}
	tools := make([]mcpclient.Tool, 0, len(listed.Tools))
	for _, tool := range listed.Tools {
		if tool, offered := c.policy.apply(tool); offered {
			tools = append(tools, tool)
		}
	}
	return listed.WithTools(tools, fmt.Sprintf("%q", c.policy)), nil
}

// Listed returns what the server lists, before the policy.
func (c *Connection) Listed(ctx context.Context) (*mcpclient.Catalog, error) {
	catalog, err := c.client.Catalog(ctx)
	return catalog, c.fail(err)
}

// MayAlwaysAllow reports whether this user may stop being asked about a tool.
func (c *Connection) MayAlwaysAllow(tool mcpclient.Tool) bool {
	return !tool.Destructive && c.policy.AllowAlways.Matches(tool.Name)
}
