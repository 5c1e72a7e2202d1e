package mcpclient

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// From this version on there is no session: each request says who we are.
	statelessVersion = "2026-07-28"
	legacyVersion    = "2025-11-25"

	methodCallTool = "tools/call"
	methodElicit   = "elicitation/create"
	methodListen   = "subscriptions/listen"
	stepInitialize = "initialize"

	ourCapabilities = `{"elicitation":{"form":{},"url":{}}}`
)

// link is the outcome of one handshake.
type link struct {
	greeting
	id      string // The server's session id, if it gave one.
	self    *mcp.Implementation
	ctx     context.Context // Ends when the link is dropped.
	cancel  context.CancelFunc
	lastID  atomic.Int64
	cookies cookies

	mu       sync.Mutex
	listener *listener
	deaf     bool // The server has no stream to listen on.
}

// greeting is the result of `initialize` or of `server/discover`.
type greeting struct {
	Version      string   `json:"protocolVersion"`
	Supported    []string `json:"supportedVersions"`
	Instructions string   `json:"instructions"`
	Capabilities struct {
		Tools     *capability `json:"tools"`
		Resources *capability `json:"resources"`
		Prompts   *capability `json:"prompts"`
	} `json:"capabilities"`
}

// learn takes what it can from result. Only the version is essential, and the caller checks that.
func (g *greeting) learn(result json.RawMessage) { _ = json.Unmarshal(result, g) }

type capability struct {
	ListChanged bool `json:"listChanged"`
}

func (c *capability) announcesChanges() bool { return c != nil && c.ListChanged }

// params are the parameters of every request that we send.
type params struct {
	Meta *meta `json:"_meta,omitempty"`

	Version      string              `json:"protocolVersion,omitempty"`
	Capabilities json.RawMessage     `json:"capabilities,omitempty"`
	Client       *mcp.Implementation `json:"clientInfo,omitempty"`

	Cursor        *string                        `json:"cursor,omitempty"`
	Notifications *mcp.NotificationSubscriptions `json:"notifications,omitempty"`

	Name           string            `json:"name,omitempty"`
	URI            string            `json:"uri,omitempty"`
	Arguments      json.RawMessage   `json:"arguments,omitempty"`
	InputResponses map[string]Answer `json:"inputResponses,omitempty"`
	RequestState   *string           `json:"requestState,omitempty"`
}

type meta struct {
	ProgressToken string              `json:"progressToken,omitempty"`
	Version       string              `json:"io.modelcontextprotocol/protocolVersion,omitempty"`
	Capabilities  json.RawMessage     `json:"io.modelcontextprotocol/clientCapabilities,omitempty"`
	Client        *mcp.Implementation `json:"io.modelcontextprotocol/clientInfo,omitempty"`
}

func (l *link) stateless() bool { return l.Version >= statelessVersion }

func (l *link) nextID() jsonrpc.ID {
	id, _ := jsonrpc.MakeID(float64(l.lastID.Add(1))) // A number is always an id.
	return id
}

// stamp adds the _meta that the link's protocol version wants.
func (l *link) stamp(p params, progressToken string) params {
	switch {
	case l.stateless():
		p.Meta = &meta{progressToken, l.Version, json.RawMessage(ourCapabilities), l.self}
	case progressToken != "":
		p.Meta = &meta{ProgressToken: progressToken}
	}
	return p
}
