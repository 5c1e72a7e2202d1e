-- Each kind is claimed apart, so that a backlog of watches holds up no reminder.
ALTER TABLE schedules ADD COLUMN kind TEXT NOT NULL DEFAULT '';
CREATE INDEX schedules_kind_due ON schedules (kind, due_at) WHERE due_at IS NOT NULL;
