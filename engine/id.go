package engine

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// SHA256 returns the hex SHA-256 of data.
func SHA256(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// NewID returns an unguessable id that shows its kind, such as grant_….
func NewID(kind string) string { return kind + "_" + strings.ToLower(rand.Text()) }
