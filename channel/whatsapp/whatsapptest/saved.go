package whatsapptest

import (
	"fmt"

	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/util/keys"
)

// Saved is the server's side of a pairing, to keep beside the client's database. It has a JSON form.
type Saved struct {
	Serial   int
	LID      types.JID
	NoiseKey []byte
	Keys     []byte                // The client's upload, and its unused one-time keys, as one stanza.
	Phones   map[string]SavedPhone // By number.
}

// SavedPhone is a phone's identity and its Signal sessions.
type SavedPhone struct {
	Identity []byte
	Sessions map[string][]byte
}

// Save returns what Load needs to go on with the linked client in another server.
func (s *Server) Save() (Saved, error) {
	defer s.lock()()
	if s.link == nil {
		return Saved{}, ErrNotLinked
	}
	uploaded, err := binary.Marshal(element("saved", nil, append([]binary.Node{s.link.upload}, s.link.preKeys...)...))
	saved := Saved{Serial: s.serial, LID: s.link.lid, NoiseKey: s.link.noiseKey, Keys: uploaded, Phones: map[string]SavedPhone{}}
	for _, p := range s.people {
		phone := p.devices[0].keys
		saved.Phones[p.Number()] = SavedPhone{phone.IdentityKey.Priv[:], phone.Sessions.(*keyring).records}
	}
	return saved, err
}

// Load links the client of a saved server. Its people must have been added again, in the same order.
func (s *Server) Load(saved Saved) error {
	defer s.lock()()
	stanza, err := binary.Unpack(saved.Keys)
	if err != nil {
		return err
	}
	node, err := binary.Unmarshal(stanza)
	if err != nil {
		return err
	}
	uploaded := node.GetChildren()
	s.serial = saved.Serial
	s.link = &link{lid: saved.LID, noiseKey: saved.NoiseKey, upload: uploaded[0], preKeys: uploaded[1:]}
	s.Owner.lastDevice = saved.LID.Device
	for number, kept := range saved.Phones {
		p := s.people[number[1:]]
		if p == nil {
			return fmt.Errorf("%s has not been added", number)
		}
		phone := p.devices[0].keys
		phone.IdentityKey = keys.NewKeyPairFromPrivateKey([32]byte(kept.Identity))
		phone.SignedPreKey = phone.IdentityKey.CreateSignedPreKey(1)
		phone.SetAllStores(&keyring{records: kept.Sessions})
	}
	return nil
}
