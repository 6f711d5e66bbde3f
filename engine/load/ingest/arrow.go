package ingest

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/arrio"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/cockroachdb/apd/v3"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/duckdb"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/phrase"
)

var arrowTypes = map[arrow.Type]string{
	arrow.BOOL: "BOOLEAN", arrow.INT8: "TINYINT", arrow.INT16: "SMALLINT", arrow.INT32: "INT", arrow.INT64: "BIGINT",
	arrow.UINT8: "SMALLINT", arrow.UINT16: "INT", arrow.UINT32: "BIGINT", arrow.UINT64: "DECIMAL(20,0)",
	arrow.FLOAT16: "FLOAT", arrow.FLOAT32: "FLOAT", arrow.FLOAT64: "DOUBLE", arrow.DATE32: "DATE", arrow.DATE64: "DATE",
}

// describeArrow copies the rows of an Arrow IPC file or stream to where DuckDB can read them.
func describeArrow(ctx context.Context, b *build, in input) (typedFile, []string, error) {
	rows, err := duckdb.NewRowFile(b.dir)
	if err != nil {
		return typedFile{}, nil, fmt.Errorf("start a file of rows: %w", err)
	}
	b.progress(engine.Progress{Step: phrase.Of("progress/decoding", in.name)})
	schema, err := b.copyArrow(ctx, in, rows)
	if err := errors.Join(err, rows.Close()); err != nil {
		return typedFile{}, nil, b.unreadable(ctx, in, err)
	}
	file := typedFile{input: in}
	for i, field := range schema.Fields() {
		file.columns = append(file.columns, typedColumn{
			value: "file." + storedName(i), typ: fromArrowType(field.Type), isUntyped: field.Type.ID() == arrow.NULL,
		})
	}
	file.from = rows.From(engine.Map(file.columns, func(c typedColumn) string { return c.typ.DuckDB() })) + " AS file"
	names, err := b.nameColumns(in, engine.Map(schema.Fields(), func(field arrow.Field) string { return field.Name }))
	return file, names, err
}

func (b *build) copyArrow(ctx context.Context, in input, rows *duckdb.RowFile) (_ *arrow.Schema, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library panics on some damaged files
			err = cannotIngest(in, phrase.Of("ingest/arrow_damaged", cause))
		}
	}()
	file, err := os.Open(in.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	batches, err := openArrow(file)
	if err != nil {
		return nil, cannotIngest(in, phrase.Of("ingest/not_arrow"))
	}
	for copied := 0; ctx.Err() == nil && (b.maxRows == 0 || copied < b.maxRows); {
		batch, err := batches.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		for row := range int(batch.NumRows()) {
			for _, column := range batch.Columns() {
				b.copyArrowValue(column, row, rows)
			}
			if err := rows.EndRow(); err != nil {
				return nil, err
			}
		}
		copied += int(batch.NumRows())
	}
	return batches.Schema(), ctx.Err()
}

type arrowBatches interface {
	arrio.Reader
	Schema() *arrow.Schema
}

// openArrow reads either of Arrow's two layouts, which share their extensions.
func openArrow(file *os.File) (arrowBatches, error) {
	if batches, err := ipc.NewFileReader(file); err == nil {
		return batches, nil
	}
	return ipc.NewReader(io.NewSectionReader(file, 0, maxUnpacked))
}

func fromArrowType(typ arrow.DataType) sql.Type {
	switch typ := typ.(type) {
	case *arrow.DictionaryType:
		return fromArrowType(typ.ValueType)
	case *arrow.TimestampType:
		return sql.Type{Kind: sql.DateTime, Scale: min(3*int(typ.Unit), sql.MaxTimeScale)}
	case arrow.DecimalType:
		precision := int(typ.GetPrecision())
		scale := int(typ.GetScale())
		if precision <= sql.MaxPrecision && 0 <= scale && scale <= precision {
			return sql.DecimalType(precision, scale)
		}
	}
	if known, err := sql.ParseType(arrowTypes[typ.ID()]); err == nil {
		return known
	}
	return sql.Type{Kind: sql.Varchar}
}

func (b *build) copyArrowValue(column arrow.Array, row int, rows *duckdb.RowFile) {
	if column.IsNull(row) || column.DataType().ID() == arrow.NULL {
		rows.Plain("")
		return
	}
	decimal := func(unscaled *big.Int) {
		scale := column.DataType().(arrow.DecimalType).GetScale()
		rows.Text(apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(unscaled), -scale).Text('f'))
	}
	switch column := column.(type) {
	case *array.Dictionary:
		b.copyArrowValue(column.Dictionary(), column.GetValueIndex(row), rows)
	case *array.Timestamp:
		typ := column.DataType().(*arrow.TimestampType)
		at := column.Value(row).ToTime(typ.Unit)
		if typ.TimeZone != "" {
			at = at.In(b.zone)
		}
		rows.Plain(at.Format(time.DateTime + ".999999"))
	case *array.Decimal32:
		decimal(big.NewInt(int64(column.Value(row))))
	case *array.Decimal64:
		decimal(big.NewInt(int64(column.Value(row))))
	case *array.Decimal128:
		decimal(column.Value(row).BigInt())
	case *array.Decimal256:
		decimal(column.Value(row).BigInt())
	case interface{ Value(int) []byte }:
		if bytes := column.Value(row); utf8.Valid(bytes) {
			rows.Text(string(bytes))
		} else {
			rows.Text(hex.EncodeToString(bytes))
		}
	case array.ListLike, *array.Struct:
		if text, err := json.Marshal(column.GetOneForMarshal(row)); err == nil {
			rows.Text(string(text))
		} else {
			rows.Text(column.ValueStr(row))
		}
	default:
		rows.Text(column.ValueStr(row))
	}
}
