package access

import (
	"crypto/rand"
	"errors"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// The limits on a password, in characters.
const (
	MinPassword = 8
	MaxPassword = 256
)

// concurrentHashes bounds the memory that passwords take, at 19 MiB each.
const concurrentHashes = 2

// blankPassword has OWASP's argon2id parameters and a new salt, and matches nothing.
func blankPassword() store.Password {
	return store.Password{Passes: 2, MemoryKiB: 19 << 10, Salt: []byte(rand.Text())}
}

func (a *Service) hash(password string, like store.Password) []byte {
	a.hashing <- struct{}{}
	defer func() { <-a.hashing }()
	// Keyboards differ in how they compose the same accented letter.
	return argon2.IDKey([]byte(norm.NFC.String(password)), like.Salt, like.Passes, like.MemoryKiB, 1, 32)
}

func (a *Service) newPassword(password string) (store.Password, error) {
	if n := utf8.RuneCountInString(password); n < MinPassword || n > MaxPassword {
		return store.Password{}, message.Error(engine.CodeInvalidArgument, "access/password_length",
			MinPassword, MaxPassword)
	}
	record := blankPassword()
	record.Hash = a.hash(password, record)
	return record, nil
}

// SetPassword replaces a user's password and signs them out of every browser. Their Grants stay.
func (a *Service) SetPassword(req UserChange) (store.User, error) {
	password, err := a.newPassword(req.Password)
	if err != nil {
		return store.User{}, err
	}
	return a.changeUser("user.passwd", req, func(tx *store.Tx, _ *store.Directory, user *store.User) error {
		return putPassword(tx, *user, password)
	})
}

func putPassword(tx *store.Tx, user store.User, password store.Password) error {
	return errors.Join(store.Passwords.Put(tx, user.ID.Key(), password),
		store.Sessions.DeleteWhere(tx, "", func(s store.Session) bool { return s.UserID == user.ID }))
}
