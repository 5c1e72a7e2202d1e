-- The tokens of one address on one day in UTC. The row outlasts its user, so that /forget buys no second budget.
CREATE TABLE model_usage (
    id            TEXT PRIMARY KEY,  -- A keyed hash of the address and the day.
    user_id       BIGINT REFERENCES users ON DELETE SET NULL,
    day_ends_at   BIGINT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL
);
CREATE INDEX model_usage_user ON model_usage (user_id);
CREATE INDEX model_usage_day ON model_usage (day_ends_at);
