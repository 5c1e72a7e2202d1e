-- The audit of writes outlasts its user, so it no longer refers to "users".
DROP INDEX audit_user;
ALTER TABLE audit RENAME TO audit_kept;
CREATE TABLE audit (
    id        {id},
    user_id   BIGINT NOT NULL,  -- In "users", in "former_users", or in both.
    called_at BIGINT NOT NULL,
    server    TEXT NOT NULL,
    tool      TEXT NOT NULL,
    origin    TEXT NOT NULL,
    approval  TEXT NOT NULL,
    outcome   TEXT NOT NULL
);
INSERT INTO audit (user_id, called_at, server, tool, origin, approval, outcome)
    SELECT user_id, called_at, server, tool, origin, approval, outcome FROM audit_kept ORDER BY id;
DROP TABLE audit_kept;
CREATE INDEX audit_user ON audit (user_id, id);

-- The last addresses of users who were deleted or locked, for as long as the audit names them.
CREATE TABLE former_users (
    user_id BIGINT PRIMARY KEY,
    address TEXT NOT NULL,
    alias   TEXT
);
CREATE INDEX former_users_address ON former_users (address);
CREATE INDEX former_users_alias ON former_users (alias);

INSERT INTO former_users (user_id, address, alias)
    SELECT locked.id, successor.address, successor.alias FROM users locked, users successor
    WHERE successor.id = locked.successor_id AND successor.address IS NOT NULL;
