package business

import (
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A systemView is a system's current release as one user may work it.
type systemView struct {
	release
	user  store.User
	roles []string
	// who and now are what conditions read, and service evaluates them.
	who     access.Identity
	now     time.Time
	service *Service
}

// enter checks that the caller has a scope and may use a system.
func (s *Service) enter(caller engine.Caller, id string, scope engine.Scope) (access.Rights, store.System, error) {
	rights, err := s.Access.Rights(caller, scope)
	if err != nil {
		return rights, store.System{}, err
	}
	system, err := rights.System(id)
	return rights, system, err
}

// read runs visit on one snapshot of a system that the caller may use.
func (s *Service) read(
	caller engine.Caller, id string, scope engine.Scope, visit func(*store.Tx, systemView) error,
) error {
	rights, system, err := s.enter(caller, id, scope)
	if err != nil {
		return err
	}
	return s.readAs(rights.User, system.ID, visit)
}

// readAs runs visit on one snapshot of a system, under a user's roles.
func (s *Service) readAs(user store.User, id string, visit func(*store.Tx, systemView) error) error {
	dir, err := s.DB.Directory()
	if err != nil {
		return err
	}
	d := systemView{
		user: user, roles: dir.RolesIn(id, user.ID), who: access.IdentityOf(dir, user), now: s.Now(), service: s,
	}
	return s.DB.View(func(tx *store.Tx) error {
		if d.release, err = currentRelease(tx, id); err != nil {
			return err
		}
		return visit(tx, d)
	})
}

func overlap(held, wanted []string) bool {
	return slices.ContainsFunc(held, func(role string) bool { return slices.Contains(wanted, role) })
}

// sees lets an admin see all. Running or approving a command always takes a role.
func (d systemView) sees(roles []string) bool {
	return d.user.Role == store.RoleAdmin || overlap(d.roles, roles)
}

func (d systemView) seesQuery(q Query) bool { return d.sees(q.Roles) }

func (d systemView) seesCommand(c Command) bool { return d.sees(c.Roles) || d.sees(c.approvers()) }

// commandsFrom lists the commands of the user's roles that start from a state.
func (d systemView) commandsFrom(object, state string) []Command {
	return filter(d.Definition.Commands, func(c Command) bool {
		return c.Object == object && slices.Contains(c.From, state) && overlap(d.roles, c.Roles)
	})
}

func commandTypes(commands []Command) []string {
	return engine.Map(commands, func(c Command) string { return c.Type })
}

// record finds a record that the user may read. A hidden one is told exactly as a missing one.
func (d systemView) record(tx *store.Tx, id string) (Record, error) {
	record, found, err := records.Get(tx, recordKey(d.Definition.ID, id))
	isShown := found && record.ID == id
	if isShown {
		isShown, err = d.meets(record, d.readable(record.Object, record.State))
	}
	if err == nil && !isShown {
		return Record{}, message.Error(CodeRecordNotFound, "business/no_record", id, d.Definition.ID)
	}
	return d.complete(record), err
}

// complete gives a record exactly the fields that its object has now.
func (r release) complete(record Record) Record {
	object, _ := r.Definition.object(record.Object) // a release keeps every object that has records
	fields := make(Fields, len(object.Fields))
	for _, field := range object.Fields {
		fields[field.Name] = record.Fields[field.Name]
	}
	record.Fields = fields
	return record
}
