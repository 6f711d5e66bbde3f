package backup

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// RestoreOptions say what a restore may do.
type RestoreOptions struct {
	// RevokeGrants ends every Grant, since one that was revoked after the backup would work again.
	RevokeGrants bool
	// Replace moves a workspace that is in the way into a folder beside it.
	Replace bool
}

// Restored tells what a restore did.
type Restored struct {
	Manifest
	ExpiredPlans  int `json:"expiredPlans"`
	ActiveGrants  int `json:"activeGrants"`
	RevokedGrants int `json:"revokedGrants"`
	// MovedTo is where the replaced workspace is.
	MovedTo string `json:"movedTo,omitempty"`
}

func invalid(file string, cause error) error {
	return message.Error(CodeInvalid, "backup/not_whole_backup", file, cause)
}

// read opens an archive for use, which gets the entries after the manifest and the stream that they are in.
func read(file string, use func(Manifest, *tar.Reader, io.Reader) error) error {
	packed, err := os.Open(file)
	if err != nil {
		return err
	}
	defer packed.Close()
	stream, err := gzip.NewReader(packed)
	if err != nil {
		return invalid(file, err)
	}
	var manifest Manifest
	archive := tar.NewReader(stream)
	if header, err := archive.Next(); err != nil || header.Name != manifestName || json.NewDecoder(io.LimitReader(archive, 1<<16)).Decode(&manifest) != nil {
		return invalid(file, errors.New("it does not start with "+manifestName))
	}
	return use(manifest, archive, stream)
}

// Restore makes root the workspace in an archive. Nothing changes there until the whole archive has been
// checked. The caller sees to it that no process has root open.
func Restore(ctx context.Context, file, root string, options RestoreOptions, now time.Time) (done Restored, err error) {
	present := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { _, err := os.Lstat(filepath.Join(root, part)); return err != nil })
	if len(present) > 0 && !options.Replace {
		return done, message.Error(CodeOccupied, "backup/already", root, strings.Join(present, ", "))
	}
	staged := filepath.Join(root, "."+engine.NewID("restore"))
	defer os.RemoveAll(staged)
	err = read(file, func(manifest Manifest, archive *tar.Reader, stream io.Reader) error {
		if done.Manifest = manifest; manifest.Format > store.Format() {
			return &store.NewerFormatError{Found: manifest.Format, Supported: store.Format()}
		}
		if err := errors.Join(os.MkdirAll(root, 0o755), os.MkdirAll(filepath.Join(staged, store.StateDir), 0o700)); err != nil {
			return err
		}
		err := unpack(ctx, archive, staged)
		if err == nil {
			_, err = io.Copy(io.Discard, stream) // the checksum comes last
		}
		if _, ofDisk := errors.AsType[*fs.PathError](err); err != nil && !ofDisk && ctx.Err() == nil {
			return invalid(file, err)
		}
		return err
	})
	if err == nil {
		err = done.reopen(file, staged, options, now)
	}
	if err == nil && len(present) > 0 {
		if done.MovedTo, err = os.MkdirTemp(root, "before-restore-"+now.UTC().Format("20060102-150405")+"-"); err == nil {
			err = move(root, done.MovedTo)
		}
	}
	if err != nil {
		return Restored{}, err
	}
	return done, move(staged, root)
}

func move(from, to string) error {
	for _, part := range parts {
		if err := os.Rename(filepath.Join(from, part), filepath.Join(to, part)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return catalog.SyncDir(to)
}

func unpack(ctx context.Context, archive *tar.Reader, into string) error {
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if part, _, _ := strings.Cut(filepath.Clean(header.Name), "/"); header.Typeflag != tar.TypeReg || !slices.Contains(parts, part) {
			return fmt.Errorf("it holds %q, which is no part of a workspace", header.Name)
		}
		path := filepath.Join(into, header.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(header.Mode).Perm()|0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, archive)
		if err := cmp.Or(err, file.Sync(), file.Close(), os.Chtimes(path, header.ModTime, header.ModTime)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// reopen checks the unpacked state, and ends what must not come back to life.
func (done *Restored) reopen(file, root string, options RestoreOptions, now time.Time) error {
	path := filepath.Join(root, store.StateFile)
	if _, err := os.Stat(path); err != nil {
		return invalid(file, errors.New("it has no "+store.StateFile))
	}
	db, err := store.Open(path)
	if err != nil {
		return err
	}
	defer db.Close()
	access := access.NewService(db, func() time.Time { return now })
	return db.Update(func(tx *store.Tx) error {
		if _, err := tx.Inventory(); err != nil {
			return invalid(file, err)
		}
		grants, err := store.Grants.List(tx, "")
		for _, grant := range grants {
			switch {
			case err != nil || !grant.RevokedAt.IsZero():
			case options.RevokeGrants:
				done.RevokedGrants++
				err = access.RevokeIn(tx, grant, "at a restore")
			case !grant.Local:
				done.ActiveGrants++
			}
		}
		if err == nil {
			done.ExpiredPlans, err = approval.ExpireOpen(tx)
		}
		return errors.Join(err,
			store.Sessions.DeleteWhere(tx, "", func(store.Session) bool { return true }),
			store.AuthorizationCodes.DeleteWhere(tx, "", func(store.AuthorizationCode) bool { return true }),
			tx.Audit(store.AuditEntry{Time: now, Action: "workspace.restore", Subject: "the backup of " + done.CreatedAt.Format(time.RFC3339)}))
	})
}
