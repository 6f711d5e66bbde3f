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

	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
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

func invalid(file string, cause any) error {
	return message.Error(CodeInvalid, "backup/not_whole", file, cause)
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
	archive := tar.NewReader(stream)
	manifest, found := readManifest(archive)
	if !found {
		return invalid(file, phrase.Of("backup/no_manifest", manifestName))
	}
	return use(manifest, archive, stream)
}

func readManifest(archive *tar.Reader) (manifest Manifest, found bool) {
	const maxBytes = 1 << 16
	header, err := archive.Next()
	if err != nil || header.Name != manifestName {
		return manifest, false
	}
	err = json.NewDecoder(io.LimitReader(archive, maxBytes)).Decode(&manifest)
	return manifest, err == nil
}

// Restore makes root the workspace in an archive. Nothing changes there until the whole archive has been
// checked. The caller sees to it that no process has root open.
func Restore(ctx context.Context, file, root string, options RestoreOptions, now time.Time) (Restored, error) {
	present := partsIn(root)
	if len(present) > 0 && !options.Replace {
		return Restored{}, message.Error(CodeOccupied, "backup/occupied", root, message.Commas(present))
	}
	if _, err := os.Stat(file); err != nil {
		return Restored{}, err
	}
	work, err := beginStaging(root)
	if err != nil {
		return Restored{}, err
	}
	defer work.end()
	staged := work.unpacked()
	manifest, err := stage(ctx, file, staged)
	if err != nil {
		return Restored{}, err
	}
	done := Restored{Manifest: manifest}
	if err := done.reopen(file, staged, options, now); err != nil {
		return Restored{}, err
	}
	err = work.switching(func() (err error) {
		if len(present) > 0 {
			done.MovedTo, err = moveAside(root, now)
			if err != nil {
				return fmt.Errorf("move the present workspace aside: %w", err)
			}
		}
		if err := move(staged, root); err != nil {
			return fmt.Errorf("move the restored workspace into place: %w", err)
		}
		return nil
	})
	return done, err
}

// partsIn lists the parts of a workspace that a folder has.
func partsIn(root string) (present []string) {
	for _, part := range parts {
		if _, err := os.Lstat(filepath.Join(root, part)); err == nil {
			present = append(present, part)
		}
	}
	return present
}

// stage unpacks a whole archive into a new folder.
func stage(ctx context.Context, file, staged string) (manifest Manifest, err error) {
	err = read(file, func(found Manifest, archive *tar.Reader, stream io.Reader) error {
		manifest = found
		if found.Format > store.Format() {
			return &store.NewerFormatError{Found: found.Format, Supported: store.Format()}
		}
		// The folder of tables also tells, should the state file be lost, that the workspace is not a new one.
		err := os.MkdirAll(filepath.Join(staged, store.TablesDir), 0o700)
		if err != nil {
			return err
		}
		err = unpack(ctx, archive, staged)
		if err == nil {
			_, err = io.Copy(io.Discard, stream) // the checksum comes last
		}
		if _, ofDisk := errors.AsType[*fs.PathError](err); err != nil && !ofDisk && ctx.Err() == nil {
			return invalid(file, err)
		}
		return err
	})
	return manifest, err
}

func moveAside(root string, now time.Time) (folder string, err error) {
	folder, err = os.MkdirTemp(root, "before-restore-"+now.UTC().Format("20060102-150405")+"-")
	if err != nil {
		return "", err
	}
	return folder, move(root, folder)
}

func move(from, to string) error {
	for _, part := range parts {
		err := os.Rename(filepath.Join(from, part), filepath.Join(to, part))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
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
		part, _, _ := strings.Cut(filepath.Clean(header.Name), "/")
		if header.Typeflag != tar.TypeReg || !slices.Contains(parts, part) {
			return message.Error(CodeInvalid, "backup/foreign_entry", header.Name)
		}
		if err := unpackFile(header, archive, filepath.Join(into, header.Name)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// unpackFile keeps the file's time, so that what was ingested from it stays fresh.
func unpackFile(header *tar.Header, content io.Reader, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(header.Mode).Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Sync(), file.Close(), os.Chtimes(path, header.ModTime, header.ModTime))
}

// reopen checks the unpacked state, and ends what must not come back to life.
func (done *Restored) reopen(file, root string, options RestoreOptions, now time.Time) error {
	path := filepath.Join(root, store.StateFile)
	if _, err := os.Stat(path); err != nil {
		return invalid(file, phrase.Of("backup/no_state", store.StateFile))
	}
	db, err := store.Open(path)
	if damage, isDamaged := errors.AsType[*store.DamagedError](err); isDamaged {
		return invalid(file, phrase.Of("backup/damaged_state", damage.How))
	}
	if err != nil {
		return err
	}
	defer db.Close()
	rules := access.NewService(db, func() time.Time { return now })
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
				err = rules.RevokeIn(tx, grant, 0, "at a restore")
			case !grant.Local:
				done.ActiveGrants++
			}
		}
		if err == nil {
			done.ExpiredPlans, err = approval.ExpireOpen(tx)
		}
		subject := "the backup of " + done.CreatedAt.Format(time.RFC3339)
		return errors.Join(err,
			store.Sessions.DeleteWhere(tx, "", func(store.Session) bool { return true }),
			store.AuthorizationCodes.DeleteWhere(tx, "", func(store.AuthorizationCode) bool { return true }),
			tx.Audit(store.AuditEntry{Time: now, Action: "workspace.restore", Subject: subject}))
	})
}
