package access

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// The limits on groups and attributes.
const (
	// MaxLabelBytes bounds the name of a group or an attribute, and an attribute's value.
	MaxLabelBytes = 256
	// MaxAttributeValues bounds the values that one origin gives a user, over all attributes.
	MaxAttributeValues = 1000
)

// An Identity is what CURRENT_USER() and HAS_ATTR read.
type Identity struct {
	Name string `json:"name,omitempty"`
	// Attributes holds sorted values under names in lower case.
	Attributes map[string][]string `json:"attributes,omitempty"`
}

// IdentityOf returns a user's name, with their attributes of both origins.
func IdentityOf(dir *store.Directory, user store.User) Identity {
	who := Identity{Name: user.Name, Attributes: map[string][]string{}}
	for _, attribute := range dir.AttributesOf(user.ID) {
		who.Attributes[attribute.Name] = sortedSet(slices.Concat(who.Attributes[attribute.Name], attribute.Values))
	}
	return who
}

// Identity is that of the user whose rights these are.
func (r Rights) Identity() Identity { return IdentityOf(r.dir, r.User) }

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// isLabel reports whether a text can be shown on one line, and typed again.
func isLabel(text string) bool {
	isPlain := utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
	return isPlain && text != "" && len(text) <= MaxLabelBytes && text == strings.TrimSpace(text)
}

// attributeRecords checks attributes, and returns them as they are stored. One without values is left out.
func attributeRecords(user store.ID, origin store.Assigner, given map[string][]string) ([]store.Attribute, error) {
	byName, count := map[string][]string{}, 0
	for name, values := range given {
		if !isLabel(name) || strings.Contains(name, "=") {
			return nil, message.Error(engine.CodeInvalidArgument, "team/bad_attribute_name", name, MaxLabelBytes)
		}
		for _, value := range values {
			if !isLabel(value) {
				return nil, message.Error(engine.CodeInvalidArgument, "team/bad_attribute_value", name, MaxLabelBytes)
			}
			byName[strings.ToLower(name)] = append(byName[strings.ToLower(name)], value)
		}
		count += len(values)
	}
	if count > MaxAttributeValues {
		return nil, message.Error(engine.CodeInvalidArgument, "team/too_many_values", count, MaxAttributeValues)
	}
	return engine.Map(slices.Sorted(maps.Keys(byName)), func(name string) store.Attribute {
		return store.Attribute{UserID: user, Name: name, Values: sortedSet(byName[name]), Origin: origin}
	}), nil
}

// replaceAttributes stores what one origin says of a user, in place of all that it said before.
func replaceAttributes(tx *store.Tx, user store.ID, origin store.Assigner, given map[string][]string) error {
	records, err := attributeRecords(user, origin, given)
	if err != nil {
		return err
	}
	isReplaced := func(old store.Attribute) bool { return old.Origin == origin }
	err = store.Attributes.DeleteWhere(tx, user.Key()+"/", isReplaced)
	for _, record := range records {
		if err == nil {
			err = store.Attributes.Put(tx, record.Key(), record)
		}
	}
	return err
}

// An IdentityUse is what a row rule reads of its user.
type IdentityUse struct {
	Name       bool
	Attributes []string
}
