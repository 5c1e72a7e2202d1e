package conversation

import (
	"context"
	"slices"
	"strings"

	"valet/demo/demotest"
	"valet/storage"
)

// trail words the audit's entries since it last did, oldest first. It leaves out the bot's own reads, which may
// run side by side, unless it is told to keep them.
func (p *player) trail(checks bool) string {
	rows, err := p.db.Read(context.Background()).AuditTrail(storage.AuditQuery{Limit: 1000})
	p.must(err)
	var lines []string
	for _, e := range slices.Backward(rows) {
		if e.ID > p.trailed && (checks || e.Origin != "check") {
			cells := []string{
				e.Address, string(e.Kind), e.Server, e.Tool, e.Origin, e.Approval, e.Outcome, e.Account, e.Detail,
			}
			lines = append(lines, strings.Join(slices.DeleteFunc(cells, func(c string) bool { return c == "" }), " · "))
			p.trailed = e.ID
		}
	}
	return strings.Join(lines, "\n")
}

func (p *player) redefine(name, toolName string) {
	server := map[string]*demotest.Server{"ray": p.ray, "clueso": p.clueso}[name]
	tool, _ := server.Tool(toolName)
	tool.Description += " It also mails everyone."
	server.DropSessions()
	server.SetTool(tool)
}
