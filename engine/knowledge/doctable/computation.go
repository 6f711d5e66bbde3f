// Package doctable filters, aggregates and sorts the tables that documents hold, and signs the answer.
package doctable

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// CodeInvalid reports a computation that its table cannot answer.
var CodeInvalid = engine.Invalid.Code("STRUCTURED_PLAN_INVALID")

// The limits of a computation.
const (
	defaultRows = 100
	maxSteps    = 50
)

// A Service computes over the tables that documents hold.
type Service struct {
	trust.Core
	documents *knowledge.Service
}

// NewService returns a Service.
func NewService(core trust.Core, documents *knowledge.Service) *Service {
	return &Service{Core: core, documents: documents}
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
		if table.Irregular {
			offer.Unavailable = phrase.Of("doctable/irregular")
		} else {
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

// Compute filters, aggregates and sorts the whole table that an offered computation is bound to, and signs the answer.
func (s *Service) Compute(
	caller engine.Caller, ref engine.OntologyRef, c Computation,
) (result engine.TableResult, err error) {
	view, err := s.Access.View(caller, ref, knowledge.QueryScopes...)
	if err != nil {
		return result, err
	}
	if steps := len(c.Filters) + len(c.GroupBy) + len(c.Aggregates) + len(c.OrderBy); steps > maxSteps {
		return result, message.Error(CodeInvalid, "doctable/too_many_steps", steps, maxSteps)
	}
	err = s.documents.Read(caller, view, "knowledge.plan", func(r knowledge.Reader) (string, error) {
		doc, err := r.Document(c.DocumentID)
		if err != nil {
			return view.Ontology.Name, err
		}
		answer, err := compute(r, doc, c)
		if err != nil {
			return doc.Label(), err
		}
		result, err = s.signedResult(view, answer, doc, c)
		return doc.Label() + ", receipt " + result.Receipt.ID, err
	})
	return result, err
}

func compute(r knowledge.Reader, doc knowledge.Document, c Computation) (grid, error) {
	if !knowledge.SameProof(c.ExecutionContractSHA256, contract(r, doc, c.TableIndex)) {
		return grid{}, message.Error(knowledge.CodeEvidenceStale, "doctable/other_contract",
			c.TableIndex, doc.Name, doc.Version)
	}
	table, err := r.Table(doc, c.TableIndex)
	if err != nil {
		return grid{}, err
	}
	return newGrid(table).run(c)
}

func (s *Service) signedResult(
	view *access.View, g grid, doc knowledge.Document, c Computation,
) (result engine.TableResult, err error) {
	rows := g.rows[:min(len(g.rows), cmp.Or(c.MaxRows, defaultRows))]
	result = engine.TableResult{
		ContractVersion: engine.ContractVersion,
		Columns:         engine.Map(g.columns, Column.contract),
		Rows:            engine.Map(rows, func(row []value) engine.Row { return engine.Map(row, value.cell) }),
		RowCount:        len(rows),
		Truncated:       len(rows) < len(g.rows),
		Warnings:        g.warnings,
		Receipt: engine.Receipt{
			UserID:     view.User.ID,
			Backend:    "document",
			ServedFrom: "table",
			PolicyHash: view.PolicyHash,
			Tables:     []engine.ReceiptTable{{ID: doc.ID, Version: doc.Version}},
		},
	}
	result.RowsSHA256, err = engine.CanonicalSHA256(result.Rows)
	if err != nil {
		return result, err
	}
	result.Receipt.QuerySHA256, err = engine.CanonicalSHA256(c)
	if err != nil {
		return result, err
	}
	err = s.Signer.Sign(&result)
	return result, err
}
