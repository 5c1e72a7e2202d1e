package storage

// Registration is what the bot knows of one of its OAuth clients.
type Registration struct {
	ID        string
	Issuer    string
	ServerURL string
	Body      []byte
}

// Registration returns the body of a registration, or nil if it is missing or damaged.
func (r Reader) Registration(id string) ([]byte, error) {
	const query = `SELECT sealed FROM registrations WHERE id = $1`
	return missingIfDamaged(r.sealedValue(place("registrations", id), query, id))
}

// PutRegistration adds or replaces a registration.
func (tx *Tx) PutRegistration(r Registration) error {
	return tx.exec(`INSERT INTO registrations (id, issuer, server_url, sealed) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET server_url = excluded.server_url, sealed = excluded.sealed`,
		r.ID, r.Issuer, r.ServerURL, tx.seal(place("registrations", r.ID), r.Body))
}

// DeleteRegistration deletes a registration, if it is there.
func (tx *Tx) DeleteRegistration(id string) error {
	return tx.exec(`DELETE FROM registrations WHERE id = $1`, id)
}

// DeleteRegistrations deletes those made for a server, and those at an issuer.
func (tx *Tx) DeleteRegistrations(serverURL, issuer string) error {
	return tx.exec(`DELETE FROM registrations WHERE server_url = $1 OR issuer = $2`, serverURL, issuer)
}
