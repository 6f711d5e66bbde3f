package business

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

// A System is one that the caller may use, with the roles that they hold in it.
type System struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Roles       []string `json:"yourRoles"`
}

// Systems lists the caller's systems.
func (s *Service) Systems(caller engine.Caller, paging engine.Paging) (engine.List[System], error) {
	rights, err := s.Access.Rights(caller, engine.ScopeBusinessRead)
	if err != nil {
		return engine.List[System]{}, err
	}
	return engine.Paginate(engine.Map(rights.Systems(), func(system store.System) System {
		return System{
			ID:          system.ID,
			Name:        system.Name,
			Description: system.Description,
			Roles:       rights.RolesIn(system.ID),
		}
	}), paging), nil
}

// A Manifest is the part of a release that concerns one user's roles.
type Manifest struct {
	SystemID    string        `json:"systemId"`
	Name        string        `json:"name"`
	Description string        `json:"description,omitempty"`
	Objects     []Object      `json:"objects"`
	Queries     []Query       `json:"queries"`
	Commands    []CommandForm `json:"commands"`
}

// A CommandForm is a Command with what a caller needs to plan it.
type CommandForm struct {
	Command
	// Allowed is false for a command that the user only approves, or sees as an admin.
	Allowed       bool          `json:"allowed"`
	PayloadSchema PayloadSchema `json:"payloadSchema"`
}

// A PayloadSchema is the JSON Schema of a command's payload.
type PayloadSchema struct {
	Type       string                 `json:"type"`
	Properties map[string]ValueSchema `json:"properties"`
	Required   []string               `json:"required"`
	Additional bool                   `json:"additionalProperties"`
}

// A ValueSchema is the JSON Schema of one field.
type ValueSchema struct {
	Type        string `json:"type"`
	Description string `json:"description"`
	MaxLength   int    `json:"maxLength,omitzero"`
}

// A Description is a system's current contract. Its hashes are those of the whole release.
type Description struct {
	Pin
	Roles []string `json:"yourRoles"`
	Manifest
}

// Describe returns a system's contract as the caller may use it.
func (s *Service) Describe(caller engine.Caller, systemID string) (description Description, err error) {
	err = s.read(caller, systemID, engine.ScopeBusinessRead, func(_ *store.Tx, d systemView) error {
		description = Description{Pin: d.Pin, Roles: d.roles, Manifest: d.manifest()}
		return nil
	})
	return description, err
}

func (d systemView) manifest() Manifest {
	def := d.Definition
	queries, commands := filter(def.Queries, d.seesQuery), filter(def.Commands, d.seesCommand)
	return Manifest{
		SystemID: def.ID, Name: def.Name, Description: def.Description, Queries: queries,
		Objects: filter(def.Objects, func(o Object) bool {
			return d.user.Role == store.RoleAdmin ||
				slices.ContainsFunc(queries, func(q Query) bool { return q.Object == o.Key }) ||
				slices.ContainsFunc(commands, func(c Command) bool { return c.Object == o.Key })
		}),
		Commands: engine.Map(commands, func(c Command) CommandForm {
			object, _ := def.object(c.Object)
			return CommandForm{Command: c, Allowed: overlap(d.roles, c.Roles), PayloadSchema: payloadSchema(object, c)}
		}),
	}
}

func payloadSchema(object Object, c Command) PayloadSchema {
	schema := PayloadSchema{Type: "object", Properties: map[string]ValueSchema{}, Required: c.Payload}
	for _, name := range slices.Concat(c.Payload, c.Optional) {
		field, _ := object.field(name)
		value := ValueSchema{Type: "string", Description: field.Type}
		switch field.sqlType().Kind {
		case sql.Boolean:
			value.Type = "boolean"
		case sql.Varchar:
			value.MaxLength = maxText
		case sql.Date:
			value.Description += ", such as 2026-03-01"
		case sql.DateTime:
			value.Description += ", such as 2026-03-01 16:12:08"
		default:
			value.Description += ", as exact digits"
		}
		schema.Properties[name] = value
	}
	return schema
}
