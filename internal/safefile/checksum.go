package safefile

import (
	"crypto/sha256"
	"fmt"
)

// SHA256 returns the checksum of a file's content, as sha256sum prints it.
func SHA256(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
