package query

import (
	"fmt"
	"io"
	"math/big"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/sql"
)

const rowsPerGroup = 100_000

var arrowTypes = map[sql.Kind]arrow.DataType{
	sql.Boolean: arrow.FixedWidthTypes.Boolean,
	sql.TinyInt: arrow.PrimitiveTypes.Int8, sql.SmallInt: arrow.PrimitiveTypes.Int16,
	sql.Int: arrow.PrimitiveTypes.Int32, sql.BigInt: arrow.PrimitiveTypes.Int64,
	sql.LargeInt: &arrow.Decimal128Type{Precision: sql.MaxPrecision},
	sql.Float:    arrow.PrimitiveTypes.Float32, sql.Double: arrow.PrimitiveTypes.Float64,
	sql.Varchar: arrow.BinaryTypes.String,
	sql.Date:    arrow.FixedWidthTypes.Date32, sql.DateTime: &arrow.TimestampType{Unit: arrow.Microsecond},
}

type parquetWriter struct {
	file    *pqarrow.FileWriter
	builder *array.RecordBuilder
	pending int
}

func newParquetWriter(out io.Writer, columns []sql.Column) (*parquetWriter, error) {
	taken := map[string]bool{}
	schema := arrow.NewSchema(engine.Map(columns, func(c sql.Column) arrow.Field {
		field := arrow.Field{Name: engine.UniqueName(c.Name, taken), Type: arrowTypes[c.Type.Kind], Nullable: true}
		if c.Type.Kind == sql.Decimal {
			field.Type = &arrow.Decimal128Type{Precision: int32(c.Type.Precision), Scale: int32(c.Type.Scale)}
		}
		return field
	}), nil)
	file, err := pqarrow.NewFileWriter(schema, out, parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy)), pqarrow.DefaultWriterProps())
	return &parquetWriter{file: file, builder: array.NewRecordBuilder(memory.DefaultAllocator, schema)}, err
}

func (w *parquetWriter) write(row engine.Row) error {
	for i, cell := range row {
		if err := appendCell(w.builder.Field(i), cell); err != nil {
			return err
		}
	}
	if w.pending++; w.pending < rowsPerGroup {
		return nil
	}
	return w.flush()
}

func appendCell(column array.Builder, cell any) error {
	if cell == nil {
		column.AppendNull()
		return nil
	}
	text := fmt.Sprint(cell)
	switch column := column.(type) {
	case *array.StringBuilder:
		column.Append(text) // AppendValueFromString would read "(null)" as NULL
	case *array.Decimal128Builder:
		unscaled, _ := new(big.Int).SetString(strings.Replace(text, ".", "", 1), 10)
		column.Append(decimal128.FromBigInt(unscaled))
	default:
		return column.AppendValueFromString(text)
	}
	return nil
}

func (w *parquetWriter) flush() error {
	batch := w.builder.NewRecordBatch()
	defer batch.Release()
	w.pending = 0
	return w.file.Write(batch)
}

func (w *parquetWriter) finish() error {
	if w.pending > 0 {
		if err := w.flush(); err != nil {
			return err
		}
	}
	return w.file.Close()
}
