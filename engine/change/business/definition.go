package business

import (
	"fmt"
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/otflash/flash/engine"
)

// A Definition is a system as its YAML file declares it and, once compiled, as a release keeps it.
type Definition struct {
	Version     int       `json:"version"`
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description,omitempty"`
	Roles       []string  `json:"roles"`
	Objects     []Object  `json:"objects"`
	Queries     []Query   `json:"queries"`
	Commands    []Command `json:"commands"`
}

// An Object is a kind of record.
type Object struct {
	Key         string    `json:"key"`
	Description string    `json:"description,omitempty"`
	Fields      FieldList `json:"fields"`
	States      []string  `json:"states"`
	// Unique names fields in each of which no two records have the same value.
	Unique []string `json:"unique,omitempty"`
}

// A Field is a named value of an Object's records.
type Field struct {
	Name string `json:"name"`
	Type string `json:"sqlDataType"`
}

// A FieldList keeps the order in which the file declares the fields.
type FieldList []Field

// UnmarshalYAML reads a mapping of names to types.
func (list *FieldList) UnmarshalYAML(decode func(any) error) error {
	var pairs yaml.MapSlice
	err := decode(&pairs)
	*list = engine.Map(pairs, func(pair yaml.MapItem) Field {
		return Field{fmt.Sprint(pair.Key), fmt.Sprint(pair.Value)}
	})
	return err
}

// A Query lets roles read an Object's records: those in States, or in any if it names none, that meet Where.
type Query struct {
	Key         string     `json:"key"`
	Description string     `json:"description,omitempty"`
	Object      string     `json:"object"`
	States      []string   `json:"states,omitempty"`
	Where       Expression `json:"where,omitempty"`
	Roles       []string   `json:"roles"`
}

// A Command creates a record in the state Creates, or changes one that is in a state of From.
type Command struct {
	Type        string   `json:"type"`
	Description string   `json:"description,omitempty"`
	Object      string   `json:"object"`
	Creates     string   `json:"creates,omitempty"`
	From        []string `json:"from,omitempty"`
	To          string   `json:"to,omitempty"`
	// Payload names the fields that a caller must give, and Optional those that they may.
	Payload  []string              `json:"payload,omitempty"`
	Optional []string              `json:"optional,omitempty"`
	Set      map[string]Expression `json:"set,omitempty"`
	Require  Expression            `json:"require,omitempty"`
	Roles    []string              `json:"roles"`
	Risk     string                `json:"riskClass" yaml:"risk"`
	Approval *Approval             `json:"approval,omitempty"`
}

// An Approval says who must approve a Command's plans: always, or unless When is false.
type Approval struct {
	Roles        []string   `json:"roles"`
	When         Expression `json:"when,omitempty"`
	NotRequester bool       `json:"notRequester,omitzero" yaml:"not_requester"`
}

// An Expression is SQL over a record's fields.
type Expression string

// UnmarshalYAML keeps a number as it was typed, since YAML would round it.
func (e *Expression) UnmarshalYAML(node ast.Node) error {
	switch node := node.(type) {
	case *ast.AnchorNode:
		return e.UnmarshalYAML(node.Value)
	case *ast.FloatNode, *ast.IntegerNode:
		*e = Expression(node.GetToken().Value)
		return nil
	}
	return yaml.NodeToValue(node, (*string)(e))
}

func find[T any](items []T, match func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return item, false
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(append([]T{}, items...), func(item T) bool { return !keep(item) })
}

func (d Definition) object(key string) (Object, bool) {
	return find(d.Objects, func(o Object) bool { return o.Key == key })
}

func (d Definition) objectKeys() []string {
	return engine.Map(d.Objects, func(o Object) string { return o.Key })
}

func (o Object) field(name string) (Field, bool) {
	return find(o.Fields, func(f Field) bool { return f.Name == name })
}

func (o Object) fieldNames() []string {
	return engine.Map(o.Fields, func(f Field) string { return f.Name })
}

func (q Query) covers(state string) bool {
	return len(q.States) == 0 || slices.Contains(q.States, state)
}

func (c Command) approvers() []string {
	if c.Approval == nil {
		return nil
	}
	return c.Approval.Roles
}
