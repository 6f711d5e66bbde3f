// Package doctable answers plans over the tables that documents hold. It types a table's cells, and translates
// a plan into the typed query, which takes the road to rows like any other.
package doctable

import (
	"context"
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// CodeInvalid reports a computation that its table cannot answer.
var CodeInvalid = engine.Invalid.Code("STRUCTURED_PLAN_INVALID")

// The limits of a computation.
const (
	maxSteps   = 50
	maxColumns = 500
)

// A Service computes over the tables that documents hold.
type Service struct {
	trust.Core
	documents *knowledge.Service
	queries   *query.Service
}

// NewService returns a Service. queries must be one for documents.
func NewService(core trust.Core, documents *knowledge.Service, queries *query.Service) *Service {
	return &Service{Core: core, documents: documents, queries: queries}
}

// A Computation is steps over one whole table of a document. Its first three fields come from an Offer.
type Computation struct {
	DocumentID              store.ID    `json:"documentId" required:"true"`
	TableIndex              int         `json:"tableIndex"`
	ExecutionContractSHA256 string      `json:"executionContractSha256" required:"true"`
	Filters                 []Filter    `json:"filters,omitempty"`
	GroupBy                 []string    `json:"groupBy,omitempty"`
	Aggregates              []Aggregate `json:"aggregates,omitempty"`
	OrderBy                 []Order     `json:"orderBy,omitempty"`
	MaxRows                 int         `json:"maxRows,omitzero" min:"1" max:"200"`
}

// An Offer describes a table that a passage holds, or a part of. It has a Computation unless Unavailable says why not.
type Offer struct {
	DocumentID   store.ID         `json:"documentId"`
	DocumentName string           `json:"documentName"`
	Heading      string           `json:"heading"`
	TableIndex   int              `json:"tableIndex"`
	Columns      []Column         `json:"columns,omitempty"`
	RowCount     int              `json:"rowCount,omitzero"`
	Warnings     []engine.Warning `json:"warnings,omitempty"`
	Computation  *Computation     `json:"structuredPlan,omitzero"`
	Unavailable  phrase.Phrase    `json:"unavailable,omitzero"`
}

// contract binds a computation to the Grant and to one table of one version of a file.
func contract(r knowledge.Reader, doc knowledge.Document, tableIndex int) string {
	return r.Seal("structured plan", doc.ID.String(), doc.Version.String(), doc.File.SHA256, strconv.Itoa(tableIndex))
}

// AddOffers adds the tables of a passage that are not yet among offers.
func AddOffers(r knowledge.Reader, offers []Offer, c knowledge.Chunk) ([]Offer, error) {
	for i, at := range c.Doc.Tables {
		isThis := func(o Offer) bool { return o.DocumentID == c.Doc.ID && o.TableIndex == i }
		overlaps := at.Start < c.End() && c.Start < at.End
		if !overlaps || slices.ContainsFunc(offers, isThis) {
			continue
		}
		table, err := r.Table(c.Doc, i)
		if err != nil {
			return nil, err
		}
		offer := Offer{DocumentID: c.Doc.ID, DocumentName: c.Doc.Name, Heading: c.Heading(), TableIndex: i}
		offer.Unavailable = obstacleIn(table)
		if offer.Unavailable.IsZero() {
			g := newGrid(table)
			offer.Columns = g.columns
			offer.RowCount = len(g.rows)
			offer.Warnings = g.warnings
			offer.Computation = &Computation{
				DocumentID:              c.Doc.ID,
				TableIndex:              i,
				ExecutionContractSHA256: contract(r, c.Doc, i),
			}
		}
		offers = append(offers, offer)
	}
	return offers, nil
}

// obstacleIn says why no plan can be run on a table, or nothing.
func obstacleIn(table extract.Table) phrase.Phrase {
	switch {
	case table.Irregular && table.FromLayout:
		return phrase.Of("doctable/unclear_layout")
	case table.Irregular:
		return phrase.Of("doctable/irregular")
	case len(table.Rows[0]) > maxColumns:
		return phrase.Of("doctable/too_wide", len(table.Rows[0]), maxColumns)
	}
	return phrase.Phrase{}
}

// Compute filters, aggregates and sorts the whole table that an offered computation is bound to, and signs the answer.
func (s *Service) Compute(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, c Computation,
) (result engine.TableResult, err error) {
	view, err := s.Access.View(caller, ref, knowledge.QueryScopes...)
	if err != nil {
		return result, err
	}
	if steps := len(c.Filters) + len(c.GroupBy) + len(c.Aggregates) + len(c.OrderBy); steps > maxSteps {
		return result, message.Error(CodeInvalid, "doctable/too_many_steps", steps, maxSteps)
	}
	var plan *typed.Plan
	var remarks query.Remarks
	var doc knowledge.Document
	err = s.documents.Read(caller, view, "knowledge.plan", func(r knowledge.Reader) (string, error) {
		doc, err = r.Document(c.DocumentID)
		if err != nil {
			return view.Ontology.Name, err
		}
		table, err := tableOf(r, doc, c)
		if err != nil {
			return doc.Label(), err
		}
		g := newGrid(table)
		plan, err = g.plan(c, g.viewOf(view, doc, c.TableIndex))
		remarks.Warnings = g.warnings
		return doc.Label(), err
	})
	if err != nil {
		return result, err
	}
	remarks.Warnings = append(remarks.Warnings, s.documents.Staleness(view, doc)...)
	return plan.Run(ctx, s.queries, caller, c.MaxRows, remarks)
}

func tableOf(r knowledge.Reader, doc knowledge.Document, c Computation) (extract.Table, error) {
	if !knowledge.SameProof(c.ExecutionContractSHA256, contract(r, doc, c.TableIndex)) {
		return extract.Table{}, message.Error(knowledge.CodeEvidenceStale, "doctable/other_contract",
			c.TableIndex, doc.Name, doc.Version)
	}
	return r.Table(doc, c.TableIndex)
}
