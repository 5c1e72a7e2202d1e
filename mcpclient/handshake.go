package mcpclient

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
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

// legacyVersions are those that a server may answer `initialize` with.
var legacyVersions = []string{legacyVersion, "2025-06-18", "2025-03-26", "2024-11-05"}

// MCP's own JSON-RPC error codes.
const (
	codeHeaderMismatch         = -32020
	codeUnsupportedVersion     = -32022
	CodeURLElicitationRequired = -32042
)

// handshake is what one `initialize` or `server/discover` agreed on. It lasts until the server forgets it.
type handshake struct {
	serverInfo
	id      string // The server's session id, if it gave one.
	opened  time.Time
	self    *clientInfo
	ctx     context.Context // Ends when it is dropped.
	cancel  context.CancelFunc
	lastID  atomic.Int64
	cookies cookies

	unconfirmed atomic.Bool // It came from the database, and the server has yet to list anything in it.

	// Guarded by session.storing.
	stored   []byte // Nil unless it is in the database.
	storedAt time.Time

	mu       sync.Mutex
	listener *listener
	noStream bool // The server has no stream to listen on.
}

func (s *session) newHandshake() *handshake {
	options := s.pool.options
	h := &handshake{opened: time.Now(), self: &clientInfo{Name: options.Config().Name, Version: options.Version}}
	h.ctx, h.cancel = context.WithCancel(s.ctx)
	return h
}

// serverInfo is the result of `initialize` or of `server/discover`.
type serverInfo struct {
	Version      string   `json:"protocolVersion"`
	Supported    []string `json:"supportedVersions"`
	Instructions string   `json:"instructions"`
	Capabilities struct {
		Tools     *capability `json:"tools"`
		Resources *capability `json:"resources"`
		Prompts   *capability `json:"prompts"`
	} `json:"capabilities"`
}

type capability struct {
	ListChanged bool `json:"listChanged"`
}

func (c *capability) announcesChanges() bool { return c != nil && c.ListChanged }

// params are the parameters of every request that we send.
type params struct {
	Meta *meta `json:"_meta,omitempty"`

	Version      string          `json:"protocolVersion,omitempty"`
	Capabilities json.RawMessage `json:"capabilities,omitempty"`
	Client       *clientInfo     `json:"clientInfo,omitempty"`

	Cursor        *string        `json:"cursor,omitempty"`
	Notifications *subscriptions `json:"notifications,omitempty"`

	Name           string            `json:"name,omitempty"`
	URI            string            `json:"uri,omitempty"`
	Arguments      json.RawMessage   `json:"arguments,omitempty"`
	InputResponses map[string]Answer `json:"inputResponses,omitempty"`
	RequestState   *string           `json:"requestState,omitempty"`
}

type clientInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type subscriptions struct {
	ToolsListChanged     bool `json:"toolsListChanged,omitempty"`
	PromptsListChanged   bool `json:"promptsListChanged,omitempty"`
	ResourcesListChanged bool `json:"resourcesListChanged,omitempty"`
}

type meta struct {
	ProgressToken string          `json:"progressToken,omitempty"`
	Version       string          `json:"io.modelcontextprotocol/protocolVersion,omitempty"`
	Capabilities  json.RawMessage `json:"io.modelcontextprotocol/clientCapabilities,omitempty"`
	Client        *clientInfo     `json:"io.modelcontextprotocol/clientInfo,omitempty"`
}

func (h *handshake) stateless() bool { return h.Version >= statelessVersion }

func (h *handshake) nextID() jsonrpc.ID {
	id, _ := jsonrpc.MakeID(float64(h.lastID.Add(1))) // A number is always an id.
	return id
}

// withMeta adds the _meta that the handshake's protocol version wants.
func (h *handshake) withMeta(p params, progressToken string) params {
	switch {
	case h.stateless():
		p.Meta = &meta{progressToken, h.Version, json.RawMessage(ourCapabilities), h.self}
	case progressToken != "":
		p.Meta = &meta{ProgressToken: progressToken}
	}
	return p
}
