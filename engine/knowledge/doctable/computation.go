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
	"github.com/otflash/flash/store"
)

// CodeInvalid reports a computation that its table cannot answer.
var CodeInvalid = engine.Invalid.Code("STRUCTURED_PLAN_INVALID")

// The limits of a computation.
const (
	defaultPlanRows = 100
	maxPlanSteps    = 50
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

// A Computation is a computation over one whole table of a document. Its first three fields come from a TableOffer.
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

// A Offer describes a table that a passage holds, or a part of. It has a plan unless Unavailable says why not.
type Offer struct {
	DocumentID     store.ID         `json:"documentId"`
	DocumentName   string           `json:"documentName"`
	Heading        string           `json:"heading"`
	TableIndex     int              `json:"tableIndex"`
	Columns        []Column         `json:"columns,omitempty"`
	RowCount       int              `json:"rowCount,omitzero"`
	Warnings       []engine.Warning `json:"warnings,omitempty"`
	StructuredPlan *Computation     `json:"structuredPlan,omitzero"`
	Unavailable    string           `json:"unavailable,omitempty"`
}

// contract binds a plan to the Grant and to one table of one version of a file.
func contract(r knowledge.Reader, doc knowledge.Document, tableIndex int) string {
	return r.Signer.Seal(r.Caller, "structured plan", doc.ID.String(), doc.Version.String(), doc.File.SHA256, strconv.Itoa(tableIndex))
}

// AddOffers adds the tables of a passage that are not yet among offers.
func AddOffers(r knowledge.Reader, offers []Offer, c knowledge.Chunk) ([]Offer, error) {
	for i, at := range c.Doc.Tables {
		offered := slices.ContainsFunc(offers, func(o Offer) bool { return o.DocumentID == c.Doc.ID && o.TableIndex == i })
		if offered || at.End <= c.Start || at.Start >= c.End() {
			continue
		}
		table, err := r.Table(c.Doc, i)
		if err != nil {
			return nil, err
		}
		offer := Offer{DocumentID: c.Doc.ID, DocumentName: c.Doc.Name, Heading: c.Heading(), TableIndex: i}
		if table.Irregular {
			offer.Unavailable = "Merged or surplus cells leave it open which column a value is in. Read the passage instead."
		} else {
			g := newGrid(table)
			offer.Columns, offer.RowCount, offer.Warnings = g.columns, len(g.rows), g.warnings
			offer.StructuredPlan = &Computation{DocumentID: c.Doc.ID, TableIndex: i, ExecutionContractSHA256: contract(r, c.Doc, i)}
		}
		offers = append(offers, offer)
	}
	return offers, nil
}

// Compute filters, aggregates and sorts the whole table that an offered plan is bound to, and signs the answer.
func (s *Service) Compute(caller engine.Caller, ref engine.OntologyRef, plan Computation) (result engine.TableResult, err error) {
	view, err := s.Access.View(caller, ref, knowledge.QueryScopes...)
	if err != nil {
		return result, err
	}
	if steps := len(plan.Filters) + len(plan.GroupBy) + len(plan.Aggregates) + len(plan.OrderBy); steps > maxPlanSteps {
		return result, message.Error(CodeInvalid, "doctable/plan_steps_limit", steps, maxPlanSteps)
	}
	err = s.documents.Read(caller, view, "knowledge.plan", func(r knowledge.Reader) (string, error) {
		doc, err := r.DocumentAt(plan.DocumentID, 0)
		if err != nil {
			return view.Ontology.Name, err
		}
		if !knowledge.SameProof(plan.ExecutionContractSHA256, contract(r, doc, plan.TableIndex)) {
			return doc.Label(), message.Error(knowledge.CodeEvidenceStale, "doctable/executioncontractsha_not_table", plan.TableIndex, doc.Label())
		}
		table, err := r.Table(doc, plan.TableIndex)
		if err != nil {
			return doc.Label(), err
		}
		answer, err := newGrid(table).run(plan)
		if err != nil {
			return doc.Label(), err
		}
		result, err = signedResult(r, answer, doc, plan)
		return doc.Label() + ", receipt " + result.Receipt.ID, err
	})
	return result, err
}

func signedResult(r knowledge.Reader, g grid, doc knowledge.Document, plan Computation) (result engine.TableResult, err error) {
	rows := g.rows[:min(len(g.rows), cmp.Or(plan.MaxRows, defaultPlanRows))]
	result = engine.TableResult{
		ContractVersion: engine.ContractVersion, RowCount: len(rows), Truncated: len(rows) < len(g.rows), Warnings: g.warnings,
		Columns: engine.Map(g.columns, func(c Column) engine.ColumnContract {
			return engine.ColumnContract{Name: c.Name, SQLDataType: c.SQLDataType, SemanticsVerified: true}
		}),
		Rows: engine.Map(rows, func(row []value) engine.Row {
			return engine.Map(row, func(v value) any {
				if v.isNull() {
					return nil
				}
				return v.text
			})
		}),
		Receipt: engine.Receipt{
			UserID: r.View.User.ID, Backend: "document", ServedFrom: "table", PolicyHash: r.View.PolicyHash,
			Tables: []engine.ReceiptTable{{ID: doc.ID, Version: doc.Version}},
		},
	}
	if result.RowsSHA256, err = engine.CanonicalSHA256(result.Rows); err != nil {
		return result, err
	}
	if result.Receipt.QuerySHA256, err = engine.CanonicalSHA256(plan); err != nil {
		return result, err
	}
	err = r.Signer.Sign(&result)
	return result, err
}
