package ingest

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A refresh runs with nobody watching. These checks keep the old versions wherever the new ones would give other
// figures, or other rows under a rule, without anyone having been asked.

// checkStaysTyped refuses a column that had numbers or dates and would now be text, which sorts and compares otherwise.
func (t *tableCopy) checkStaysTyped(ctx context.Context, measured source.Selection) error {
	if t.table.Current.Rows == 0 {
		return nil
	}
	for at, column := range measured.Columns {
		was := typeIn(t.last.Columns, column.Name)
		isLost := column.Arrival == source.Binary || was.Kind != sql.Varchar && column.Type.Kind == sql.Varchar
		if was.Kind == sql.Null || !isLost || isWantedAsText(t.source, column.Name) {
			continue
		}
		row := int64(0)
		err := t.db.Read(ctx, measured, func(values [][]byte) error {
			row++
			if values[at] == nil || couldBe(string(values[at]), was) {
				return nil
			}
			return message.Error(source.CodeValue, "connection/value_does_not_fit", t.source.TableName(), column.Name,
				t.nameRow(measured.Columns, values, row), t.quoted(string(values[at])), was)
		})
		if err == nil {
			err = message.Error(source.CodeChanged, "connection/type_gone", t.source.TableName(), column.Name, was)
		}
		return err
	}
	return nil
}

// couldBe reports whether a value by itself is one of a kind of type.
func couldBe(value string, typ sql.Type) bool {
	switch {
	case typ.IsTemporal():
		_, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))])
		return err == nil
	case typ.Kind == sql.Decimal:
		number, _, err := apd.NewFromString(value)
		return err == nil && max(number.NumDigits(), -int64(number.Exponent)) <= sql.MaxPrecision
	case typ.IsNumeric():
		_, err := strconv.ParseFloat(value, 64)
		return err == nil
	}
	return true
}

// finishCopy refuses a version that lacks a column which the table's key, a link or a rule depends on.
func (c *change) finishCopy(v *versionBuild) error {
	v.record.Copy = v.copied
	declared, name, was := &c.snapshot.Catalog, v.source.TableName(), v.table.Current.Columns
	needed := slices.Clone(v.source.Key)
	for _, link := range declared.Ontology(v.source.OntologyName()).Links {
		for _, end := range link.Ends() {
			table, column := declared.LinkEnd(v.source.OntologyName(), end)
			if table.ID == v.source.ID && !link.StopsGuess() {
				needed = append(needed, column)
			}
		}
	}
	for _, column := range needed {
		if typeIn(was, column).Kind != sql.Null && typeIn(v.Columns, column).Kind == sql.Null {
			return message.Error(source.CodeChanged, "connection/key_column_gone", name, column)
		}
	}
	dir, err := c.DB.Directory()
	if err != nil || v.table.ID == 0 {
		return err
	}
	// On a column of another kind, a rule may still be valid, and match other rows.
	alike := slices.DeleteFunc(slices.Clone(v.Columns), func(column store.Column) bool {
		before := typeIn(was, column.Name)
		return v.table.Current.Rows > 0 && before.Kind != sql.Null && !areRelated(before, typeIn(v.Columns, column.Name))
	})
	if losing := c.Access.UsersLosing(dir, v.table, alike); len(losing) > 0 {
		return message.Error(source.CodeChanged, "connection/rule_column_gone", name, someOf(losing))
	}
	return nil
}

// confirm refuses a snapshot that has not held, and a link that no longer joins what the database joins.
func (db *database) confirm(ctx context.Context, c *change) error {
	if err := db.Confirm(ctx); err != nil {
		return err
	}
	for _, ontology := range db.catalog.Ontologies.Ontologies {
		for _, link := range ontology.Links {
			unmatched, err := db.unmatchedRows(ctx, c, ontology.ID, link, false)
			if err == nil && unmatched > 0 {
				err = message.Error(source.CodeChanged, "connection/link_needs_collation", link.From, link.To, unmatched)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// unmatchedRows counts the rows that a link would lose only because the copy compares text exactly, where its database
// ignores letter case and padding. Unless always is set, it looks only where one of the two tables has a new version.
func (db *database) unmatchedRows(
	ctx context.Context, c *change, ontology string, link catalog.Link, always bool,
) (int64, error) {
	var ends []string
	for _, end := range link.Ends() {
		declared, name := db.catalog.LinkEnd(ontology, end)
		isLoose := func(column source.Column) bool {
			return column.IgnoresCase && sameNames([]string{column.Name}, []string{name})
		}
		version, isNew, err := c.nextVersionOf(declared.ID)
		at := engine.IndexFold(engine.Map(version.Columns, func(column store.Column) string { return column.Name }), name)
		if err != nil || at < 0 || len(version.Parts) == 0 || !slices.ContainsFunc(db.tables[declared.ID].Columns, isLoose) {
			return 0, err
		}
		always = always || isNew
		ends = append(ends, fmt.Sprintf("(SELECT CAST(%s AS VARCHAR) AS v FROM %s)",
			version.Columns[at].Stored, sql.DuckRows(c.Root, version)))
	}
	if len(ends) < 2 || !always {
		return 0, nil
	}
	const query = "SELECT count(*) FROM %[1]s AS own ANTI JOIN %[2]s AS exact USING (v)" +
		" SEMI JOIN %[2]s AS loose ON lower(strip_accents(rtrim(own.v))) = lower(strip_accents(rtrim(loose.v)))"
	counted, err := c.scratch.rows(ctx, fmt.Sprintf(query, ends[0], ends[1]))
	if err != nil {
		return 0, err
	}
	return counted[0][0].(int64), nil
}

// nextVersionOf returns the version that a source will have once the change is published.
func (c *change) nextVersionOf(sourceID string) (_ store.TableVersion, isNew bool, _ error) {
	for _, v := range c.ready {
		if v.source.ID == sourceID {
			return v.TableVersion, true, nil
		}
	}
	dir, err := c.DB.Directory()
	if err != nil {
		return store.TableVersion{}, false, err
	}
	table, _ := dir.TableOf(sourceID)
	return table.Current, false, nil
}
