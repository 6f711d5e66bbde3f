package database

import (
	"context"
	"fmt"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/rows/sql"
)

var postgresKinds = map[string]sql.Kind{
	"bool": sql.Boolean, "int2": sql.SmallInt, "int4": sql.Int, "int8": sql.BigInt, "oid": sql.BigInt,
	"float4": sql.Float, "float8": sql.Double, "date": sql.Date,
	"text": sql.Varchar, "varchar": sql.Varchar, "name": sql.Varchar,
}

// columns follows each domain down to the type that it is made of.
func (p *postgres) columns(ctx context.Context, regclass string) ([]source.Column, error) {
	rows, err := p.texts(ctx, `
		WITH RECURSIVE base(attnum, type, size) AS (
			SELECT attnum, atttypid, atttypmod FROM pg_catalog.pg_attribute
			WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
			UNION ALL
			SELECT attnum, typbasetype, greatest(size, typtypmod) FROM base JOIN pg_catalog.pg_type t ON t.oid = type
			WHERE typtype = 'd')
		SELECT a.attname, col_description(a.attrelid, a.attnum), format_type(t.oid, size),
			CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace OR t.typname = 'citext' THEN t.typname END, size,
			t.typcategory = 'A', has_column_privilege(a.attrelid, a.attnum, 'SELECT'),
			coalesce((SELECT NOT collisdeterministic FROM pg_catalog.pg_collation WHERE oid = a.attcollation), false)
		FROM base JOIN pg_catalog.pg_type t ON t.oid = type AND typtype <> 'd'
		JOIN pg_catalog.pg_attribute a ON a.attrelid = $1::regclass AND a.attnum = base.attnum
		ORDER BY a.attnum`, regclass)
	return engine.Map(rows, func(row []string) source.Column {
		column := source.Column{Name: row[0], Comment: row[1], Native: row[2], Expression: p.quote(row[0])}
		setPostgresType(&column, row[3], number(row[4]), row[5] == "t")
		column.IgnoresCase = row[3] == "citext" || row[7] == "t"
		if row[6] != "t" {
			column.Arrival = source.Forbidden
		}
		return column
	}), err
}

// setPostgresType takes a built-in type's name, and the modifier in which the server packs its sizes.
func setPostgresType(column *source.Column, name string, modifier int, isArray bool) {
	switch kind, isKnown := postgresKinds[name]; {
	case isKnown:
		column.Type = sql.Type{Kind: kind}
	case name == "bpchar":
		// The server compares it without its padding.
		column.Type, column.Expression = textType, column.Expression+"::text"
	case name == "timestamp" || name == "timestamptz":
		column.Type, column.IsZoned = sql.Type{Kind: sql.DateTime, Scale: modifier}, name == "timestamptz"
		if modifier < 0 {
			column.Type.Scale = sql.MaxTimeScale
		}
	case name == "numeric":
		const header = 4
		precision, scale := (modifier-header)>>16, (modifier-header)&0xffff
		if modifier >= header && precision <= sql.MaxPrecision && scale <= precision {
			column.Type = sql.DecimalType(precision, scale)
		} else {
			column.Arrival = source.Measured
		}
	case name == "money":
		// Its text follows the server's locale.
		column.Arrival, column.Expression = source.Measured, column.Expression+"::numeric"
	case name == "bytea":
		column.Type, column.Arrival, column.Expression = textType, source.Binary, "encode("+column.Expression+", 'hex')"
	case name == "_bytea":
		column.Type, column.Arrival, column.Expression = textType, source.Binary, "to_json("+column.Expression+")"
	case isArray:
		// A value need not have the dimensions that the column declares.
		column.Type, column.Arrival, column.Expression = textType, source.AsText, "to_json("+column.Expression+")"
	default:
		column.Type, column.Arrival = textType, source.AsText
	}
}

// Measure counts the digits of the numbers whose type sets no bound that a DECIMAL holds.
// NaN and the infinities have no scale, so they count for nothing here, and are refused as they are read.
func (p *postgres) Measure(ctx context.Context, rows *source.Selection) error {
	var measured []*source.Column
	var digits []string
	for i, column := range rows.Columns {
		if column.Arrival == source.Measured {
			const sizes = "length(trunc(max(abs(%[1]s)) FILTER (WHERE scale(%[1]s) >= 0))::text), max(scale(%[1]s))"
			measured, digits = append(measured, &rows.Columns[i]), append(digits, fmt.Sprintf(sizes, column.Expression))
		}
	}
	if measured == nil {
		return nil
	}
	found, err := p.texts(ctx, "SELECT "+strings.Join(digits, ", ")+p.fromWhere(*rows))
	if err != nil {
		return err
	}
	for i, column := range measured {
		fitDigits(column, number(found[0][2*i]), number(found[0][2*i+1]))
	}
	return nil
}
