package authoring

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

const maxListedSamples = 200

// A Sample names a file in data/ and says how to read it.
type Sample struct {
	Path    string
	Options catalog.ReadOptions
	// AnyKind admits every kind of table, as the Studio does. Otherwise a sample is CSV or Parquet.
	AnyKind bool
}

// A fingerprint tells whether a sample is still the file that it was.
type fingerprint struct {
	target   string
	size     int64
	modified int64
}

func (sample Sample) hasKind() bool {
	if sample.AnyKind {
		return source.ReaderFor(sample.Path, sample.Options).Kind != ""
	}
	return slices.Contains([]string{".csv", ".tsv", ".parquet"}, strings.ToLower(path.Ext(sample.Path)))
}

// locate checks that a sample is a file inside data/, wherever its links lead, and of no ontology outside the Grant.
func (s *Service) locate(r reach, sample Sample) (fingerprint, error) {
	missing := message.Error(CodeSampleNotFound, "authoring/no_sample", sample.Path)
	if !fs.ValidPath(sample.Path) || !strings.HasPrefix(sample.Path, store.DataDir+"/") {
		return fingerprint{}, missing
	}
	data, errData := filepath.EvalSymlinks(filepath.Join(s.Root, store.DataDir))
	target, errTarget := filepath.EvalSymlinks(filepath.Join(s.Root, sample.Path))
	within, errWithin := filepath.Rel(data, target)
	info, errInfo := os.Stat(target)
	if errors.Join(errData, errTarget, errWithin, errInfo) != nil || !filepath.IsLocal(within) || !info.Mode().IsRegular() {
		return fingerprint{}, missing
	}
	target = store.DataDir + "/" + within
	for _, other := range r.rest().Pipelines.Sources {
		if other.Reader.Files.Cover(sample.Path) || other.Reader.Files.Cover(target) {
			return fingerprint{}, missing
		}
	}
	if !sample.hasKind() {
		return fingerprint{}, message.Error(ingest.CodeUnsupported, "authoring/sample_kind", sample.Path)
	}
	return fingerprint{target: target, size: info.Size(), modified: info.ModTime().UnixNano()}, nil
}

// A SampleList names the files that can be sampled.
type SampleList struct {
	Samples   []SampleFile `json:"samples"`
	Truncated bool         `json:"truncated"`
}

// A SampleFile is a file in data/.
type SampleFile struct {
	SamplePath string `json:"samplePath"`
	Bytes      int64  `json:"bytes"`
}

// Samples lists the files that the caller may sample.
func (s *Service) Samples(caller engine.Caller, anyKind bool) (SampleList, error) {
	r, err := s.reach(caller)
	if err != nil {
		return SampleList{}, err
	}
	list := SampleList{Samples: []SampleFile{}}
	err = fs.WalkDir(os.DirFS(s.Root), store.DataDir, func(name string, entry fs.DirEntry, err error) error {
		sample := Sample{Path: name, AnyKind: anyKind}
		hidden := strings.HasPrefix(path.Base(name), ".")
		if err == nil && hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || hidden || !sample.hasKind() {
			return nil //nolint:nilerr // a folder that is absent or closed holds no sample
		}
		found, err := s.locate(r, sample)
		if err != nil {
			return nil //nolint:nilerr // nor is a file that the caller may not sample listed
		}
		if len(list.Samples) == maxListedSamples {
			list.Truncated = true
			return fs.SkipAll
		}
		list.Samples = append(list.Samples, SampleFile{SamplePath: name, Bytes: found.size})
		return nil
	})
	return list, err
}

// Profile describes a sample's first rows, with values of the exampleFields alone.
func (s *Service) Profile(
	ctx context.Context, caller engine.Caller, sample Sample, limit int, exampleFields []string,
) (ingest.Profile, error) {
	r, err := s.reach(caller)
	if err != nil {
		return ingest.Profile{}, err
	}
	limit = cmp.Or(limit, ingest.DefaultSampleRows)
	if limit < 1 || limit > ingest.MaxSampleRows {
		return ingest.Profile{}, message.Error(engine.CodeInvalidArgument, "authoring/sample_size",
			ingest.MaxSampleRows)
	}
	if _, err := s.locate(r, sample); err != nil {
		return ingest.Profile{}, err
	}
	shown := slices.Compact(slices.Sorted(slices.Values(exampleFields)))
	profile, err := s.ingest.Profile(ctx, r.readerOf(sample), limit, shown)
	return profile, cmp.Or(err, s.Audit.Record(caller.Audit(s.Now(), "catalog.sample", sample.Path)))
}

// readerOf reads a sample with the given options, or else with those of a source that already reads it.
func (r reach) readerOf(sample Sample) catalog.Reader {
	for _, source := range r.own().Pipelines.Sources {
		if source.Reader.Files.Cover(sample.Path) && same(sample.Options, catalog.ReadOptions{}) {
			sample.Options = source.Reader.ReadingsOf(sample.Path)[0].ReadOptions
			sample.Options.Types = source.Reader.Types
		}
	}
	return source.ReaderFor(sample.Path, sample.Options)
}
