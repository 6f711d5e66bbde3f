package ingest

import (
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/grid"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
)

// A packed file may unpack to freeExpansion bytes, or to maxExpansion times its size, and never beyond maxUnpacked.
const (
	freeExpansion = 256 << 20
	maxExpansion  = 200
	maxUnpacked   = 64 << 30
)

func expansionLimit(in input) (int64, error) {
	info, err := os.Stat(in.path)
	if err != nil {
		return 0, err
	}
	return min(max(freeExpansion, info.Size()*maxExpansion), maxUnpacked), nil
}

func tooExpansive(in input, limit int64) error {
	return message.Error(CodeUnsupported, "ingest/unpacks_more_than", in.name, humanize.IBytes(uint64(limit)))
}

// unpack returns the files that an input holds, and the kind to read them as.
func (b *build) unpack(ctx context.Context, in input) (files []input, kind string, err error) {
	files, kind = []input{in}, b.reader.Kind
	switch {
	case source.HasExtension(in.name, ".gz"):
		files[0], err = b.gunzip(ctx, in)
	case source.HasExtension(in.name, ".zip") || kind == source.Zip:
		files, err = b.unzip(ctx, in, kind)
	}
	if grid.IsFilesFault(ctx, err) {
		err = message.Error(engine.CodeFileUnreadable, "ingest/cannot_unpacked", in.name, err)
	}
	if err == nil && kind == source.Zip {
		kind = source.KindOf(files[0].name)
	}
	return files, kind, err
}

func (b *build) gunzip(ctx context.Context, in input) (out input, err error) {
	limit, err := expansionLimit(in)
	if err != nil {
		return out, err
	}
	out.name = in.name
	err = withInput(ctx, in, "Unpacking", b.progress, func(packed io.Reader) error {
		content, err := gzip.NewReader(packed)
		if err != nil {
			return err
		}
		size := int64(0)
		if out.path, size, err = b.saveScratch(io.LimitReader(content, limit+1)); size > limit {
			return tooExpansive(in, limit)
		}
		return err
	})
	return out, err
}

func (b *build) saveScratch(content io.Reader) (path string, size int64, err error) {
	file, err := os.CreateTemp(b.dir, "unpacked")
	if err != nil {
		return "", 0, err
	}
	size, err = io.Copy(file, content)
	return file.Name(), size, errors.Join(err, file.Close())
}

func (b *build) unzip(ctx context.Context, in input, kind string) (files []input, err error) {
	limit, err := expansionLimit(in)
	if err != nil {
		return nil, err
	}
	archive, err := zip.OpenReader(in.path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	members, err := b.chooseMembers(in, archive.File, kind)
	if err != nil {
		return nil, err
	}
	left := uint64(limit)
	for _, member := range members {
		// The zip reader fails a member that is longer than it claims.
		if member.UncompressedSize64 > left {
			return nil, tooExpansive(in, limit)
		}
		left -= member.UncompressedSize64
	}
	for _, member := range members {
		b.decide("The archive's %s is read.", member.Name)
		content, err := member.Open()
		if err != nil {
			return nil, err
		}
		file := input{name: in.name + "/" + member.Name}
		file.path, _, err = b.saveScratch(content)
		if err := errors.Join(err, content.Close(), ctx.Err()); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func (b *build) chooseMembers(in input, all []*zip.File, kind string) ([]*zip.File, error) {
	tables := slices.DeleteFunc(slices.Clone(all), func(file *zip.File) bool {
		own := source.KindsByExtension[strings.ToLower(path.Ext(file.Name))]
		return own == "" || own == source.Zip || kind != source.Zip && own != kind || strings.HasPrefix(path.Base(file.Name), ".")
	})
	pattern := b.options.Member
	chosen := slices.DeleteFunc(slices.Clone(tables), func(file *zip.File) bool {
		return pattern != "" && pattern != file.Name && !doublestar.MatchUnvalidated(pattern, file.Name) && !doublestar.MatchUnvalidated(pattern, path.Base(file.Name))
	})
	oneKind := len(chosen) > 0 && !slices.ContainsFunc(chosen, func(file *zip.File) bool { return source.KindOf(file.Name) != source.KindOf(chosen[0].Name) })
	switch {
	case len(tables) == 0:
		return nil, message.Error(CodeUnsupported, "ingest/holds_no_table", in.name)
	case !oneKind || pattern == "" && len(chosen) > 1:
		names := engine.Map(tables[:min(len(tables), 20)], func(file *zip.File) string { return file.Name })
		return nil, message.Error(CodeAmbiguous, "ingest/holds_these_tables", in.name, engine.QuoteList(names, ", "))
	}
	return chosen, nil
}
