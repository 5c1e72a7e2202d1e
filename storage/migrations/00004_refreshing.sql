-- Set while a refresh is under way, so that a start finds those that a crash cut off.
ALTER TABLE connections ADD COLUMN refreshing BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX connections_refreshing ON connections (id) WHERE refreshing;
