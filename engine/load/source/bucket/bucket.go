// Package bucket reads objects from S3 and the stores that speak its protocol. It never writes to them.
package bucket

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/minio/minio-go/v7"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

const (
	awsEndpoint = "https://s3.amazonaws.com"
	maxTries    = 3
	// MaxObjects bounds the objects that one connection may name.
	MaxObjects = 100_000
)

type bucket struct {
	connection catalog.Connection
	client     minio.Core
	// name is the bucket's, and wanted is an object, a folder or a glob in it.
	name, wanted string
}

// Open returns the objects that a connection names. Nothing is asked of the store before List.
func Open(_ context.Context, c catalog.Connection, secret source.Secret) (source.Bucket, error) {
	address := cmp.Or(c.Endpoint, awsEndpoint)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	endpoint, err := url.Parse(address)
	if err != nil || strings.Trim(endpoint.Path, "/") != "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, message.Error(engine.CodeInvalidArgument, "connection/bad_endpoint", c.Endpoint)
	}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds: findKeys(c, secret.Environment), Secure: endpoint.Scheme == "https", Region: c.Region,
		MaxRetries: maxTries,
	})
	if err != nil {
		return nil, message.Error(engine.CodeInvalidArgument, "connection/bad_endpoint", c.Endpoint).Because(err)
	}
	b := &bucket{connection: c, client: *client}
	b.name, b.wanted, _ = strings.Cut(c.Path(), "/")
	return b, nil
}

// pathOf returns where an object goes in the copy, or "" if it is not wanted. "sales" does not take "sales_old/".
func (b *bucket) pathOf(key string) string {
	folder := strings.TrimPrefix(strings.TrimSuffix(b.wanted, "/")+"/", "/")
	switch {
	case strings.HasSuffix(key, "/"):
		return ""
	case key == b.wanted:
		return path.Base(key)
	case strings.HasPrefix(key, folder):
		// The key=value folders that lead to the objects are columns of theirs too.
		return strings.TrimPrefix(source.ColumnFolders(path.Clean(folder))+"/", "/") + key[len(folder):]
	case doublestar.MatchUnvalidated(b.wanted, key):
		return key[strings.LastIndex(b.fixedStart(), "/")+1:]
	}
	return ""
}

// fixedStart is what the key of every wanted object starts with.
func (b *bucket) fixedStart() string {
	if at := strings.IndexAny(b.wanted, "*?[{"); at >= 0 {
		return b.wanted[:at]
	}
	return b.wanted
}

func (b *bucket) List(ctx context.Context) (objects []source.Object, err error) {
	watched, dog, stop := source.Watch(ctx, b.connection.SilenceLimit())
	defer stop()
	options := minio.ListObjectsOptions{Prefix: b.fixedStart(), Recursive: true}
	for info := range b.client.ListObjectsIter(watched, b.name, options) {
		dog.Pause()
		dog.Resume()
		if info.Err != nil {
			return nil, b.explain(ctx, watched, info.Err)
		}
		if within := b.pathOf(info.Key); within != "" {
			objects = append(objects, source.Object{Key: info.Key, Path: within, ETag: info.ETag, Size: info.Size})
		}
		if len(objects) > MaxObjects {
			return nil, message.Error(engine.CodeTooLarge, "connection/too_many_objects", b.connection.ID, MaxObjects)
		}
	}
	// A listing that is cut short ends without an error, and would pass for deletions.
	if watched.Err() != nil {
		return nil, b.explain(ctx, watched, watched.Err())
	}
	return objects, nil
}

func (b *bucket) Download(ctx context.Context, object source.Object, to io.Writer) error {
	watched, dog, stop := source.Watch(ctx, b.connection.SilenceLimit())
	defer stop()
	var options minio.GetObjectOptions
	_ = options.SetMatchETag(object.ETag) // it fails only where the store gives no ETag
	body, info, _, err := b.client.GetObject(watched, b.name, object.Key, options)
	if err != nil {
		return b.explain(ctx, watched, err)
	}
	defer body.Close()
	// Some stores ignore the condition.
	if info.ETag != object.ETag && object.ETag != "" {
		return b.changed(object.Key)
	}
	out := &watchedWriter{to: to, dog: dog}
	size, err := io.Copy(out, body)
	switch {
	case out.err != nil:
		return out.err
	case err != nil:
		return b.explain(ctx, watched, err)
	case size != object.Size:
		return b.changed(object.Key)
	}
	return nil
}

// A watchedWriter tells a Watchdog of each block, and keeps the disk's failures apart from the store's.
type watchedWriter struct {
	to  io.Writer
	dog *source.Watchdog
	err error
}

func (w *watchedWriter) Write(block []byte) (n int, err error) {
	w.dog.Pause()
	defer w.dog.Resume()
	n, w.err = w.to.Write(block)
	return n, w.err
}

func (b *bucket) changed(key string) error {
	return message.Error(source.CodeUnavailable, "connection/object_changed", b.connection.ID, key).Retry()
}

func (b *bucket) explain(ctx, watched context.Context, err error) error {
	id, answer := b.connection.ID, minio.ToErrorResponse(err)
	says := strings.TrimSuffix(cmp.Or(answer.Message, err.Error()), ".")
	switch status := answer.StatusCode; {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(context.Cause(watched), source.ErrSilent):
		return message.Error(source.CodeUnavailable, "connection/silent", id, b.connection.SilenceLimit()).Retry()
	case status == http.StatusPreconditionFailed || answer.Code == minio.NoSuchKey:
		return b.changed(answer.Key)
	case status == http.StatusForbidden || status == http.StatusUnauthorized:
		return message.Error(source.CodeSignIn, "connection/keys_refused", id, says)
	case status == 0 || status >= http.StatusInternalServerError:
		return message.Error(source.CodeUnavailable, "connection/unreachable", id, says).Retry()
	}
	return message.Error(source.CodeRefused, "connection/bucket_refused", id, says)
}
