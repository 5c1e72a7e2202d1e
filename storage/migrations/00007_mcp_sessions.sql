-- A configured MCP server at one address.
CREATE TABLE mcp_endpoints (
    id           TEXT PRIMARY KEY,  -- A keyed hash of its name, URL and headers.
    legacy_until BIGINT             -- Until then, sessions open with "initialize" and ask nothing first.
);

CREATE TABLE mcp_sessions (
    id            TEXT PRIMARY KEY,  -- Made of the next three.
    user_id       BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    connection_id TEXT REFERENCES connections ON DELETE CASCADE,  -- NULL at a server with no sign-in.
    endpoint_id   TEXT NOT NULL REFERENCES mcp_endpoints ON DELETE CASCADE,
    expires_at    BIGINT,
    sealed        {bytes} NOT NULL
);
CREATE INDEX mcp_sessions_user ON mcp_sessions (user_id);
CREATE INDEX mcp_sessions_connection ON mcp_sessions (connection_id);
CREATE INDEX mcp_sessions_expiry ON mcp_sessions (expires_at) WHERE expires_at IS NOT NULL;
