package oidc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
)

const (
	usernameClaim = "preferred_username"
	emailClaim    = "email"
	verifiedClaim = "email_verified"
)

// claims are what the provider says of a person.
type claims map[string]any

// UnmarshalJSON keeps every digit of a number, which may be an id in a row rule.
func (c *claims) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(c))
}

// find returns the claim of that name, or else the one at that path, such as realm_access.roles; or nil.
func (c claims) find(name string) any {
	if value, found := c[name]; found {
		return value
	}
	outer, rest, _ := strings.Cut(name, ".")
	if inner, isObject := c[outer].(map[string]any); isObject {
		return claims(inner).find(rest)
	}
	return nil
}

func (c claims) text(name string) string {
	switch value := c.find(name).(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value)
	}
	return ""
}

func (c claims) time(name string) time.Time {
	number, _ := c[name].(json.Number)
	seconds, err := number.Float64()
	if err != nil {
		return time.Time{}
	}
	return time.Unix(int64(seconds), 0)
}

// overflowed reports that the provider has left a claim out for its size, which is not to say that it is empty.
func (c claims) overflowed(name string) bool {
	elsewhere, _ := c["_claim_names"].(map[string]any)
	return elsewhere[name] != nil || name == "groups" && c[name] == nil && c.text("hasgroups") == "true"
}

// values reads a claim that holds one value or a list. An absent one has none.
func (c claims) values(name string) (values []string, err error) {
	if c.overflowed(name) {
		return nil, message.Error(access.CodeSignInFailed, "signin/claim_overflowed", name)
	}
	list, isList := c.find(name).([]any)
	if !isList {
		list = []any{c.find(name)}
	}
	for _, item := range list {
		switch item.(type) {
		case nil:
		case string, json.Number, bool:
			values = append(values, fmt.Sprint(item))
		default:
			return nil, message.Error(access.CodeSignInFailed, "signin/claim_unreadable", name)
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" }), nil
}

// username is the preferred one, unless it could pass for an address.
func (c claims) username() string {
	if name := c.text(usernameClaim); !strings.Contains(name, "@") {
		return name
	}
	return ""
}

// isComplete reports whether the claims hold all that the options read.
func (o Options) isComplete(c claims) bool {
	wanted := slices.AppendSeq([]string{o.GroupsClaim, o.NameClaim}, maps.Values(o.AttributeClaims))
	wanted = slices.AppendSeq(wanted, maps.Keys(o.RequiredClaims))
	if o.NameClaim == emailClaim || o.NameClaim == "" && c.username() == "" {
		wanted = append(wanted, usernameClaim, emailClaim, verifiedClaim)
	}
	return !slices.ContainsFunc(wanted, func(name string) bool {
		return name != "" && c.find(name) == nil && !c.overflowed(name)
	})
}

// read returns a person's groups and attributes, or why their claims do not let them in.
func (o Options) read(c claims) (read access.Claims, err error) {
	for name, wanted := range o.RequiredClaims {
		values, err := c.values(name)
		if err != nil {
			return read, err
		}
		if !slices.Contains(values, wanted) {
			return read, message.Error(access.CodeSignInFailed, "signin/claim_required", name)
		}
	}
	read.Attributes = map[string][]string{}
	for attribute, name := range o.AttributeClaims {
		read.Attributes[attribute], err = c.values(name)
		if err != nil {
			return read, err
		}
	}
	if o.GroupsClaim != "" {
		read.Groups, err = c.values(o.GroupsClaim)
	}
	return read, err
}

// nameOf returns the name of a new account, or why the person cannot have one. CURRENT_USER() is that name,
// so an address counts only if the provider has verified it, or if the admin trusts the claim that holds it.
func (o Options) nameOf(person person) (string, error) {
	c := person.claims
	address := c.text(emailClaim)
	isVerified := address != "" && strings.EqualFold(c.text(verifiedClaim), "true") // some providers send a string
	switch {
	case !o.CreateUsers:
		return "", message.Error(access.CodeSignInFailed, "signin/no_account", person.Subject)
	case o.NameClaim != "" && c.text(o.NameClaim) == "":
		return "", message.Error(access.CodeSignInFailed, "signin/no_name_claim", o.NameClaim)
	case o.NameClaim != "" && o.NameClaim != emailClaim:
		return c.text(o.NameClaim), nil
	case o.NameClaim == "" && c.username() != "":
		return c.username(), nil
	case isVerified:
		return address, nil
	case c.text(usernameClaim) == "" && address == "":
		return person.Subject, nil
	}
	return "", message.Error(access.CodeSignInFailed, "signin/address_unverified", person.Subject)
}
