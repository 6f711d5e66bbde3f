package workspace_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func TestWhatWasStoredIsThereAfterARestart(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("sales.csv", "region,amount\nEast,1.50\nWest,2.25\n")
	w.Restart()
	expect.Equal(t, w.Rows(w.Admin, "SELECT SUM(amount) FROM sales"), "3.75")
}

func TestEveryServiceReadsTheClockInTheWorkspacesZone(t *testing.T) {
	w := enginetest.Open(t, func(o *workspace.Options) { o.Timezone = "Asia/Shanghai" })
	w.Clock.Advance(5 * time.Hour)
	result := expect.Must(w.TryQuery(w.Admin, "SELECT NOW()"))
	expect.Equal(t, expect.Grid(result), "2026-06-16 01:00:00")
	expect.Equal(t, result.Receipt.IssuedAt, "2026-06-15T17:00:00Z")
}

func TestAStandInWritesNothingUntilItIsEstablished(t *testing.T) {
	root := filepath.Join(t.TempDir(), "new")
	standIn := expect.Must(workspace.OpenAbsent(root, workspace.DefaultOptions()))
	token := expect.Must(standIn.Access.CreateToken(access.TokenRequest{User: access.AdminName})).Token
	_, err := os.Stat(root)
	expect.Equal(t, errors.Is(err, fs.ErrNotExist), true)

	expect.OK(t, standIn.Establish(t.Context()))
	expect.OK(t, standIn.Close())
	opened := expect.Must(workspace.Open(root, workspace.DefaultOptions()))
	defer opened.Close()
	expect.OK(t, expect.Failure(opened.Access.Authenticate(token, engine.EndpointOntology)))
	expect.Equal(t, expect.Must(os.Stat(filepath.Join(root, store.StateDir))).Mode().Perm(), 0o700)
}

func TestAStandInYieldsToAWorkspaceThatAppearedMeanwhile(t *testing.T) {
	root := t.TempDir()
	standIn := expect.Must(workspace.OpenAbsent(root, workspace.DefaultOptions()))
	defer standIn.Close()
	expect.OK(t, workspace.Create(root))
	expect.Refused(t, engine.CodeCatalogChanged, standIn.Establish(t.Context()))
}

func TestAFailedOpeningLetsGoOfTheStore(t *testing.T) {
	root, options := t.TempDir(), workspace.DefaultOptions()
	expect.OK(t, workspace.Create(root))
	options.Timezone = "Nowhere/Land"
	expect.Contains(t, fmt.Sprint(expect.Failure(workspace.Open(root, options))), "load the time zone")
	expect.OK(t, expect.Must(workspace.Open(root, workspace.DefaultOptions())).Close())
}
