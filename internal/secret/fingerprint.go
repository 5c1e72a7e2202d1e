package secret

import (
	"crypto/sha256"
	"encoding/hex"
)

// Fingerprint names data in 32 hexadecimal digits. Whoever can guess the data can confirm it.
func Fingerprint(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
