package control

import (
	"context"
	"errors"

	"valet/daemon/admin"
)

// ExportAudit passes each page of the audit trail to use, from the request's cursor to the oldest call.
// It holds one page at a time, and no transaction between them, so a slow reader costs a running bot nothing.
func (b Bot) ExportAudit(ctx context.Context, request admin.Request, use func([]admin.Call) error) (err error) {
	target, closer, err := b.reach(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closer.Close()) }()
	request.Limit = admin.MaxPage
	for ctx.Err() == nil {
		page, err := admin.GetAudit.Run(ctx, target, request)
		if err != nil {
			return err
		}
		if err := use(page.Calls); err != nil || page.Next == "" {
			return err
		}
		request.Cursor = page.Next
	}
	return context.Cause(ctx)
}
