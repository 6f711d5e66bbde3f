package knowledge

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
)

// The limits of a plan.
const (
	defaultPlanRows = 100
	maxPlanSteps    = 50
)

// A Plan is a computation over one whole table of a document. Its first three fields come from a TableOffer.
type Plan struct {
	DocumentID              store.ID    `json:"documentId" required:"true"`
	TableIndex              int         `json:"tableIndex"`
	ExecutionContractSHA256 string      `json:"executionContractSha256" required:"true"`
	Filters                 []Filter    `json:"filters,omitempty"`
	GroupBy                 []string    `json:"groupBy,omitempty"`
	Aggregates              []Aggregate `json:"aggregates,omitempty"`
	OrderBy                 []Order     `json:"orderBy,omitempty"`
	MaxRows                 int         `json:"maxRows,omitzero" min:"1" max:"200"`
}

// A TableOffer describes a table that a passage holds, or a part of. It has a plan unless Unavailable says why not.
type TableOffer struct {
	DocumentID     store.ID         `json:"documentId"`
	DocumentName   string           `json:"documentName"`
	Heading        string           `json:"heading"`
	TableIndex     int              `json:"tableIndex"`
	Columns        []GridColumn     `json:"columns,omitempty"`
	RowCount       int              `json:"rowCount,omitzero"`
	Warnings       []engine.Warning `json:"warnings,omitempty"`
	StructuredPlan *Plan            `json:"structuredPlan,omitzero"`
	Unavailable    string           `json:"unavailable,omitempty"`
}

// contract binds a plan to the Grant and to one table of one version of a file.
func (r reading) contract(doc Document, tableIndex int) string {
	return r.Signer.Seal(r.caller, "structured plan", doc.ID.String(), doc.Version.String(), doc.File.SHA256, strconv.Itoa(tableIndex))
}

func (r reading) table(doc Document, tableIndex int) (extract.Table, error) {
	table, _, err := tables.Get(r.tx, partKey(doc.ID, tableIndex))
	return table, err
}

// offerTables adds the tables of a passage that are not yet among offers.
func (r reading) offerTables(offers []TableOffer, c chunk) ([]TableOffer, error) {
	for i, at := range c.doc.Tables {
		offered := slices.ContainsFunc(offers, func(o TableOffer) bool { return o.DocumentID == c.doc.ID && o.TableIndex == i })
		if offered || at.End <= c.Start || at.Start >= c.End() {
			continue
		}
		table, err := r.table(c.doc, i)
		if err != nil {
			return nil, err
		}
		offer := TableOffer{DocumentID: c.doc.ID, DocumentName: c.doc.Name, Heading: c.heading(), TableIndex: i}
		if table.Irregular {
			offer.Unavailable = "Merged or surplus cells leave it open which column a value is in. Read the passage instead."
		} else {
			g := newGrid(table)
			offer.Columns, offer.RowCount, offer.Warnings = g.columns, len(g.rows), g.warnings
			offer.StructuredPlan = &Plan{DocumentID: c.doc.ID, TableIndex: i, ExecutionContractSHA256: r.contract(c.doc, i)}
		}
		offers = append(offers, offer)
	}
	return offers, nil
}

// RunPlan filters, aggregates and sorts the whole table that an offered plan is bound to, and signs the answer.
func (s *Service) RunPlan(caller engine.Caller, ref engine.OntologyRef, plan Plan) (result engine.TableResult, err error) {
	view, err := s.Access.View(caller, ref, QueryScopes...)
	if err != nil {
		return result, err
	}
	if steps := len(plan.Filters) + len(plan.GroupBy) + len(plan.Aggregates) + len(plan.OrderBy); steps > maxPlanSteps {
		return result, engine.Errorf(CodePlanInvalid, "The plan has %d steps; the limit is %d.", steps, maxPlanSteps).Remedy("Split it into several plans.")
	}
	err = s.read(caller, view, "knowledge.plan", func(r reading) (string, error) {
		doc, err := r.document(plan.DocumentID, 0)
		if err != nil {
			return view.Ontology.Name, err
		}
		if !sameProof(plan.ExecutionContractSHA256, r.contract(doc, plan.TableIndex)) {
			return doc.label(), engine.Errorf(CodeEvidenceStale, "This executionContractSha256 is not for table %d of %s under this Grant.", plan.TableIndex, doc.label()).
				Remedy("Ask the question again on this connection, and build on the structuredPlan that it offers.")
		}
		table, err := r.table(doc, plan.TableIndex)
		if err != nil {
			return doc.label(), err
		}
		answer, err := newGrid(table).run(plan)
		if err != nil {
			return doc.label(), err
		}
		result, err = r.signedResult(answer, doc, plan)
		return doc.label() + ", receipt " + result.Receipt.ID, err
	})
	return result, err
}

func (r reading) signedResult(g grid, doc Document, plan Plan) (result engine.TableResult, err error) {
	rows := g.rows[:min(len(g.rows), cmp.Or(plan.MaxRows, defaultPlanRows))]
	result = engine.TableResult{
		ContractVersion: engine.ContractVersion, RowCount: len(rows), Truncated: len(rows) < len(g.rows), Warnings: g.warnings,
		Columns: engine.Map(g.columns, func(c GridColumn) engine.ColumnContract {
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
			UserID: r.view.User.ID, Backend: "document", ServedFrom: "table", PolicyHash: r.view.PolicyHash,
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
