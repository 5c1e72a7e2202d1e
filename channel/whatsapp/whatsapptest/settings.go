package whatsapptest

import (
	"bytes"
	"context"
	"errors"

	"go.mau.fi/whatsmeow/appstate"
	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waE2E"
	"go.mau.fi/whatsmeow/proto/waServerSync"
	"go.mau.fi/whatsmeow/proto/waSyncAction"
	"go.mau.fi/whatsmeow/store"
	"go.mau.fi/whatsmeow/types"
	waLog "go.mau.fi/whatsmeow/util/log"
	"google.golang.org/protobuf/proto"
)

var syncKeyID, syncKey = []byte{0, 1}, bytes.Repeat([]byte("sync"), 8)

// settings is the account's synced state, as the owner's phone keeps it.
type settings struct {
	store.NoopStore
	patches   map[appstate.WAPatchName][][]byte
	states    map[appstate.WAPatchName]appstate.HashState
	checksums map[string][]byte
}

func newSettings() *settings {
	return &settings{
		patches: map[appstate.WAPatchName][][]byte{}, states: map[appstate.WAPatchName]appstate.HashState{},
		checksums: map[string][]byte{},
	}
}

func (*settings) GetAppStateSyncKey(context.Context, []byte) (*store.AppStateSyncKey, error) {
	return &store.AppStateSyncKey{Data: syncKey}, nil
}

func (s *settings) GetAppStateMutationMAC(_ context.Context, _ string, index []byte) ([]byte, error) {
	return s.checksums[string(index)], nil
}

func (s *settings) PutAppStateMutationMACs(_ context.Context, _ string, _ uint64, all []store.AppStateMutationMAC) error {
	for _, entry := range all {
		s.checksums[string(entry.IndexMAC)] = entry.ValueMAC
	}
	return nil
}

func (s *settings) apply(change appstate.PatchInfo) error {
	ctx, name, phone := context.Background(), change.Type, &store.Device{AppStateKeys: s, AppState: s}
	processor := appstate.NewProcessor(phone, waLog.Noop)
	encoded, err := processor.EncodePatch(ctx, syncKeyID, s.states[name], change)
	patch := &waServerSync.SyncdPatch{}
	if err := errors.Join(err, proto.Unmarshal(encoded, patch)); err != nil {
		return err
	}
	patch.Version = &waServerSync.SyncdVersion{Version: new(s.states[name].Version + 1)}
	s.patches[name] = append(s.patches[name], encode(patch))
	list := &appstate.PatchList{Name: name, Patches: []*waServerSync.SyncdPatch{patch}}
	_, s.states[name], err = processor.DecodePatches(ctx, list, s.states[name], true)
	return err
}

// since answers a request for a collection's changes.
func (s *settings) since(request binary.Node) binary.Node {
	get := request.AttrGetter()
	name := get.String("name")
	var patches []binary.Node
	for _, patch := range s.patches[appstate.WAPatchName(name)][get.OptionalInt("version"):] {
		patches = append(patches, leaf("patch", patch))
	}
	return element("sync", nil, element("collection", attrs{"name": name}, element("patches", nil, patches...)))
}

func (s *Server) changeSetting(change appstate.PatchInfo) error {
	if err := s.settings.apply(change); err != nil || s.link == nil {
		return err
	}
	version := len(s.settings.patches[change.Type])
	collection := element("collection", attrs{"name": string(change.Type), "version": version})
	s.enqueue(s.notification("server_sync", types.ServerJID, collection))
	return nil
}

// Rename has the owner change the account's name on the phone.
func (s *Server) Rename(name string) error {
	defer s.lock()()
	return s.changeSetting(appstate.BuildSettingPushName(name))
}

// SetSalt has the owner's phone choose the salt from which a privacy token for anyone can be derived.
func (s *Server) SetSalt(salt string) error {
	defer s.lock()()
	s.salt = []byte(salt)
	return s.changeSetting(appstate.PatchInfo{Type: appstate.WAPatchRegularHigh, Mutations: []appstate.MutationInfo{{
		Index: []string{appstate.IndexNCTSaltSync},
		Value: &waSyncAction.SyncActionValue{NctSaltSyncAction: &waSyncAction.NctSaltSyncAction{Salt: s.salt}},
	}}})
}

// WaitPresence waits until the client has last announced this state, such as "unavailable", under this name.
func (s *Server) WaitPresence(ctx context.Context, state, name string) error {
	return s.wait(ctx, func() bool { return s.presence["type"] == state && s.presence["name"] == name })
}

func (s *Server) shareSyncKey() error {
	return s.sendToCompanion(&waE2E.ProtocolMessage{
		Type: waE2E.ProtocolMessage_APP_STATE_SYNC_KEY_SHARE.Enum(),
		AppStateSyncKeyShare: &waE2E.AppStateSyncKeyShare{Keys: []*waE2E.AppStateSyncKey{{
			KeyID:   &waE2E.AppStateSyncKeyId{KeyID: syncKeyID},
			KeyData: &waE2E.AppStateSyncKeyData{KeyData: syncKey, Fingerprint: &waE2E.AppStateSyncKeyFingerprint{}},
		}}},
	})
}

// answerCompanion has the owner's phone read what a client says to it alone, and answer a request for a key.
func (s *Server) answerCompanion(enc binary.Node) {
	message, err := s.Owner.devices[0].decrypt(context.Background(), s.link, enc)
	if err == nil && message.GetProtocolMessage().GetAppStateSyncKeyRequest() != nil {
		_ = s.shareSyncKey() // As if the answer were lost.
	}
}
