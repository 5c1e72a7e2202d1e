package budget

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"os"

	"valet/internal/secret"
)

// Buffer collects a payload of unknown size. Past Small it goes to a file, so that a slow sender
// holds none of the budget, and a fast one is never made to wait for it. The file has no name,
// and is encrypted under a key that is only in memory.
type Buffer struct {
	budget *Budget
	tail   []byte // What is not in the file.

	file    *os.File
	spilled int64
	key     cipher.Block
	encrypt cipher.Stream
}

// NewBuffer returns an empty buffer, which the caller must Reset in the end.
func NewBuffer(ctx context.Context) *Buffer { return &Buffer{budget: Of(ctx)} }

// Len is the number of bytes written.
func (b *Buffer) Len() int64 { return b.spilled + int64(len(b.tail)) }

func (b *Buffer) Write(p []byte) (int, error) {
	if b.budget != nil && len(b.tail)+len(p) > Small {
		if err := b.spill(); err != nil {
			return 0, fmt.Errorf("buffer a large payload: %w", err)
		}
	}
	b.tail = append(b.tail, p...)
	return len(p), nil
}

func (b *Buffer) spill() (err error) {
	if b.file == nil {
		if b.file, err = os.CreateTemp(b.budget.dir, "buffer-"); err != nil {
			return err
		}
		key := secret.NewKey()
		b.key, err = aes.NewCipher(key[:])
		if err := errors.Join(err, os.Remove(b.file.Name())); err != nil {
			return err
		}
		b.encrypt = b.keystream()
	}
	b.encrypt.XORKeyStream(b.tail, b.tail)
	_, err = b.file.Write(b.tail)
	b.spilled, b.tail = b.Len(), b.tail[:0]
	return err
}

// keystream needs no nonce, since each key serves one file.
func (b *Buffer) keystream() cipher.Stream { return cipher.NewCTR(b.key, make([]byte, aes.BlockSize)) }

// Take waits as Hold does, returns the payload and empties the buffer.
func (b *Buffer) Take(ctx context.Context) ([]byte, error) {
	defer b.Reset()
	if b.file == nil {
		return b.tail, nil
	}
	if err := Hold(ctx, b.Len()); err != nil {
		return nil, err
	}
	data := make([]byte, b.spilled, b.Len())
	if _, err := b.file.ReadAt(data, 0); err != nil {
		return nil, fmt.Errorf("read a buffered payload: %w", err)
	}
	b.keystream().XORKeyStream(data, data)
	return append(data, b.tail...), nil
}

// Reset empties the buffer and frees its file.
func (b *Buffer) Reset() {
	if b.file != nil {
		_ = b.file.Close() // Nothing in it is wanted.
	}
	*b = Buffer{budget: b.budget}
}
