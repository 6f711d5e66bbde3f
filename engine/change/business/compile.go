package business

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// MaxFileBytes bounds a system's file.
const MaxFileBytes = 256 << 10

// maxIssues bounds the mistakes reported at once, as each one's line is looked up in the text.
const maxIssues = 20

var (
	idForm = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)
	// nameForm is slow to compile.
	nameForm    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][\pL\pM\pN_-]{0,63}$`) })
	riskClasses = []string{"LOW", "MEDIUM", "HIGH", "CRITICAL"}
)

// The things that a file declares, as its mistakes name them.
const (
	roleNoun    phrase.ID = "business/role"
	objectNoun  phrase.ID = "business/object"
	stateNoun   phrase.ID = "business/state"
	fieldNoun   phrase.ID = "business/field"
	queryNoun   phrase.ID = "business/query"
	commandNoun phrase.ID = "business/command"
)

// A File is a system's YAML, with the name by which its mistakes are told.
type File struct {
	Name string `json:"name"`
	Text []byte `json:"text"`
}

// A compiler checks a Definition, and respells its types and expressions canonically.
type compiler struct {
	Definition
	issues []catalog.Issue
}

// compile reads a system's file, and returns its Definition or all its mistakes, each with its line.
func compile(file File) (Definition, error) {
	var c compiler
	text := c.read(file.Text)
	if len(c.issues) == 0 {
		c.system()
	}
	if len(c.issues) == 0 {
		return c.Definition, nil
	}
	issues := c.issues[:min(len(c.issues), maxIssues)]
	for i := range issues {
		issues[i].File = file.Name
		if issues[i].Line == 0 {
			issues[i].Line = catalog.LineOf(text, issues[i].Path)
		}
	}
	refusal := message.Error(CodeInvalid, "business/file_invalid", &catalog.Error{Issues: issues})
	refusal.Issues = issues
	return Definition{}, refusal
}

func (c *compiler) fail(path string, id phrase.ID, args ...any) {
	c.issues = append(c.issues, catalog.NewIssue(path, id, args...))
}

func (c *compiler) system() {
	if c.Version != 1 {
		c.fail("version", "business/bad_version")
	}
	if !idForm.MatchString(c.ID) {
		c.fail("id", "business/bad_id", c.ID)
	}
	if strings.TrimSpace(c.Name) == "" {
		c.fail("name", "business/no_name")
	}
	c.declare("roles[%d]", roleNoun, c.Roles)
	c.declare("objects[%d].key", objectNoun, c.objectKeys())
	for i, object := range c.Objects {
		path := fmt.Sprintf("objects[%d]", i)
		c.declare(path+".states[%d]", stateNoun, object.States)
		c.declare(path+".fields[%d]", fieldNoun, object.fieldNames())
		for j := range object.Fields {
			c.field(path+".fields."+object.Fields[j].Name, &object.Fields[j])
		}
	}
	if len(c.issues) > 0 {
		return // what refers to these would only repeat their mistakes
	}
	for i, object := range c.Objects {
		c.among(fmt.Sprintf("objects[%d].unique", i), fieldNoun, object.fieldNames(), object.Unique...)
	}
	c.declare("queries[%d].key", queryNoun, engine.Map(c.Queries, func(q Query) string { return q.Key }))
	for i := range c.Queries {
		c.query(fmt.Sprintf("queries[%d]", i), &c.Queries[i])
	}
	if len(c.Commands) > 0 {
		c.declare("commands[%d].type", commandNoun, commandTypes(c.Commands))
	}
	for i := range c.Commands {
		c.command(fmt.Sprintf("commands[%d]", i), &c.Commands[i])
	}
}

// declare checks a list of new names. path has a %d for a name's place.
func (c *compiler) declare(path string, noun phrase.ID, names []string) {
	if len(names) == 0 {
		c.fail(fmt.Sprintf(path, 0), "business/none_declared", phrase.Of(noun))
	}
	taken := map[string]bool{}
	for i, name := range names {
		if !nameForm().MatchString(name) {
			c.fail(fmt.Sprintf(path, i), "business/bad_name", phrase.Of(noun), name)
		} else if taken[strings.ToLower(name)] {
			c.fail(fmt.Sprintf(path, i), "business/declared_twice", phrase.Of(noun), name)
		}
		taken[strings.ToLower(name)] = true
	}
}

// among checks references to declared names.
func (c *compiler) among(path string, noun phrase.ID, declared []string, names ...string) {
	for i, name := range names {
		if len(c.issues) >= maxIssues {
			return
		}
		if !slices.Contains(declared, name) {
			c.fail(path, "business/not_declared", phrase.Of(noun), name, message.Suggest(name, declared))
		} else if slices.Contains(names[:i], name) {
			c.fail(path, "business/named_twice", phrase.Of(noun), name)
		}
	}
}

func (c *compiler) roles(path string, roles []string) {
	c.among(path, roleNoun, c.Roles, roles...)
	if len(roles) == 0 {
		c.fail(path, "business/no_roles", message.Commas(message.Quoted(c.Roles)))
	}
}

func (c *compiler) objectOf(path, key string) (Object, bool) {
	c.among(path+".object", objectNoun, c.objectKeys(), key)
	return c.object(key)
}

func (c *compiler) field(path string, field *Field) {
	typ, err := sql.ParseType(field.Type)
	switch {
	case strings.EqualFold(field.Name, stateColumn):
		c.fail(path, "business/field_named_state")
	case err != nil:
		c.fail(path, "business/unknown_type", field.Type)
	case familyOf(typ) == "":
		c.fail(path, "business/inexact_type", typ)
	case typ.Kind == sql.Varchar && strings.Contains(field.Type, "("):
		c.fail(path, "business/varchar_with_length", field.Name)
	default:
		field.Type = typ.String()
	}
}

func (c *compiler) query(path string, query *Query) {
	c.roles(path+".roles", query.Roles)
	if object, found := c.objectOf(path, query.Object); found {
		c.among(path+".states", stateNoun, object.States, query.States...)
		c.condition(path+".where", operands{object: object}, &query.Where, sql.CheckAttributesOnlyAdd)
	}
}

func (c *compiler) command(path string, command *Command) {
	c.roles(path+".roles", command.Roles)
	command.Risk = strings.ToUpper(command.Risk)
	if !slices.Contains(riskClasses, command.Risk) {
		c.fail(path+".risk", "business/unknown_risk", message.Commas(riskClasses))
	}
	object, found := c.objectOf(path, command.Object)
	if !found {
		return
	}
	written := slices.Concat(command.Payload, command.Optional, slices.Sorted(maps.Keys(command.Set)))
	creates := command.Creates != "" && len(command.From) == 0 && command.To == ""
	changes := command.Creates == "" && len(command.From) > 0
	switch {
	case !creates && !changes:
		c.fail(path, "business/command_form")
	case command.Creates != "":
		c.among(path+".creates", stateNoun, object.States, command.Creates)
	case command.To != "":
		c.among(path+".to", stateNoun, object.States, command.To)
	case len(written) == 0:
		c.fail(path, "business/command_changes_nothing")
	}
	c.among(path+".from", stateNoun, object.States, command.From...)
	c.among(path+".payload", fieldNoun, object.fieldNames(), written...)
	over := operands{object: object, hasBefore: command.Creates == ""}
	for _, name := range slices.Sorted(maps.Keys(command.Set)) {
		if field, found := object.field(name); found {
			command.Set[name] = c.expression(path+".set."+name, over, command.Set[name], field.sqlType())
		}
	}
	c.condition(path+".require", over, &command.Require, sql.CheckAttributesOnlyAdd)
	if approval := command.Approval; approval != nil {
		c.roles(path+".approval.roles", approval.Roles)
		c.condition(path+".approval.when", over, &approval.When, checkAttributesOnlyExempt)
	}
}

func (c *compiler) expression(path string, over operands, text Expression, want sql.Type) Expression {
	canonical, err := checkExpression(text, over, want)
	if err != nil {
		c.fail(path, "business/in_expression", text, message.Explained(err))
	}
	return canonical
}

// condition respells one that is there. checkAttributes refuses it if a user could gain by losing an attribute.
func (c *compiler) condition(path string, over operands, text *Expression, checkAttributes func(sql.Expr) error) {
	if *text == "" {
		return
	}
	written, mistakes := *text, len(c.issues)
	*text = c.expression(path, over, written, sql.Type{Kind: sql.Boolean})
	if len(c.issues) > mistakes {
		return
	}
	expr, _ := sql.ParseExpr(string(written)) // it has just been parsed
	if err := checkAttributes(expr); err != nil {
		c.fail(path, "business/in_expression", written, message.Explained(err))
	}
}

// checkAttributesOnlyExempt refuses a condition for approval that could become false because its user loses an
// attribute. So HAS_ATTR may stand in it only under one NOT.
func checkAttributesOnlyExempt(when sql.Expr) error {
	if sql.CheckAttributesOnlyAdd(negated(when)) != nil {
		return message.Error(sql.CodeUnsupported, "business/attribute_asks_approval")
	}
	return nil
}

// negated returns the opposite of a condition, with NOT moved inside AND and OR.
func negated(condition sql.Expr) sql.Expr {
	if operation, is := condition.(*sql.Operation); is {
		switch operation.Op {
		case "NOT":
			return operation.Args[0]
		case "AND":
			return &sql.Operation{Op: "OR", Args: engine.Map(operation.Args, negated)}
		case "OR":
			return &sql.Operation{Op: "AND", Args: engine.Map(operation.Args, negated)}
		}
	}
	return &sql.Operation{Op: "NOT", Args: []sql.Expr{condition}}
}
