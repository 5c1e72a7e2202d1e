package action

import "valet/mcpclient"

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
