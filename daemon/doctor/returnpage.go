package doctor

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"valet/conversation/phrase"
	"valet/oauthflow"
)

// returnPage arrives as a browser would, and expects the static page with the query intact.
func (in Installation) returnPage(ctx context.Context) []Check {
	const query = "state=doctor"
	page := in.Config.ReturnPage
	if page == "" {
		return nil
	}
	client := *in.HTTP(page)
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		const mostRedirects = 3
		if !oauthflow.SamePage(next.URL.String(), page) || next.URL.RawQuery != query || len(via) > mostRedirects {
			return fmt.Errorf("%s redirects there, which spoils a sign-in response", page)
		}
		return nil
	}
	status, body, err := get(ctx, &client, page+"?"+query)
	if err == nil && !bytes.Contains(body, []byte(phrase.PageCopyResponse.String())) {
		err = fmt.Errorf("%s answers HTTP %d, and not with the return page", page, status)
	}
	advice := "Host the file that `bot return-page` prints. return_page must be where a browser ends up."
	return []Check{outcome("return_page", page+" has the copy button", err, advice)}
}
