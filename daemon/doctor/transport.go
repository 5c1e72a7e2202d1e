package doctor

import (
	"context"
	"errors"
	"net/url"
	"path"

	"valet/internal/config"
	"valet/mcpclient"
)

const useStreamableHTTP = "Set url to the server's Streamable HTTP address, which often ends in /mcp instead of /sse."

// checkTransport amends a server's check if its address serves only the transport of 2024.
// Where that takes a token to find out, the address's usual name is worth a warning.
func (in Installation) checkTransport(ctx context.Context, server *config.Server, check *Check) {
	pool := mcpclient.NewPool(mcpclient.Options{Config: func() *config.Config { return in.Config }, HTTP: in.HTTP})
	defer pool.Close()
	failure, failed := errors.AsType[*mcpclient.Error](pool.Client(mcpclient.Owner{}, server, nil).Greet(ctx))
	address, err := url.Parse(server.URL)
	switch {
	case !failed:
	case failure.Kind == mcpclient.OldTransport:
		*check = Found(Problem, check.Name,
			"it serves only HTTP+SSE, the MCP transport of 2024, which is not supported", useStreamableHTTP)
	case failure.Status/100 == 4 && err == nil && path.Base(address.Path) == "sse":
		check.Advice = append(check.Advice,
			"Its address suggests HTTP+SSE, the MCP transport of 2024, which is not supported. "+useStreamableHTTP)
	}
}
