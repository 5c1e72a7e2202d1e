-- What a channel keeps for itself, such as WhatsApp's keys.
CREATE TABLE channel_records (
    channel    TEXT NOT NULL,
    kind       TEXT NOT NULL,
    person     TEXT NOT NULL,  -- A keyed hash of the address that it concerns.
    name       TEXT NOT NULL,
    expires_at BIGINT,
    sealed     {bytes} NOT NULL,
    PRIMARY KEY (channel, kind, person, name)
);
CREATE INDEX channel_records_person ON channel_records (person);
