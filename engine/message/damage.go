package message

import (
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// recognizeDamage returns nil unless err says that something in state/ cannot be trusted.
func recognizeDamage(err error) *engine.Error {
	state, isOfState := errors.AsType[*store.DamagedError](err)
	file, isOfFile := errors.AsType[*store.DamagedFileError](err)
	switch {
	case isOfState && state.IsRepairable:
		return Error(engine.CodeWorkspaceDamaged, "damage/state_repairable", state.How)
	case isOfState:
		return Error(engine.CodeWorkspaceDamaged, "damage/state", state.How)
	case isOfFile:
		return Error(engine.CodeTableDamaged, "damage/file", file.File)
	case errors.Is(err, store.ErrNotTheLatest):
		return Error(engine.CodeWorkspaceDamaged, "damage/not_the_latest", store.NewestFile)
	case errors.Is(err, store.ErrMoved):
		return Error(engine.CodeWorkspaceMoved, "damage/moved")
	case errors.Is(err, catalog.ErrJournalDamaged):
		return Error(engine.CodeWorkspaceDamaged, "damage/journal")
	}
	return nil
}
