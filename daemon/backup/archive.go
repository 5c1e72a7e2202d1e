package backup

import (
	"archive/zip"
	"compress/gzip"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"filippo.io/age"

	"valet/internal/secret"
	"valet/storage"
)

// An archive is a zip file with a member for each database, and perhaps one for the key. A database is compressed
// and then encrypted as an age stream, whose passphrase is the key in hexadecimal. Older archives hold it as it is.
const (
	keyMember    = "key"
	sealedSuffix = ".gz.age"

	// workFactor is scrypt's cost. A key has 256 random bits, so it needs no stretching.
	workFactor = 10
	// maxKeyMember is far more than a key file holds.
	maxKeyMember = 4096
)

func passphrase(key secret.Key) string { return hex.EncodeToString(key[:]) }

// pack writes an archive of the named databases in dir.
func pack(w io.Writer, dir string, databases []string, keys storage.Keys, withKey bool) error {
	archive := zip.NewWriter(w)
	add := func(name string) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Store, Modified: time.Now()}
		header.SetMode(0o600)
		return archive.CreateHeader(header)
	}
	for _, name := range databases {
		member, err := add(name + sealedSuffix)
		if err == nil {
			err = seal(member, filepath.Join(dir, name), keys[0])
		}
		if err != nil {
			return fmt.Errorf("pack %s: %w", name, err)
		}
	}
	if withKey {
		member, err := add(keyMember)
		if err == nil {
			_, err = member.Write(keys.Text())
		}
		if err != nil {
			return fmt.Errorf("pack the key: %w", err)
		}
	}
	return archive.Close()
}

func seal(w io.Writer, path string, key secret.Key) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	recipient, err := age.NewScryptRecipient(passphrase(key))
	if err != nil {
		return err
	}
	recipient.SetWorkFactor(workFactor)
	encrypted, err := age.Encrypt(w, recipient)
	if err != nil {
		return err
	}
	compressed := gzip.NewWriter(encrypted)
	_, err = io.Copy(compressed, file)
	return errors.Join(err, compressed.Close(), encrypted.Close())
}

// unseal fails with storage.ErrWrongKey if none of the keys fits. Damage shows as an error of the reader.
func unseal(r io.Reader, keys storage.Keys) (io.Reader, error) {
	var identities []age.Identity
	for _, key := range keys {
		identity, err := age.NewScryptIdentity(passphrase(key))
		if err != nil {
			return nil, err
		}
		identity.SetMaxWorkFactor(workFactor)
		identities = append(identities, identity)
	}
	compressed, err := age.Decrypt(r, identities...)
	if _, unmatched := errors.AsType[*age.NoIdentityMatchError](err); unmatched {
		return nil, storage.ErrWrongKey
	} else if err != nil {
		return nil, err
	}
	return gzip.NewReader(compressed)
}

// archive is an open backup. Only members of known names are read, so no name in it becomes a path.
type archive struct {
	*zip.ReadCloser
	path string
}

func openArchive(path string) (archive, error) {
	reader, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return archive{}, fmt.Errorf("%s is not a whole file from `bot backup`", path)
	} else if err != nil {
		return archive{}, err
	}
	a := archive{reader, path}
	if !a.hasDatabase(storage.RecordsFile) {
		_ = a.Close() // It was only read.
		return archive{}, fmt.Errorf("%s is not from `bot backup`: it has no %s", path, storage.RecordsFile)
	}
	return a, nil
}

func (a archive) has(member string) bool {
	_, err := fs.Stat(a, member)
	return err == nil
}

func (a archive) hasDatabase(name string) bool { return a.has(name+sealedSuffix) || a.has(name) }

// keys reads the archive's key into memory, so that a restore that dies leaves no copy of it.
func (a archive) keys() (storage.Keys, error) {
	member, err := a.Open(keyMember)
	if err != nil {
		return nil, err
	}
	defer member.Close()
	text, err := io.ReadAll(io.LimitReader(member, maxKeyMember))
	if err != nil {
		return nil, fmt.Errorf("unpack the key from %s: %w", a.path, err)
	}
	return storage.ParseKeys(a.path, text)
}

// unpack writes the archive's databases into dir.
func (a archive) unpack(dir string, keys storage.Keys) error {
	for _, name := range []string{storage.RecordsFile, storage.PairingFile} {
		if !a.hasDatabase(name) {
			continue
		}
		err := writeFile(filepath.Join(dir, name), func(w io.Writer) error { return a.copyDatabase(w, name, keys) })
		if err != nil {
			return fmt.Errorf("unpack %s from %s: %w", name, a.path, err)
		}
	}
	return nil
}

func (a archive) copyDatabase(w io.Writer, name string, keys storage.Keys) error {
	sealed := a.has(name + sealedSuffix)
	if sealed {
		name += sealedSuffix
	}
	member, err := a.Open(name)
	if err != nil {
		return err
	}
	defer member.Close()
	var content io.Reader = member
	if sealed {
		if content, err = unseal(member, keys); err != nil {
			return err
		}
	}
	_, err = io.Copy(w, content)
	return err
}

// writeFile makes a new, owner-only, synced file.
func writeFile(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Sync(), file.Close())
}
