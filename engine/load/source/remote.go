package source

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// The ways in which a database or a bucket fails.
var (
	// CodeUnavailable is a source that is down, silent, or lost during a copy.
	CodeUnavailable = engine.Unavailable.Code("SOURCE_UNAVAILABLE")
	// CodeSignIn is a password or a key that is missing or wrong.
	CodeSignIn = engine.Invalid.Code("SOURCE_SIGN_IN_FAILED")
	// CodeRefused is a source that answers, and will not give what was asked.
	CodeRefused = engine.Invalid.Code("SOURCE_REFUSED")
	// CodeChanged is a table that has lost something that the catalog or a rule depends on.
	CodeChanged = engine.Invalid.Code("SOURCE_TABLE_CHANGED")
	// CodeValue is a value that would not arrive exactly.
	CodeValue = engine.Invalid.Code("SOURCE_VALUE_UNSUPPORTED")
)

// Drivers reach what connections name. They are handed in, so that only the program links their large clients.
type Drivers struct {
	OpenDatabase func(ctx context.Context, root string, c catalog.Connection, s Secret) (Database, error)
	OpenBucket   func(ctx context.Context, c catalog.Connection, s Secret) (Bucket, error)
}

// A Secret is a database's password, or the keys to a bucket. It is only ever held in memory.
type Secret struct {
	Password string `json:"password,omitempty"`
	// Environment holds the AWS variables of the shell that asked for a copy.
	Environment map[string]string `json:"environment,omitempty"`
}

// String keeps a Secret out of anything that is printed.
func (Secret) String() string { return "[secret]" }

// FindSecret looks for a connection's secret in this process's environment, and in the file that it names.
func FindSecret(root string, c catalog.Connection) (secret Secret, err error) {
	switch {
	case c.Driver() == catalog.S3:
		secret.Environment = map[string]string{}
		for _, variable := range os.Environ() {
			if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
				secret.Environment[name] = value
			}
		}
	case c.PasswordEnv != "":
		secret.Password = os.Getenv(c.PasswordEnv)
		if secret.Password == "" {
			// The name is not repeated: a slip of the shell puts the password itself in its place.
			return secret, message.Error(CodeSignIn, "connection/variable_not_set", c.ID)
		}
	case c.PasswordFile != "" && isBackedUp(root, c.PasswordFile):
		return secret, message.Error(engine.CodeInvalidArgument, "connection/password_file_backed_up", c.ID)
	case c.PasswordFile != "":
		content, err := os.ReadFile(Resolve(root, c.PasswordFile))
		if err != nil {
			return secret, message.Error(CodeSignIn, "connection/no_password_file", c.ID, err)
		}
		secret.Password = strings.TrimRight(string(content), "\r\n")
	}
	return secret, nil
}

// isBackedUp reports whether a file, once its links are followed, lies where a backup would find it.
func isBackedUp(root, file string) bool {
	target, _ := filepath.EvalSymlinks(Resolve(root, file)) // reading it tells of a fault
	return slices.ContainsFunc([]string{store.DataDir, store.CatalogDir}, func(dir string) bool {
		folder, _ := filepath.EvalSymlinks(filepath.Join(root, dir))
		within, err := filepath.Rel(folder, target)
		return folder != "" && err == nil && filepath.IsLocal(within)
	})
}

// Resolve returns the absolute form of a path in the catalog, which may be relative to the workspace.
func Resolve(root, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

// A Bucket is the objects that a connection names.
type Bucket interface {
	// List returns all of them, or fails.
	List(ctx context.Context) ([]Object, error)
	// Download writes an object as it was listed, and fails if it has changed since.
	Download(ctx context.Context, object Object, to io.Writer) error
}

// An Object is a file in a bucket. Path is its key less the folders that the connection names.
type Object struct {
	Key, Path, ETag string
	Size            int64
}
