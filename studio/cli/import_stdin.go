package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/source"
)

// importStdin saves stdin as a file, named by the time so that a table's files can be told apart, and imports that.
func (a *app) importStdin(ctx context.Context, req load.ImportRequest, paths []string, kind string) error {
	name := "stdin-" + time.Now().Format("20060102-150405") + "." + strings.TrimPrefix(kind, ".")
	switch {
	case len(paths) > 1:
		return usageError("- reads stdin, and takes no other path beside it")
	case req.Name == "" && !req.AllSheets:
		return usageError("stdin has no name: give the table one with --name")
	case source.KindOf(name) == "" || filepath.Base(name) != name:
		return usageError(fmt.Sprintf("--kind %q is no kind of table, such as csv, json, xlsx or parquet", kind))
	}
	folder, err := os.MkdirTemp("", "flash-stdin")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	file, err := os.Create(filepath.Join(folder, name))
	if err != nil {
		return err
	}
	copied := make(chan error, 1)
	go func() { // a read of stdin cannot be interrupted
		_, err := io.Copy(file, a.stdin)
		copied <- errors.Join(err, file.Close())
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("read stdin: %w", err)
	}
	req.Paths = []string{file.Name()}
	report, err := a.importFiles(ctx, req)
	if err != nil {
		return err
	}
	for i := range report.Failures {
		report.Failures[i].Name = "stdin"
	}
	return a.showReport(report)
}
