package devicestore

import (
	"context"

	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"

	"valet/internal/kv"
)

// otherName names the record of a LID's number, or of a number's LID.
func (s *Store) otherName(person types.JID) kv.Key {
	return kv.Key{Kind: "other-name", Address: s.keyHolder(person)}
}

func (s *Store) translate(ctx context.Context, person types.JID, server string) (types.JID, error) {
	user, err := s.Get(ctx, s.otherName(person))
	if user == nil {
		return types.EmptyJID, err
	}
	return types.JID{User: string(user), Device: person.Device, Server: server}, nil
}

// GetPNForLID implements store.LIDStore.
func (s *Store) GetPNForLID(ctx context.Context, lid types.JID) (types.JID, error) {
	return s.translate(ctx, lid, types.DefaultUserServer)
}

// GetLIDForPN implements store.LIDStore.
func (s *Store) GetLIDForPN(ctx context.Context, number types.JID) (types.JID, error) {
	return s.translate(ctx, number, types.HiddenUserServer)
}

// GetManyLIDsForPNs implements store.LIDStore.
func (s *Store) GetManyLIDsForPNs(ctx context.Context, numbers []types.JID) (map[types.JID]types.JID, error) {
	lids := make(map[types.JID]types.JID, len(numbers))
	for _, number := range numbers {
		if lid, err := s.GetLIDForPN(ctx, number); err != nil {
			return nil, err
		} else if !lid.IsEmpty() {
			lids[number] = lid
		}
	}
	return lids, nil
}

// PutLIDMapping implements store.LIDStore. Each name loses the partner that it had before.
func (s *Store) PutLIDMapping(ctx context.Context, lid, number types.JID) error {
	if lid.Server != types.HiddenUserServer || number.Server != types.DefaultUserServer {
		return nil
	}
	var changes []kv.Record
	for _, pair := range [][2]types.JID{{lid, number}, {number, lid}} {
		name, partner := pair[0], pair[1]
		former, err := s.translate(ctx, name, partner.Server)
		if err != nil {
			return err
		}
		if former.User == partner.User {
			continue
		}
		if !former.IsEmpty() {
			changes = append(changes, kv.Record{Key: s.otherName(former)})
		}
		changes = append(changes, kv.Record{Key: s.otherName(name), Value: []byte(partner.User)})
	}
	return s.Put(ctx, changes...)
}

// PutManyLIDMappings implements store.LIDStore.
func (s *Store) PutManyLIDMappings(ctx context.Context, mappings []store.LIDMapping) error {
	return s.Together(ctx, func(ctx context.Context) error {
		for _, mapping := range mappings {
			if err := s.PutLIDMapping(ctx, mapping.LID, mapping.PN); err != nil {
				return err
			}
		}
		return nil
	})
}
