package workspace

import (
	"context"
	"errors"
	"maps"
	"slices"
	"syscall"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// A Checkup tells what is damaged in a workspace's state.
type Checkup struct {
	// OK says that nothing is, or nothing any more.
	OK bool `json:"ok"`
	// TableFiles counts the files of tables that were read.
	TableFiles int       `json:"tableFiles"`
	Findings   []Finding `json:"findings"`
}

// A Finding is one damaged thing.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Name is that of a table, a document or a file.
	Name     string        `json:"name"`
	Problem  *engine.Error `json:"problem"`
	Repaired bool          `json:"repaired"`
	// RepairError says why a repair failed.
	RepairError *engine.Error `json:"repairError,omitempty"`
	// RowsBefore and RowsAfter are set where a table's source no longer gives as many rows as the table had.
	RowsBefore *int64 `json:"rowsBefore,omitempty"`
	RowsAfter  *int64 `json:"rowsAfter,omitempty"`

	table ingest.TableRequest
}

func (f Finding) isLike(other Finding) bool {
	return f.Kind == other.Kind && f.Name == other.Name && f.table == other.table
}

// A FindingKind is a kind of thing that can be damaged.
type FindingKind string

// The kinds. History is a file of a replaced version, or one that a later build would reuse.
const (
	DamagedState    FindingKind = "state"
	DamagedAudit    FindingKind = "audit"
	DamagedTable    FindingKind = "table"
	DamagedHistory  FindingKind = "history"
	DamagedDocument FindingKind = "document"
	DamagedIndex    FindingKind = "index"
)

// Check reads everything in state/ that an answer can come from, and changes nothing.
func (w *Workspace) Check(ctx context.Context, progress engine.Reporter) (Checkup, error) {
	c := Checkup{Findings: []Finding{}}
	find := func(kind FindingKind, name string, problem error) {
		if problem != nil {
			c.Findings = append(c.Findings, Finding{Kind: kind, Name: name, Problem: message.Candid(problem)})
		}
	}
	progress(engine.Progress{Step: phrase.Of("doctor/checking_state")})
	if err := w.DB.InPlace(); err != nil {
		return c, err
	}
	err := w.DB.Check()
	find(DamagedState, store.StateFile, err)
	if err != nil && !isRepairable(err) {
		return c, nil // all the rest is found through it
	}
	if _, err := w.Audit.Verify(); !errors.Is(err, syscall.ENOSPC) { // a full disk is no damage
		find(DamagedAudit, store.StateFile, err)
	}
	files, count, err := w.Ingest.CheckFiles(ctx, progress)
	if err != nil {
		return c, err
	}
	c.TableFiles = count
	for _, damaged := range files {
		if damaged.Table.Name == "" {
			find(DamagedHistory, damaged.File, message.Error(engine.CodeTableDamaged, "doctor/history", damaged.File))
			continue
		}
		name := damaged.Table.Name
		find(DamagedTable, name, message.Error(engine.CodeTableDamaged, "doctor/file_of_table", damaged.File, name))
		c.Findings[len(c.Findings)-1].table = damaged.Table
	}
	lost, err := w.Knowledge.LostDocuments()
	for _, name := range slices.Sorted(maps.Keys(lost)) {
		find(DamagedDocument, name, lost[name])
	}
	if w.Knowledge.CheckIndex() != nil {
		find(DamagedIndex, store.IndexDir, message.Error(engine.CodeWorkspaceDamaged, "doctor/index"))
	}
	c.OK = len(c.Findings) == 0
	return c, err
}

func isRepairable(err error) bool {
	damage, isDamage := errors.AsType[*store.DamagedError](err)
	return isDamage && damage.IsRepairable
}

// Repair builds again whatever Check finds that can be built again, and then checks once more.
func (w *Workspace) Repair(ctx context.Context, progress engine.Reporter) (Checkup, error) {
	before, err := w.Check(ctx, progress)
	if err != nil || before.OK {
		return before, err
	}
	findings := before.Findings
	rowsBefore, err := w.rowCounts()
	if err != nil {
		return before, err
	}
	for i := range findings {
		if err := w.repair(ctx, findings[i], progress); err != nil {
			findings[i].RepairError = message.Candid(err)
		}
	}
	rowsAfter, err := w.rowCounts()
	if err != nil {
		return before, err
	}
	after, err := w.Check(ctx, progress)
	for i, found := range findings {
		if had, has := rowsBefore[found.table], rowsAfter[found.table]; had != has {
			findings[i].RowsBefore, findings[i].RowsAfter = &had, &has
		}
		findings[i].Repaired = found.RepairError == nil && !slices.ContainsFunc(after.Findings, found.isLike)
	}
	for _, left := range after.Findings {
		if !slices.ContainsFunc(findings, left.isLike) {
			findings = append(findings, left)
		}
	}
	after.Findings = findings
	after.OK = !slices.ContainsFunc(after.Findings, func(f Finding) bool { return !f.Repaired })
	return after, err
}

func (w *Workspace) rowCounts() (map[ingest.TableRequest]int64, error) {
	tables, err := w.Ingest.Status()
	counts := map[ingest.TableRequest]int64{}
	for _, table := range tables {
		counts[ingest.TableRequest{Name: table.Name, Ontology: table.Ontology}] = table.Rows
	}
	return counts, err
}

func (w *Workspace) repair(ctx context.Context, found Finding, progress engine.Reporter) error {
	switch {
	case found.Kind == DamagedTable:
		request := ingest.RunRequest{Source: found.table.Name, Ontology: found.table.Ontology}
		report, err := w.Ingest.Run(ctx, request, progress)
		if err == nil && len(report.Failures) > 0 {
			return report.Failures[0].Error
		}
		return errors.Join(err, w.Ingest.DropDamaged(ctx))
	case found.Kind == DamagedHistory:
		return w.Ingest.DropDamaged(ctx)
	case found.Kind == DamagedIndex:
		return w.Knowledge.RepairIndex()
	case found.Kind == DamagedDocument, found.Kind == DamagedState && isRepairable(found.Problem):
		return w.Ingest.Exclusive(ctx, func() error { return w.repairDocuments(ctx, progress) })
	}
	return nil
}

// repairDocuments reads again the files of the documents whose stored text is damaged.
func (w *Workspace) repairDocuments(ctx context.Context, progress engine.Reporter) error {
	removed, err := w.Knowledge.Salvage()
	if err != nil {
		return err
	}
	lost, err := w.Knowledge.LostDocuments()
	for name := range lost {
		report, _, failure := w.Knowledge.Run(ctx, knowledge.RunRequest{Only: name}, progress)
		err, removed = errors.Join(err, failure), append(removed, report.Removed...)
		for _, failed := range report.Failures {
			err = errors.Join(err, failed.Error)
		}
	}
	if err == nil && len(removed) > 0 {
		return message.Error(engine.CodeWorkspaceDamaged, "doctor/documents_removed", message.Commas(removed))
	}
	return err
}
