package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A versionBuild makes a table's next version in a scratch folder, and reuses whatever of the last one is still right.
//
//  1. Settle the schema from the shapes of every file's columns. Only files with new content are read for that:
//     the last build has the shapes of the others, by hash.
//  2. Compile the transforms over that schema, and the rollups over their result.
//  3. Divide the files into units: one each, or one for all if duplicates are removed across them. A unit's key hashes
//     its content and all that is done to it, so a unit whose key the last build knows has the same rows as then.
//  4. Give each unit its share of each rollup: the last build's, or else one computed from its rows. Those come from
//     the last version's file if they are in it, and from the unit's own files otherwise.
//  5. Merge the shares into rollups, and join the units' rows into one file, unless only aggregates are retained.
//     If no unit has changed, the last version's files serve as they are.
//
// Nothing outside the scratch folder changes until Service.publish.
type versionBuild struct {
	*build
	store.TableVersion
	service *Service
	source  catalog.Source
	files   []input

	last       store.TableVersion
	lastRecord store.Build
	// lastUnits finds a unit of the last version by its key.
	lastUnits map[string]unit

	record   store.Build
	schema   schema
	pipeline pipeline
	// opened holds the parts of the inputs that have been read, by their places.
	opened       map[int][]part
	builtRollups int
	// moves maps each new file to the place that publishing gives it.
	moves map[string]string
}

// lastBuild returns a source's current version, and what can be reused of it if it was read with the same options.
func (s *Service) lastBuild(source catalog.Source) (store.TableVersion, store.Build, error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return store.TableVersion{}, store.Build{}, err
	}
	table, _ := dir.TableOf(source.ID)
	record, _, err := store.Builds.Load(s.DB, table.ID.Key())
	if record.Reading != s.reading(source) {
		record = store.Build{}
	}
	return table.Current, record, err
}

// buildVersion builds a source's next version. inputs are the fingerprints of files.
// Call discard on the result once it is published or given up.
func (s *Service) buildVersion(
	ctx context.Context, snapshot catalog.Snapshot, source catalog.Source, files []input, inputs []store.InputFile,
	req RunRequest, progress engine.Reporter,
) (v *versionBuild, err error) {
	v = &versionBuild{
		service:   s,
		source:    source,
		files:     files,
		opened:    map[int][]part{},
		moves:     map[string]string{},
		lastUnits: map[string]unit{},
	}
	v.Inputs = inputs
	v.record = store.Build{Reading: s.reading(source), Shapes: map[string]json.RawMessage{}}
	if !req.Force {
		v.last, v.lastRecord, err = s.lastBuild(source)
		if err != nil {
			return nil, err
		}
	}
	v.build, err = s.newBuild(s.path(store.TempDir), source.Reader, progress)
	if err != nil {
		return nil, err
	}
	v.discreet = req.Discreet
	err = v.run(ctx, &snapshot.Catalog)
	if invalid, ok := errors.AsType[*catalog.Error](err); ok {
		err = snapshot.Reject(invalid.Issues)
	}
	if err != nil {
		v.discard()
		return nil, err
	}
	return v, nil
}

func (v *versionBuild) run(ctx context.Context, c *catalog.Catalog) (err error) {
	if err := v.settleSchema(ctx); err != nil {
		return err
	}
	index := slices.IndexFunc(c.Pipelines.Sources, func(s catalog.Source) bool { return s.ID == v.source.ID })
	v.pipeline, err = compileTransforms(v.source, index, v.record.Read)
	if err != nil {
		return err
	}
	v.Columns = v.pipeline.columns
	rollups, issues := metric.Rollups(c, v.source, v.Columns)
	if issues != nil {
		return &catalog.Error{Issues: v.blameOddValues(issues)}
	}

	units := v.units()
	for i := range units {
		if err := v.makeUnit(ctx, &units[i], rollups); err != nil {
			return err
		}
		v.Rows += units[i].Rows
		v.record.Units = append(v.record.Units, units[i].Unit)
	}
	haveOneKey := func(a, b store.Unit) bool { return a.Key == b.Key }
	same := slices.EqualFunc(v.record.Units, v.lastRecord.Units, haveOneKey)
	for _, rollup := range rollups {
		if err := v.makeRollup(ctx, rollup, units, same); err != nil {
			return err
		}
	}
	switch {
	case v.source.Retain == catalog.RetainAggregates: // the version has no file of rows
	case same && units[0].offset != notInLast:
		v.File = v.last.File
	default:
		return v.makeRows(ctx, units)
	}
	return nil
}

// partsOf reads the ith input, once.
func (v *versionBuild) partsOf(ctx context.Context, i int) (parts []part, err error) {
	if v.opened[i] == nil {
		v.opened[i], err = v.open(ctx, v.files[i])
	}
	return v.opened[i], err
}

func (v *versionBuild) settleSchema(ctx context.Context) (err error) {
	var all []part
	for i, file := range v.files {
		var shapes [][]shape
		hash := v.Inputs[i].SHA256
		err := json.Unmarshal(v.lastRecord.Shapes[hash], &shapes)
		if err != nil { // the last build did not read this content
			parts, err := v.partsOf(ctx, i)
			if err != nil {
				return err
			}
			shapes = engine.Map(parts, func(p part) []shape { return p.shapes })
		}
		v.record.Shapes[hash], _ = json.Marshal(shapes) // plain data always marshals
		all = append(all, engine.Map(shapes, func(own []shape) part { return part{input: file, shapes: own} })...)
	}
	v.schema, err = v.settle(all)
	if err != nil {
		return err
	}
	v.record.Read = v.schema.columns()
	return nil
}

// keep returns the place in the workspace of a piece, which a new one gets at publishing.
func (v *versionBuild) keep(p piece) string {
	if !strings.HasPrefix(p.path, v.dir) {
		return strings.TrimPrefix(p.path, v.service.path("")+"/")
	}
	if v.moves[p.path] == "" {
		v.moves[p.path] = store.TablesDir + "/" + engine.NewID("version") + ".parquet"
	}
	return v.moves[p.path]
}

// locate undoes keep.
func (v *versionBuild) locate(file string, rows int64) piece {
	for scratch, place := range v.moves {
		if place == file {
			return piece{scratch, rows}
		}
	}
	return piece{v.service.path(file), rows}
}

func (v *versionBuild) aggregate(
	ctx context.Context, emit func(file string) (string, error), from piece,
) (piece, error) {
	v.progress(engine.Progress{Step: phrase.Of("progress/rolling_up", v.source.TableName())})
	query, err := emit(from.path)
	if err != nil {
		return piece{}, err
	}
	written, err := v.write(ctx, query)
	return written, v.unreadable(ctx, input{name: v.source.TableName(), path: from.path}, err)
}

// makeRollup merges the units' shares of a rollup. sameUnits says that they are those of the last version.
func (v *versionBuild) makeRollup(ctx context.Context, rollup metric.Rollup, units []unit, sameUnits bool) error {
	made := rollup.Rollup
	for _, last := range v.last.Rollups {
		if sameUnits && last.Recipe == made.Recipe && !v.service.isLost(last.File) {
			made.File, made.Rows = last.File, last.Rows
			v.Rollups = append(v.Rollups, made)
			return nil
		}
	}
	var shares []piece
	for _, u := range units {
		share := u.Partials[made.Recipe]
		shares = append(shares, v.locate(share.File, share.Rows))
	}
	merged, err := v.join(ctx, shares)
	if err == nil && len(units) > 1 {
		merged, err = v.aggregate(ctx, rollup.Merge, merged)
	}
	made.File = v.keep(merged)
	made.Rows = merged.rows
	v.Rollups = append(v.Rollups, made)
	v.builtRollups++
	return err
}
