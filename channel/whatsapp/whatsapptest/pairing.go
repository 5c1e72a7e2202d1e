package whatsapptest

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.mau.fi/whatsmeow"
	"go.mau.fi/whatsmeow/binary"
	"go.mau.fi/whatsmeow/proto/waAdv"
	"go.mau.fi/whatsmeow/types"
	"go.mau.fi/whatsmeow/util/gcmutil"
	"go.mau.fi/whatsmeow/util/hkdfutil"
	"go.mau.fi/whatsmeow/util/keys"
	"golang.org/x/crypto/curve25519"
)

const codesPerRound = 6

// pairing is the round of pairing on one connection.
type pairing struct {
	conn          *conn
	refs          []string
	hello, finish *binary.Node // The client's two steps of pairing by code.
	retired       []byte       // The secret of QR codes that can no longer link.
}

// link is the paired client.
type link struct {
	lid      types.JID
	noiseKey []byte
	upload   binary.Node   // Its identity and signed key.
	preKeys  []binary.Node // Its unused one-time keys.
	fresh    bool          // It has yet to be sent the first sync.
}

func (s *Server) offerPairing(c *conn) {
	s.pairing = pairing{conn: c}
	var refs []binary.Node
	for range codesPerRound {
		ref := s.newID()
		s.pairing.refs, refs = append(s.pairing.refs, ref), append(refs, leaf("ref", []byte(ref)))
	}
	c.send(s.query(element("pair-device", nil, refs...)))
}

// ErrRefreshed means that a scan linked nothing, and that the client has to show a new QR code.
var ErrRefreshed = errors.New("the secret in that QR code is retired")

// RefreshOnScan makes the server answer the next Scan with companion_reg_refresh. That Scan, and any
// other of a code with the same secret, returns ErrRefreshed.
func (s *Server) RefreshOnScan() {
	defer s.lock()()
	s.refreshOnScan = true
}

// Scan has the owner's phone scan a QR code. The client then logs in: see WaitOnline.
func (s *Server) Scan(qr string) error {
	defer s.lock()()
	_, fragment, _ := strings.Cut(qr, "#")
	fields := strings.Split(fragment, ",")
	if len(fields) < 4 || !slices.Contains(s.pairing.refs, fields[0]) {
		return errors.New("the QR code is not from the current round of pairing")
	}
	noiseKey, noiseErr := base64.StdEncoding.DecodeString(fields[1])
	identity, identityErr := base64.StdEncoding.DecodeString(fields[2])
	secret, secretErr := base64.StdEncoding.DecodeString(fields[3])
	if err := errors.Join(noiseErr, identityErr, secretErr); err != nil {
		return fmt.Errorf("reading the QR code: %w", err)
	}
	if s.refreshOnScan {
		s.refreshOnScan, s.pairing.retired = false, secret
		s.pairing.conn.send(s.notification("companion_reg_refresh", types.ServerJID, element("companion_reg_refresh", nil)))
	}
	if slices.Equal(secret, s.pairing.retired) {
		return ErrRefreshed
	}
	return s.approve(noiseKey, identity, secret)
}

// DemandPasskey answers a client that is pairing as an account does that is protected by a passkey.
func (s *Server) DemandPasskey() {
	defer s.lock()()
	s.interrupt(s.notification("passkey_prologue_request", types.ServerJID, leaf("passkey_request_options", []byte("{}"))))
}

// approve signs the client's identity into the owner's account.
func (s *Server) approve(noiseKey, identity, secret []byte) error {
	if s.current == nil || s.current != s.pairing.conn {
		return errors.New("no client is waiting to pair")
	}
	account := s.Owner.devices[0].keys.IdentityKey
	details := encode(&waAdv.ADVDeviceIdentity{RawID: new(uint32(1)), KeyIndex: new(uint32(1))})
	signed := encode(&waAdv.ADVSignedDeviceIdentity{
		Details: details, AccountSignatureKey: account.Pub[:],
		AccountSignature: sign(account, slices.Concat(whatsmeow.AdvAccountSignaturePrefix, details, identity)),
	})
	mac := hmac.New(sha256.New, secret)
	mac.Write(signed)

	s.Owner.lastDevice++
	number, lid := s.Owner.number, s.Owner.lid
	number.Device, lid.Device = s.Owner.lastDevice, s.Owner.lastDevice
	s.link, s.unacked = &link{lid: lid, noiseKey: noiseKey, fresh: true}, nil
	s.current.send(s.query(element("pair-success", nil,
		leaf("device-identity", encode(&waAdv.ADVSignedDeviceIdentityHMAC{Details: signed, HMAC: mac.Sum(nil)})),
		element("device", attrs{"jid": number, "lid": lid}),
		element("platform", attrs{"name": "android"}))))
	return nil
}

func (s *Server) continueCodePairing(step binary.Node) binary.Node {
	if step.Attrs["stage"] == "companion_hello" {
		s.pairing.hello = &step
	} else {
		s.pairing.finish = &step
	}
	return element("link_code_companion_reg", nil, leaf("link_code_pairing_ref", []byte("by-code")))
}

// EnterCode types a pairing code into the owner's phone. The client then logs in: see WaitOnline.
func (s *Server) EnterCode(ctx context.Context, code string) error {
	ephemeral := keys.NewKeyPair()
	shared, err := s.answerCode(strings.ReplaceAll(code, "-", ""), ephemeral)
	if err != nil {
		return err
	}
	if err := s.wait(ctx, func() bool { return s.pairing.finish != nil }); err != nil {
		return err
	}
	defer s.lock()()
	wrapped := contentOf(*s.pairing.finish, "link_code_pairing_wrapped_key_bundle")
	if len(wrapped) < 44 {
		return errors.New("the client's key bundle is too short")
	}
	key := hkdfutil.SHA256(shared, wrapped[:32], []byte("link_code_pairing_key_bundle_encryption_key"), 32)
	bundle, err := gcmutil.Decrypt(key, wrapped[32:44], wrapped[44:], nil)
	if err != nil || len(bundle) != 96 {
		return errors.New("the code is wrong")
	}
	identity, random := bundle[:32], bundle[64:]
	identityShared, err := curve25519.X25519(s.Owner.devices[0].keys.IdentityKey.Priv[:], identity)
	if err != nil {
		return err
	}
	secret := hkdfutil.SHA256(slices.Concat(shared, identityShared, random), nil, []byte("adv_secret"), 32)
	return s.approve(contentOf(*s.pairing.hello, "companion_server_auth_key_pub"), identity, secret)
}

// answerCode swaps ephemeral keys with the client, each masked with the code, and returns their secret.
func (s *Server) answerCode(code string, ephemeral *keys.KeyPair) ([]byte, error) {
	defer s.lock()()
	hello := s.pairing.hello
	if hello == nil || s.current == nil || hello.Attrs["jid"] != s.Owner.number {
		return nil, errors.New("no client has asked for a code for this number")
	}
	wrapped := contentOf(*hello, "link_code_pairing_wrapped_companion_ephemeral_pub")
	if len(wrapped) != 80 {
		return nil, errors.New("the client's masked key has the wrong length")
	}
	salt, iv := wrapped[:32], wrapped[32:48]
	key, err := pbkdf2.Key(sha256.New, code, salt, 2<<16, 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	// A phone draws its own salt. Reusing the client's saves a slow key derivation.
	theirs, ours := make([]byte, 32), make([]byte, 32)
	cipher.NewCTR(block, iv).XORKeyStream(theirs, wrapped[48:])
	cipher.NewCTR(block, iv).XORKeyStream(ours, ephemeral.Pub[:])
	s.current.send(s.notification("link_code_companion_reg", types.ServerJID, element("link_code_companion_reg", nil,
		leaf("link_code_pairing_ref", []byte("by-code")),
		leaf("link_code_pairing_wrapped_primary_ephemeral_pub", slices.Concat(salt, iv, ours)),
		leaf("primary_identity_pub", s.Owner.devices[0].keys.IdentityKey.Pub[:]))))
	return curve25519.X25519(ephemeral.Priv[:], theirs)
}
