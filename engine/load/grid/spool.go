package grid

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/store/phrase"
)

// spool gives the sheet the rows that fill writes. They are kept in dir as delimited text, so
// that a format that is slow to decode is decoded once.
func (s *Sheet) spool(ctx context.Context, dir string, fill func(write func([]string) error) error) error {
	file, err := os.CreateTemp(dir, "spool")
	if err != nil {
		return fmt.Errorf("make a scratch file for %s: %w", s.Name, err)
	}
	out := csv.NewWriter(bufio.NewWriterSize(file, blockBytes))
	err = fill(func(cells []string) error { return cmp.Or(ctx.Err(), out.Write(cells)) })
	out.Flush()
	s.ragged = true
	s.each = func(_ phrase.ID, visit func(*Row) error) error {
		text, err := os.Open(file.Name())
		if err != nil {
			return err
		}
		defer text.Close()
		r := records{dialect: dialect{delimiter: ","}, from: text}
		err = r.each(func(row *Row) error {
			row.Line = row.Number
			if row.Number%4096 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			return visit(row)
		})
		return explain(err, s.Place(r.row.Number+1))
	}
	return errors.Join(err, out.Error(), file.Close())
}

// textCell keeps text from passing for an exact number.
func textCell(text string) string { return strings.TrimLeft(text, cell.Exact) }
