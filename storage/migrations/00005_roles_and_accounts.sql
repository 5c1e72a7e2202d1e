ALTER TABLE members ADD COLUMN role TEXT NOT NULL DEFAULT '';
ALTER TABLE members ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE invitations ADD COLUMN role TEXT NOT NULL DEFAULT '';
ALTER TABLE invitations ADD COLUMN name TEXT NOT NULL DEFAULT '';

ALTER TABLE connections ADD COLUMN account {bytes};  -- Sealed. It changes apart from the tokens.

-- An admin's action has the user_id 0 if it concerns no user, and then an address if it concerns one.
ALTER TABLE audit ADD COLUMN kind TEXT NOT NULL DEFAULT 'call';
ALTER TABLE audit ADD COLUMN address TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN detail TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN sealed {bytes};  -- The account, and a resource's address.
