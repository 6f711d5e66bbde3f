package ingest

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

func originKey(sourceID, path string) string { return strings.ToLower(sourceID) + "\x00" + path }

// An attachment makes a source read the files of one import.
type attachment struct {
	*versionBuild
	catalog *catalog.Catalog
	req     ImportRequest
	reader  *catalog.Reader
	// held are the source's inputs so far.
	held []input
	// copies tells which copy in data/ each imported path became.
	copies map[string]store.Origin
	// takesMore is set where a file needs no word from the user to join the table.
	takesMore bool
	// place is where in the reader's list the next new file goes, or -1 for its end.
	place int
	// byOrigin spares copying a workbook for each of its sheets.
	byOrigin map[string]*stagedFile
}

// newAttachment first takes out of the source what the import replaces.
func (c *change) newAttachment(v *versionBuild, req ImportRequest) (a *attachment, err error) {
	a = &attachment{
		versionBuild: v, catalog: &c.snapshot.Catalog, req: req, reader: &v.source.Reader,
		takesMore: req.Append, place: -1, byOrigin: map[string]*stagedFile{},
	}
	a.copies, err = c.originsOf(v.source.ID)
	if err != nil {
		return nil, err
	}
	if req.Replace && req.File == "" || len(a.reader.Files) == 0 && !v.source.IsLive() && !v.source.IsCopied() {
		if req.File != "" {
			return nil, message.Error(CodeNoSource, "ingest/no_table", v.source.TableName(), "")
		}
		v.startsOver, v.drops.isReplace = true, req.Replace
		a.takesMore = req.Append || req.Name != ""
		a.replaced, *a.reader = *a.reader, catalog.Reader{}
		return a, nil
	}
	switch {
	case v.source.IsLive():
		return nil, message.Error(engine.CodeNameTaken, "parts/live_table_takes_no_file", v.source.TableName())
	case c.snapshot.ConnectionOf(v.source) != nil:
		return nil, message.Error(engine.CodeNameTaken, "connection/table_takes_no_file", v.source.TableName())
	case req.File != "":
		a.takesMore, v.drops.isReplace = true, true
		a.replaced = a.reader.Clone()
		a.place, err = v.takeOut(req.File, "", a.copies)
	case req.IsOneFolder() && !req.Append:
		a.followFolder(filepath.Clean(req.Paths[0]))
	}
	if err != nil {
		return nil, err
	}
	a.held, err = v.heldInputs()
	return a, err
}

func (s *Service) originsOf(sourceID string) (map[string]store.Origin, error) {
	origins, prefix := map[string]store.Origin{}, originKey(sourceID, "")
	return origins, s.DB.View(func(tx *store.Tx) error {
		return store.Origins.Each(tx, prefix, func(key string, origin store.Origin) error {
			origins[strings.TrimPrefix(key, prefix)] = origin
			return nil
		})
	})
}

// heldInputs lists the source's inputs. It passes over a file that is missing, which this import may bring back.
func (v *versionBuild) heldInputs() ([]input, error) {
	paths, err := v.source.Reader.Paths(v.service.Root)
	if err != nil {
		return nil, err
	}
	files, err := source.Fingerprints(v.service.Root, paths, v.table.Current.Inputs)
	v.known = files
	return v.service.inputsOf(v.source.Reader, files), err
}

// followFolder lets a folder that comes again bring new files, and takes out those that it no longer has.
func (a *attachment) followFolder(folder string) {
	for origin, known := range a.copies {
		if !strings.HasPrefix(origin, folder+string(filepath.Separator)) || !a.reader.Reads(known.Copy) {
			continue
		}
		a.takesMore = true
		if isGone(origin) {
			a.drops.isReplace = true
			a.reader.Drop(known.Copy)
		}
	}
}

// attach stages a file and makes the source read it.
//
//  1. Find the copy that an earlier import made of the same path. If the source still reads it, the file comes again.
//  2. The first file of a source sets the reader's options.
//  3. A file that comes again takes the place of its earlier copy, and its flags correct that one's reading. With
//     --append, other content or another sheet is one more file instead.
//  4. Any other file is added, if the user has said so, with a reading of its own.
func (a *attachment) attach(ctx context.Context, file arrival) error {
	if source.KindOf(file.path) == "" {
		return unknownKind(file.path)
	}
	staged, err := a.stageOnce(ctx, file)
	if err != nil {
		return err
	}
	given := catalog.FileReading{Kind: source.KindOf(file.path), ReadOptions: a.req.Options}
	given.Types = nil
	if file.sheet != "" {
		given.Sheet = file.sheet
	}
	a.reader.Types = overlay(a.reader.ReadOptions, a.req.Options).Types
	a.reader.FolderColumns = a.reader.FolderColumns || len(source.FolderColumns(staged.name)) > 0
	earlier := a.copies[file.path]
	if staged.Path != "" {
		earlier = store.Origin{Copy: staged.Path, SHA256: staged.SHA256}
	}
	switch {
	case a.reader.Kind == "":
		a.reader.Kind, a.reader.ReadOptions = given.Kind, overlay(a.reader.ReadOptions, given.ReadOptions)
	case a.reader.Reads(earlier.Copy) && (!a.req.Append || earlier.SHA256 == staged.SHA256):
		return a.comeAgain(ctx, staged, given, earlier)
	case !a.takesMore:
		return message.Error(engine.CodeNameTaken, "ingest/name_taken", a.source.TableName())
	}
	return a.add(ctx, staged, given, earlier)
}

func (a *attachment) stageOnce(ctx context.Context, file arrival) (staged *stagedFile, err error) {
	if a.byOrigin[file.path] == nil {
		// A single file takes columns from its folders only where the table has such columns.
		keepsFolders := file.folder != "" && a.req.Name != "" || a.reader.FolderColumns
		a.byOrigin[file.path], err = a.service.stage(ctx, file, keepsFolders, a.progress)
	}
	return a.byOrigin[file.path], err
}

// comeAgain puts a file in the place of its earlier copy.
func (a *attachment) comeAgain(
	ctx context.Context, staged *stagedFile, given catalog.FileReading, earlier store.Origin,
) error {
	readings := a.reader.ReadingsOf(earlier.Copy)
	if err := a.placeOver(staged, earlier); err != nil {
		return err
	}
	at, err := a.readingMeant(ctx, staged, readings, given)
	switch {
	case err != nil:
		return err
	case at < 0 && (a.takesMore || a.req.AllSheets && a.req.Name != ""):
		return a.add(ctx, staged, given, earlier)
	case at < 0 && len(readings) > 1:
		return message.Error(engine.CodeNameTaken, "parts/sheet_not_held", a.source.TableName(), given.Sheet)
	}
	for i := range readings {
		// Flags without a sheet hold for every sheet of the file.
		if i == max(at, 0) || given.Sheet == "" && given.Member == "" {
			readings[i].ReadOptions = overlay(readings[i].ReadOptions, given.ReadOptions)
			readings[i].Types = nil
		}
	}
	isOnlyFile := len(a.held) <= 1 && len(a.reader.Files) == 1 && len(a.reader.PerFile) == 0 && !a.takesMore
	if isOnlyFile {
		a.reader.ReadOptions = overlay(a.reader.ReadOptions, given.ReadOptions)
	}
	a.reader.SetReadings(staged.Path, readings...)
	return nil
}

// readingMeant finds which of a file's readings is of the sheet or member that the user names, or returns -1.
func (a *attachment) readingMeant(
	ctx context.Context, staged *stagedFile, readings []catalog.FileReading, given catalog.FileReading,
) (int, error) {
	if given.Sheet == "" && given.Member == "" {
		return 0, nil
	}
	for i, reading := range readings {
		isSame, err := a.selectSame(ctx, staged, reading, given)
		if isSame || err != nil {
			return i, err
		}
	}
	return -1, nil
}

// selectSame reports whether two readings of a staged file take the same sheet or member from it.
func (a *attachment) selectSame(ctx context.Context, staged *stagedFile, one, other catalog.FileReading) (bool, error) {
	if one.Member != "" && other.Member != "" && one.Member != other.Member {
		return false, nil
	}
	if one.Sheet == other.Sheet || !source.IsWorkbook(other.Kind) {
		return one.Sheet == "" || other.Sheet == "" || strings.EqualFold(one.Sheet, other.Sheet), nil
	}
	if staged.sheets == nil {
		sheets, err := a.listSheets(ctx, input{name: staged.name, path: staged.path})
		if err != nil {
			return false, err
		}
		staged.sheets = &sheets
	}
	first, errFirst := staged.sheets.Choose(one.Sheet)
	second, errSecond := staged.sheets.Choose(other.Sheet)
	return errFirst == nil && errSecond == nil && first == second, nil
}

// add makes the source read one more file, or one more sheet of a file.
func (a *attachment) add(
	ctx context.Context, staged *stagedFile, given catalog.FileReading, earlier store.Origin,
) error {
	if err := a.placeAnew(staged, earlier); err != nil {
		return err
	}
	given.File = staged.Path
	in := a.inputWith(given)
	if len(a.held) > 0 || a.place >= 0 {
		var err error
		in, err = a.chooseReading(ctx, in)
		if err != nil {
			return err
		}
	}
	if err := a.refuseTwin(ctx, staged, in); err != nil {
		return err
	}
	a.tellOfEarlierCopy(staged, in)
	var readings []catalog.FileReading
	if slices.ContainsFunc(a.held, func(other input) bool { return other.File == staged.Path }) {
		readings = a.reader.ReadingsOf(staged.Path)
	} else {
		a.reader.Add(staged.Path, a.place)
	}
	a.reader.SetReadings(staged.Path, append(readings, in.FileReading)...)
	a.held = append(a.held, in)
	return nil
}

// tellOfEarlierCopy warns where a path is appended anew: a file that has grown would bring its old rows twice.
func (a *attachment) tellOfEarlierCopy(staged *stagedFile, in input) {
	if !a.reader.Reads(a.copies[staged.origin].Copy) {
		return
	}
	isEarlierCopy := func(other input) bool {
		isNamesake := other.File != staged.Path && filepath.Base(other.File) == filepath.Base(staged.Path)
		return isNamesake && (other.Sheet == "" || in.Sheet == "" || strings.EqualFold(other.Sheet, in.Sheet))
	}
	if slices.ContainsFunc(a.held, isEarlierCopy) {
		a.decide(phrase.Of("parts/appended_again", in.name))
	}
}

// inputWith returns the input that a staged file is with a reading.
func (a *attachment) inputWith(reading catalog.FileReading) input {
	return a.fromStage(a.service.inputOf(*a.reader, reading, a.staged[reading.File].InputFile))
}

// refuseTwin refuses content that the table holds already. A folder may have twins, as days with the same sales are.
func (a *attachment) refuseTwin(ctx context.Context, staged *stagedFile, in input) error {
	for _, other := range a.held {
		if other.fingerprint.SHA256 != staged.SHA256 || !slices.Equal(other.folders, in.folders) {
			continue
		}
		isSame, err := a.selectSame(ctx, staged, other.FileReading, in.FileReading)
		switch {
		case err != nil:
			return err
		case isSame && a.req.IsOneFolder() && !a.req.Append:
			a.decide(phrase.Of("parts/twin_in_folder", in.name, other.name))
			return nil
		case isSame:
			return message.Error(engine.CodeNameTaken, "ingest/appended_twice", a.source.TableName(), other.File)
		}
	}
	return nil
}
