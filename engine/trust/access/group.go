package access

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// createGroup stores a group under a name that is not taken.
func createGroup(tx *store.Tx, name string) (store.Group, error) {
	if !isLabel(name) {
		return store.Group{}, message.Error(engine.CodeInvalidArgument, "team/bad_group_name", name, MaxLabelBytes)
	}
	id, err := tx.NextID()
	if err != nil {
		return store.Group{}, err
	}
	group := store.Group{ID: id, Name: name}
	return group, store.Groups.Put(tx, id.Key(), group)
}
