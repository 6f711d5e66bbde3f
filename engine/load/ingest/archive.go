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
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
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
	return message.Error(CodeUnsupported, "ingest/unpacks_too_large", in.name, humanize.IBytes(uint64(limit)))
}

// unpack returns the files that an input holds, and the kind to read them as.
func (b *build) unpack(ctx context.Context, in input) (files []input, kind string, err error) {
	files = []input{in}
	kind = in.Kind
	switch {
	case source.HasExtension(in.name, ".gz"):
		files[0], err = b.gunzip(ctx, in)
	case source.HasExtension(in.name, ".zip") || kind == source.Zip:
		files, err = b.unzip(ctx, in, kind)
	}
	if grid.IsFilesFault(ctx, err) {
		err = message.Error(engine.CodeFileUnreadable, "ingest/bad_archive", in.name, err)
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
	out = in
	err = withInput(ctx, in, "progress/unpacking", b.progress, func(packed io.Reader) error {
		content, err := gzip.NewReader(packed)
		if err != nil {
			return err
		}
		size := int64(0)
		out.path, size, err = b.saveScratch(io.LimitReader(content, limit+1))
		if size > limit {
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
	members, err := chooseMembers(in, archive.File, kind)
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
		b.decide(phrase.Of("ingest/member_read", member.Name))
		content, err := member.Open()
		if err != nil {
			return nil, err
		}
		file := in
		file.name += "/" + member.Name
		file.path, _, err = b.saveScratch(content)
		if err := errors.Join(err, content.Close(), ctx.Err()); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// chooseMembers picks the archive's only table, or those of one kind that the user's pattern matches.
func chooseMembers(in input, all []*zip.File, kind string) ([]*zip.File, error) {
	var tables []string
	var chosen []*zip.File
	for _, file := range all {
		if !isTableMember(file.Name, kind) {
			continue
		}
		tables = append(tables, file.Name)
		if in.Member == "" || matchesMember(in.Member, file.Name) {
			chosen = append(chosen, file)
		}
	}
	// Archives that were imported before these two kinds could be read must still give the same table.
	isLateKind := func(file *zip.File) bool { return slices.Contains([]string{"xls", "ods"}, source.KindOf(file.Name)) }
	if others := slices.DeleteFunc(slices.Clone(chosen), isLateKind); len(others) > 0 {
		chosen = others
	}
	kinds := map[string]bool{}
	for _, file := range chosen {
		kinds[source.KindOf(file.Name)] = true
	}
	switch {
	case len(tables) == 0:
		return nil, message.Error(CodeUnsupported, "ingest/archive_without_table", in.name)
	case len(kinds) != 1 || in.Member == "" && len(chosen) > 1:
		listed := message.Quoted(tables[:min(len(tables), message.MaxListedNames)])
		return nil, message.Error(CodeAmbiguous, "ingest/several_members", in.name, message.Commas(listed))
	}
	return chosen, nil
}

// isTableMember reports whether a reader of the kind can read a member of an archive as it is.
func isTableMember(name, kind string) bool {
	own := source.KindOf(name)
	isPacked := own == source.Zip || source.HasExtension(name, ".gz")
	isHidden := strings.HasPrefix(path.Base(name), ".")
	return own != "" && !isPacked && !isHidden && (kind == source.Zip || own == kind)
}

func matchesMember(pattern, name string) bool {
	patterns := catalog.Patterns{pattern}
	return patterns.Cover(name) || doublestar.MatchUnvalidated(pattern, path.Base(name))
}
