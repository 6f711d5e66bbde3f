// Package release holds ontology models: objects, links and measures bound to tables. It validates
// candidates against the data, keeps releases, and turns questions about either into the typed query.
package release

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// The ways in which model calls fail.
var (
	CodeReleaseNotFound     = engine.NotFound.Code("RELEASE_NOT_FOUND")
	CodeReferenceNotFound   = engine.NotFound.Code("MODEL_REFERENCE_NOT_FOUND")
	CodeSelectionInvalid    = engine.Invalid.Code("RELEASE_SELECTION_INVALID")
	CodeWorkingCopyNotFound = engine.NotFound.Code("MODEL_WORKSPACE_NOT_FOUND")
	CodeSchemaChanged       = engine.Invalid.Code("SOURCE_SCHEMA_CHANGED")
	CodeUnsatisfied         = engine.Invalid.Code("VALIDATION_UNSATISFIED")
	CodeIncomplete          = engine.Invalid.Code("PLANNING_INCOMPLETE")
)

const (
	bindingVersion = 4
	sourcePrefix   = meaning.SourcePrefix
)

// AuthorScopes are what reading a candidate takes.
var AuthorScopes = []engine.Scope{engine.ScopeTableQuery, engine.ScopeArtifactRead}

// A Service answers for models.
type Service struct {
	trust.Core
	// HasSystem reports whether a business system is published. While it is nil there are none.
	HasSystem func(tx *store.Tx, id string) (bool, error)

	query *query.Service
}

// NewService returns a Service.
func NewService(core trust.Core, queries *query.Service) *Service {
	return &Service{Core: core, query: queries}
}

// A SchemaRequest asks about some of a table's fields, or about all.
type SchemaRequest struct {
	Source string        `json:"sourceAssetRef" required:"true" doc:"table:ID"`
	Fields []store.Field `json:"fields" doc:"Default: all."`
}

// A Binding is fields of a table as they are now.
type Binding struct {
	Version     int           `json:"bindingVersion"`
	Source      string        `json:"sourceAssetRef"`
	Fields      []store.Field `json:"fields"`
	Fingerprint string        `json:"bindingFingerprint"`
}

// TableSchema detects the types of fields, and refuses a declared type that differs.
func (s *Service) TableSchema(caller engine.Caller, ontology engine.OntologyRef, req SchemaRequest) (Binding, error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeMetadata, engine.ScopeArtifactRead)
	if err != nil {
		return Binding{}, err
	}
	table, err := sourceOf(view, req.Source)
	if err != nil {
		return Binding{}, err
	}
	binding := Binding{Version: bindingVersion, Source: SourceRef(table.ID), Fields: slices.Clone(req.Fields)}
	for i, field := range req.Fields {
		binding.Fields[i], err = bindField(table, field)
		if err != nil {
			return Binding{}, err
		}
	}
	if len(req.Fields) == 0 {
		binding.Fields = engine.Map(table.Columns, detect)
	}
	binding.Fingerprint = fingerprint(binding.Source, binding.Fields)
	return binding, nil
}

// SourceRef is a table's sourceAssetRef.
func SourceRef(table store.ID) string { return sourcePrefix + table.String() }

func sourceOf(view *access.View, ref string) (*access.Table, error) {
	var id store.ID
	number, isTable := strings.CutPrefix(ref, sourcePrefix)
	err := id.UnmarshalJSON([]byte(number))
	if !isTable || err != nil {
		return nil, message.Error(engine.CodeInvalidArgument, "release/bad_source", ref)
	}
	return view.Table(id)
}

func detect(column access.Column) store.Field {
	field := store.Field{SourceField: column.Name}
	field.Type, _, _ = strings.Cut(column.Type, "(")
	if typ, _ := sql.ParseType(column.Type); typ.Kind == sql.Decimal { // a stored type always parses
		field.Precision, field.Scale = &typ.Precision, &typ.Scale
	}
	return field
}

// bindField returns a field with its column's present name and type, which must be the declared type if there is one.
func bindField(table *access.Table, declared store.Field) (store.Field, error) {
	column := table.Column(declared.SourceField)
	if column == nil {
		known := engine.Map(table.Columns, func(c access.Column) string { return c.Name })
		near := message.Suggest(declared.SourceField, known)
		return declared, message.Error(sql.CodeUnknownColumn, "release/no_column",
			table.Name, declared.SourceField, near)
	}
	isDecimal := strings.EqualFold(declared.Type, "DECIMAL")
	if isDecimal != (declared.Precision != nil) || isDecimal != (declared.Scale != nil) {
		return declared, message.Error(engine.CodeInvalidArgument, "release/decimal_form", column.Name)
	}
	field := detect(*column)
	fits := declared.Type == "" || strings.EqualFold(declared.Type, field.Type)
	if fits && isDecimal {
		fits = *declared.Precision == *field.Precision && *declared.Scale == *field.Scale
	}
	if !fits {
		return declared, message.Error(CodeSchemaChanged, "release/type_differs", column.Name, column.Type)
	}
	return field, nil
}

// fingerprint depends on neither the order of the fields nor their repetition.
func fingerprint(source string, fields []store.Field) string {
	byColumn := func(a, b store.Field) int { return cmp.Compare(a.SourceField, b.SourceField) }
	fields = slices.SortedFunc(slices.Values(fields), byColumn)
	fields = slices.CompactFunc(fields, func(a, b store.Field) bool { return a.SourceField == b.SourceField })
	binding := Binding{Version: bindingVersion, Source: source, Fields: fields}
	hash, _ := engine.CanonicalSHA256(binding) // plain data always marshals
	return hash
}

func fieldsOf(object store.ModelObject) []store.Field {
	return engine.Map(object.Properties, func(p store.Property) store.Field { return p.Field })
}

// family groups the types whose values can be compared with each other. It returns the group's name.
func family(typeName string) phrase.ID {
	typ, _ := sql.ParseType(typeName) // a stored type always parses
	switch {
	case typ.IsTemporal():
		return "release/a_date"
	case typ.Kind == sql.Boolean:
		return "release/a_boolean"
	case typ.IsNumeric():
		return "release/a_number"
	}
	return "release/text"
}
