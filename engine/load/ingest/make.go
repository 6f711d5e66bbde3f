package ingest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A making is a table version on its way. It reuses whatever of the last one is still right:
// what a file's columns are like, a unit's rows, and a unit's share of each rollup.
type making struct {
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

// A unit is inputs that are computed together.
type unit struct {
	store.Unit
	inputs []int
	// offset is where its rows start in the last version, or -1 if they are not there.
	offset int64
	rows   piece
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

// make writes a source's next version in a scratch folder. Call discard on the result once it is published or given up.
func (s *Service) make(ctx context.Context, snapshot catalog.Snapshot, source catalog.Source, files []input, inputs []store.InputFile, req RunRequest, progress engine.Reporter) (m *making, err error) {
	m = &making{service: s, source: source, files: files, opened: map[int][]part{}, moves: map[string]string{}, lastUnits: map[string]unit{}}
	m.Inputs, m.record = inputs, store.Build{Reading: s.reading(source), Shapes: map[string]json.RawMessage{}}
	if !req.Force {
		if m.last, m.lastRecord, err = s.lastBuild(source); err != nil {
			return nil, err
		}
	}
	if m.build, err = s.newBuild(s.path(store.TempDir), source.Reader, progress); err != nil {
		return nil, err
	}
	m.discreet = req.Discreet
	err = m.run(ctx, &snapshot.Catalog)
	if invalid, ok := errors.AsType[*catalog.Error](err); ok {
		err = snapshot.Reject(invalid.Issues)
	}
	if err != nil {
		m.discard()
		return nil, err
	}
	return m, nil
}

func (m *making) run(ctx context.Context, c *catalog.Catalog) (err error) {
	if err := m.settleSchema(ctx); err != nil {
		return err
	}
	index := slices.IndexFunc(c.Pipelines.Sources, func(other catalog.Source) bool { return other.ID == m.source.ID })
	if m.pipeline, err = planTransforms(m.source, index, m.record.Read); err != nil {
		return err
	}
	m.Columns = m.pipeline.columns
	rollups, issues := metric.Rollups(c, m.source, m.Columns)
	if issues != nil {
		return &catalog.Error{Issues: m.blameOddValues(issues)}
	}

	units := m.units()
	for i := range units {
		if err := m.makeUnit(ctx, &units[i], rollups); err != nil {
			return err
		}
		m.Rows, m.record.Units = m.Rows+units[i].Rows, append(m.record.Units, units[i].Unit)
	}
	same := slices.EqualFunc(m.record.Units, m.lastRecord.Units, func(a, b store.Unit) bool { return a.Key == b.Key })
	for _, rollup := range rollups {
		if err := m.makeRollup(ctx, rollup, units, same); err != nil {
			return err
		}
	}
	switch {
	case m.source.Retain == catalog.RetainAggregates:
	case same && units[0].offset >= 0:
		m.File = m.last.File
	default:
		return m.makeRows(ctx, units)
	}
	return nil
}

func (m *making) partsOf(ctx context.Context, i int) (parts []part, err error) {
	if m.opened[i] == nil {
		m.opened[i], err = m.open(ctx, m.files[i])
	}
	return m.opened[i], err
}

func (m *making) settleSchema(ctx context.Context) (err error) {
	var all []part
	for i, file := range m.files {
		var shapes [][]shape
		hash := m.Inputs[i].SHA256
		if json.Unmarshal(m.lastRecord.Shapes[hash], &shapes) != nil {
			parts, err := m.partsOf(ctx, i)
			if err != nil {
				return err
			}
			shapes = engine.Map(parts, func(p part) []shape { return p.shapes })
		}
		m.record.Shapes[hash], _ = json.Marshal(shapes) // plain data always marshals
		all = append(all, engine.Map(shapes, func(own []shape) part { return part{input: file, shapes: own} })...)
	}
	m.schema, err = m.settle(all)
	m.record.Read = m.schema.columns()
	return err
}

// units makes each input a unit, unless duplicates must be found across them.
func (m *making) units() (units []unit) {
	offset := int64(0)
	for _, last := range m.lastRecord.Units {
		m.lastUnits[last.Key], offset = unit{Unit: last, offset: offset}, offset+last.Rows
	}
	together := slices.ContainsFunc(m.source.Transforms, func(t catalog.Transform) bool { return t.Kind == "dedup" })
	for i := range m.files {
		if i == 0 || !together {
			units = append(units, unit{offset: -1})
		}
		units[len(units)-1].inputs = append(units[len(units)-1].inputs, i)
	}
	recipe, hasRows := hashOf(m.service.recipe(m.source), m.record.Read), !m.service.isLost(m.last.File)
	for i := range units {
		u := &units[i]
		u.Key, u.Partials = hashOf(recipe, engine.Map(u.inputs, func(i int) string { return m.Inputs[i].SHA256 })), map[string]store.Rollup{}
		if last, known := m.lastUnits[u.Key]; known {
			if u.Rows = last.Rows; hasRows {
				u.offset = last.offset
			}
		}
	}
	return units
}

// rowsOf returns a unit's rows: from the last version where they are in it, and else from its files.
func (m *making) rowsOf(ctx context.Context, u *unit) (_ piece, err error) {
	if u.rows.path != "" {
		return u.rows, nil
	}
	if u.offset >= 0 {
		u.rows, err = m.lastRows(ctx, u.offset, u.Rows)
		return u.rows, err
	}
	var parts []part
	for _, i := range u.inputs {
		more, err := m.partsOf(ctx, i)
		if err != nil {
			return piece{}, err
		}
		parts = append(parts, more...)
	}
	u.rows, err = m.load(ctx, parts, m.schema, m.pipeline)
	u.Rows = u.rows.rows
	return u.rows, err
}

func (m *making) lastRows(ctx context.Context, offset, count int64) (piece, error) {
	path := m.service.path(m.last.File)
	if count == m.last.Rows {
		return piece{path, count}, nil
	}
	return m.write(ctx, fmt.Sprintf("SELECT * EXCLUDE file_row_number FROM read_parquet(%s, hive_partitioning = false, file_row_number = true) WHERE file_row_number BETWEEN %d AND %d",
		sql.DuckPath(path), offset, offset+count-1))
}

// keep returns the place in the workspace of a piece, which a new one gets at publishing.
func (m *making) keep(p piece) string {
	if !strings.HasPrefix(p.path, m.dir) {
		return strings.TrimPrefix(p.path, m.service.path("")+"/")
	}
	if m.moves[p.path] == "" {
		m.moves[p.path] = store.TablesDir + "/" + engine.NewID("version") + ".parquet"
	}
	return m.moves[p.path]
}

// locate undoes keep.
func (m *making) locate(file string, rows int64) piece {
	for scratch, place := range m.moves {
		if place == file {
			return piece{scratch, rows}
		}
	}
	return piece{m.service.path(file), rows}
}

func (m *making) makeUnit(ctx context.Context, u *unit, rollups []metric.Rollup) error {
	last, known := m.lastUnits[u.Key]
	if !known {
		if _, err := m.rowsOf(ctx, u); err != nil {
			return err
		}
	}
	for _, rollup := range rollups {
		if partial := last.Partials[rollup.Recipe]; !m.service.isLost(partial.File) {
			u.Partials[rollup.Recipe] = partial
		}
		if u.Partials[rollup.Recipe].File != "" {
			continue
		}
		rows, err := m.rowsOf(ctx, u)
		if err != nil {
			return err
		}
		partial, err := m.aggregate(ctx, rollup.Build, rows)
		if err != nil {
			return err
		}
		u.Partials[rollup.Recipe] = store.Rollup{File: m.keep(partial), Rows: partial.rows}
	}
	return nil
}

func (m *making) aggregate(ctx context.Context, emit func(file string) (string, error), from piece) (piece, error) {
	m.progress(engine.Progress{Step: "Rolling up " + m.source.TableName()})
	query, err := emit(from.path)
	if err != nil {
		return piece{}, err
	}
	written, err := m.write(ctx, query)
	return written, m.unreadable(ctx, input{name: m.source.TableName(), path: from.path}, err)
}

func (m *making) makeRollup(ctx context.Context, rollup metric.Rollup, units []unit, sameUnits bool) error {
	made := rollup.Rollup
	if i := slices.IndexFunc(m.last.Rollups, func(last store.Rollup) bool { return last.Recipe == made.Recipe && !m.service.isLost(last.File) }); sameUnits && i >= 0 {
		made.File, made.Rows = m.last.Rollups[i].File, m.last.Rollups[i].Rows
		m.Rollups = append(m.Rollups, made)
		return nil
	}
	merged, err := m.join(ctx, engine.Map(units, func(u unit) piece { return m.locate(u.Partials[made.Recipe].File, u.Partials[made.Recipe].Rows) }))
	if err == nil && len(units) > 1 {
		merged, err = m.aggregate(ctx, rollup.Merge, merged)
	}
	made.File, made.Rows = m.keep(merged), merged.rows
	m.Rollups, m.builtRollups = append(m.Rollups, made), m.builtRollups+1
	return err
}

// makeRows writes the version's rows, copying those of neighbouring old units in one go.
func (m *making) makeRows(ctx context.Context, units []unit) error {
	var pieces []piece
	for i := 0; i < len(units); i++ {
		run := units[i]
		for ; run.offset >= 0 && i+1 < len(units) && units[i+1].offset == run.offset+run.Rows; i++ {
			run.Rows, run.rows = run.Rows+units[i+1].Rows, piece{}
		}
		rows, err := m.rowsOf(ctx, &run)
		if err != nil {
			return err
		}
		pieces = append(pieces, rows)
	}
	all, err := m.join(ctx, pieces)
	m.File = m.keep(all)
	return err
}
