-- What finds and orders people: see directory.go, which fills it. It holds nothing that "users" and "members" hide.
CREATE TABLE directory (
    term    {bytes} NOT NULL,  -- Not text, which PostgreSQL would order by its locale.
    address TEXT NOT NULL,
    PRIMARY KEY (term, address)
) {clustered};
CREATE INDEX directory_address ON directory (address);

-- The dashboard's charts.
CREATE TABLE activity (
    minute BIGINT NOT NULL,
    event  TEXT NOT NULL,
    total  BIGINT NOT NULL,
    PRIMARY KEY (minute, event)
) {clustered};

-- The audit's filters. Most entries are calls that returned, and those touch only the first two.
CREATE INDEX audit_server ON audit (server, id);
CREATE INDEX audit_user_server ON audit (user_id, server, id);
CREATE INDEX audit_outcome ON audit (outcome, id) WHERE outcome <> 'returned';
CREATE INDEX audit_server_outcome ON audit (server, outcome, id) WHERE outcome <> 'returned';
CREATE INDEX audit_user_outcome ON audit (user_id, outcome, id) WHERE outcome <> 'returned';
CREATE INDEX audit_address ON audit (address, id) WHERE address <> '';
CREATE INDEX audit_kind ON audit (kind, id) WHERE kind <> 'call';
CREATE INDEX audit_server_kind ON audit (server, kind, id) WHERE kind <> 'call';
CREATE INDEX audit_user_kind ON audit (user_id, kind, id) WHERE kind <> 'call';
