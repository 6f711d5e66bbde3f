package ingest

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

const parallelDownloads = 4

// mirror makes a connection's folder hold the tables and documents that its bucket has, and returns their paths there.
//
//  1. List the objects whole, and compare each with its copy by ETag and size. Times of change are not to be trusted.
//  2. Download those that differ, each on the condition that it is still as it was listed.
//  3. Only then move them into the folder, and delete the copies of the objects that are gone.
func (c *change) mirror(ctx context.Context, connection catalog.Connection, given source.Secret) ([]string, error) {
	c.scratch.progress(engine.Progress{Step: phrase.Of("connection/connecting", connection.ID)})
	var bucket source.Bucket
	var objects []source.Object
	err := c.signIn(connection, given, func(secret source.Secret) (err error) {
		bucket, err = c.options.Drivers.OpenBucket(ctx, connection, secret)
		if err == nil {
			objects, err = bucket.List(ctx)
		}
		return err
	})
	if err == nil {
		objects, err = wantedObjects(connection, objects)
	}
	if err != nil {
		return nil, err
	}
	held, _, err := store.Mirrors.Load(c.DB, connection.Folder())
	if err != nil {
		return nil, err
	}
	folder, next := c.path(connection.Folder()), store.Mirror{}
	var missing []source.Object
	for _, object := range objects {
		copied, isHeld := held[object.Path]
		file := filepath.Join(folder, object.Path)
		isIntact := isAsNoted(file, store.InputFile{Size: object.Size, Modified: copied.Modified})
		switch {
		case isHeld && isIntact && copied.ETag == object.ETag && object.ETag != "":
			next[object.Path] = copied
		case !isHeld && !isGone(file):
			return nil, message.Error(engine.CodeNameTaken, "connection/would_overwrite",
				connection.Folder()+"/"+object.Path)
		default:
			missing = append(missing, object)
		}
	}
	downloads, err := c.download(ctx, connection, bucket, missing)
	if err != nil {
		return nil, err
	}
	for i, object := range missing {
		next[object.Path] = downloads[i].MirroredObject
	}
	if len(missing) > 0 || len(next) != len(held) {
		err = c.switchMirror(connection.Folder(), held, next, downloads)
	}
	return slices.Sorted(maps.Keys(next)), err
}

// wantedObjects keeps the tables and the documents, and passes over what the import of a folder would.
func wantedObjects(connection catalog.Connection, objects []source.Object) (wanted []source.Object, err error) {
	for _, object := range objects {
		if format := source.LakeFormatOf(object.Key); format != "" {
			return nil, message.Error(engine.CodeFileUnreadable, "parts/lake_folder", connection.URL, format)
		}
		if source.KindOf(object.Path) == "" && !extract.IsDocument(object.Path) {
			continue
		}
		if !fs.ValidPath(object.Path) || strings.ContainsRune(object.Path, 0) {
			return nil, message.Error(source.CodeRefused, "connection/key_is_no_path", object.Key)
		}
		if !slices.ContainsFunc(strings.Split(object.Path, "/"), source.IsWritersOwn) {
			wanted = append(wanted, object)
		}
	}
	if len(wanted) == 0 {
		return nil, message.Error(source.CodeRefused, "connection/no_objects", connection.URL)
	}
	return wanted, nil
}

// A download is an object's copy, in a file that is not yet in its place.
type download struct {
	store.MirroredObject
	file, path string
}

func (c *change) download(
	ctx context.Context, connection catalog.Connection, bucket source.Bucket, objects []source.Object,
) ([]download, error) {
	state := engine.Progress{Step: phrase.Of("progress/copying", connection.URL)}
	for _, object := range objects {
		state.Total += object.Size
	}
	if err := os.MkdirAll(c.path(incomingDir), 0o755); err != nil {
		return nil, err
	}
	if len(objects) > 0 {
		c.scratch.progress(state)
	}
	var done atomic.Int64
	downloads := make([]download, len(objects))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelDownloads)
	for i, object := range objects {
		group.Go(func() error {
			file, err := os.Create(filepath.Join(c.path(incomingDir), engine.NewID("object")))
			if err != nil {
				return err
			}
			err = bucket.Download(ctx, object, writerFunc(func(block []byte) (int, error) {
				now := state
				now.Done = done.Add(int64(len(block)))
				c.scratch.progress(now)
				return file.Write(block)
			}))
			info, unknown := file.Stat()
			if err := errors.Join(err, unknown, file.Sync(), file.Close()); err != nil {
				return err
			}
			copied := store.MirroredObject{ETag: object.ETag, Size: object.Size, Modified: info.ModTime()}
			downloads[i] = download{MirroredObject: copied, file: file.Name(), path: object.Path}
			return nil
		})
	}
	return downloads, group.Wait()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(block []byte) (int, error) { return f(block) }

// switchMirror first records the old and the new files as Flash's own, so that after a crash it may delete either.
func (c *change) switchMirror(folder string, held, next store.Mirror, downloads []download) error {
	record := func(mirror store.Mirror) error {
		return c.DB.Update(func(tx *store.Tx) error { return store.Mirrors.Put(tx, folder, mirror) })
	}
	both := maps.Clone(next)
	maps.Copy(both, held)
	err := record(both)
	for within := range held {
		if _, isKept := next[within]; !isKept && err == nil {
			err = os.RemoveAll(c.path(path.Join(folder, within)))
		}
	}
	for i := 0; i < len(downloads) && err == nil; i++ {
		target := c.path(path.Join(folder, downloads[i].path))
		err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.Rename(downloads[i].file, target))
	}
	if err != nil {
		return err
	}
	return record(next)
}
