package access

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// A policy is the rules that bear on one user, or on one group, in one ontology. It decides a resource so:
//
//  1. If the user's own rules speak of it, by a rule for it or for the whole ontology, they alone decide.
//  2. Otherwise each group is asked by itself, and each that allows it makes an offer. Offers add up.
//  3. A rule that follows links adds its filter to the offers of its own holder, for the tables that belong to its
//     table. A user's own also adds it to their groups' offers.
//  4. A group's rule that follows links is a rule on its own table. It gives way only where the user's own rules
//     allow that table, or speak of the whole ontology. Their rule on a linked table narrows within it.
//  5. An offer that no longer fits its table gives nothing, and takes nothing from the others.
type policy struct {
	access   *Service
	dir      *store.Directory
	ontology store.Ontology
	// tables are those of the whole workspace, at the versions to be read.
	tables []store.Table
	user   store.User
	who    Identity
	// own and groups hold the rules of every ontology, since a table may have moved.
	own    holding
	groups []holding
	links  *linkGraph
}

// A holding is the rules of one user or group.
type holding struct {
	rules []store.Rule
	// following are those in the policy's ontology that follow links.
	following []*follower
}

// An offer is what one rule gives of a resource.
type offer struct {
	store.Permit
	rule store.Rule
	// limitedBy are the other rules that limit its rows, mostly along links.
	limitedBy []store.Rule
	// problem says why it gives nothing at present. It can name what is hidden.
	problem error
}

func (a *Service) policyOf(dir *store.Directory, h holder, ontology store.Ontology, tables []store.Table) *policy {
	p := &policy{access: a, dir: dir, ontology: ontology, tables: tables, user: h.user, who: IdentityOf(dir, h.user)}
	if h.user.Role == store.RoleAdmin {
		p.own.rules = []store.Rule{{UserID: h.user.ID, OntologyID: ontology.ID}}
		return p
	}
	p.own = p.holdingOf(h.id())
	p.groups = engine.Map(dir.HoldersFor(h.id())[1:], p.holdingOf)
	for i := range p.groups {
		isDisplaced := func(f *follower) bool { return displaces(p.own.rules, f.rule) }
		p.groups[i].following = slices.DeleteFunc(p.groups[i].following, isDisplaced)
	}
	return p
}

// displaces reports whether a user's own rules take the place of a group's rule that follows links.
// A denial of its table does not, or it would open the linked ones.
func displaces(own []store.Rule, followed store.Rule) bool {
	return slices.ContainsFunc(own, func(rule store.Rule) bool {
		allowsItsTable := rule.TableID == followed.TableID && !rule.Denied
		return rule.OntologyID == followed.OntologyID && (rule.IsWide() || allowsItsTable)
	})
}

// barePolicy has no rules. It serves to follow an ontology's links.
func (a *Service) barePolicy(dir *store.Directory, ontology store.ID) *policy {
	return &policy{access: a, dir: dir, ontology: ontologyWithID(dir, ontology), tables: dir.Tables}
}

func (p *policy) holdingOf(id store.ID) holding {
	h := holding{rules: p.dir.RulesOf(id)}
	for _, rule := range h.rules {
		if rule.FollowLinks && rule.OntologyID == p.ontology.ID {
			h.following = append(h.following, p.follow(rule))
		}
	}
	return h
}

// offersOn lists the rules that allow a resource.
func (p *policy) offersOn(r resource) (offers []offer) {
	if rule, speaks := ruleOn(p.dir, p.own.rules, r); speaks {
		if rule.Denied {
			return nil
		}
		return p.ownOffers(rule, r)
	}
	for _, group := range p.groups {
		if rule, speaks := ruleOn(p.dir, group.rules, r); speaks && !rule.Denied {
			offers = append(offers, p.offerOf(rule, r, slices.Concat(group.following, p.own.following)))
		}
	}
	return offers
}

// ownOffers is what the user's own rule gives. Where a group's rule reaches the table along links, that is only
// rows which such a rule leaves, or which another group gives.
func (p *policy) ownOffers(own store.Rule, r resource) []offer {
	whole := p.offerOf(own, r, p.own.following)
	var followed, others []offer
	for _, group := range p.groups {
		o := p.offerOf(own, r, slices.Concat(group.following, p.own.following))
		if len(o.limitedBy) > len(whole.limitedBy) {
			followed = append(followed, o)
		} else if rule, speaks := ruleOn(p.dir, group.rules, r); speaks && !rule.Denied {
			given := p.offerOf(rule, r, nil)
			o.Filters, o.problem = append(o.Filters, given.Filters...), cmp.Or(o.problem, given.problem)
			if rule.Rows != "" {
				o.limitedBy = append(o.limitedBy, rule)
			}
			others = append(others, o)
		}
	}
	if len(followed) == 0 {
		return []offer{whole}
	}
	return append(followed, others...)
}

func (p *policy) offerOf(rule store.Rule, r resource, following []*follower) offer {
	o := offer{rule: rule, Permit: store.Permit{Columns: rule.Columns}}
	table := p.table(r.table)
	if table == nil {
		return o
	}
	o.problem = p.access.misfit(rule, table)
	if rule.Rows != "" {
		o.Filters = []store.RowFilter{p.filterOf(rule, table, nil)}
	}
	for _, f := range following {
		paths, problem := f.pathsFrom(table)
		if len(paths) > 0 || problem != nil {
			o.limitedBy, o.problem = append(o.limitedBy, f.rule), cmp.Or(o.problem, problem)
		}
		for _, path := range paths {
			o.Filters = append(o.Filters, p.filterOf(f.rule, f.root, path))
		}
	}
	return o
}

// filterOf binds the condition of a rule on a table to the user.
func (p *policy) filterOf(rule store.Rule, table *store.Table, path []store.LinkStep) store.RowFilter {
	filter := store.RowFilter{Rows: rule.Rows, Path: path}
	reads := p.access.verdictOn(rule.Rows, table).reads
	if reads.Name {
		filter.User = p.who.Name
	}
	if len(reads.Attributes) > 0 {
		filter.Attributes = map[string][]string{}
	}
	for _, name := range reads.Attributes {
		filter.Attributes[name] = p.who.Attributes[name]
	}
	return filter
}

// table finds a table of the ontology, or returns nil.
func (p *policy) table(id store.ID) *store.Table {
	byID := func(t store.Table, id store.ID) int { return cmp.Compare(t.ID, id) }
	at, found := slices.BinarySearchFunc(p.tables, id, byID)
	if !found || p.tables[at].OntologyID != p.ontology.ID {
		return nil
	}
	return &p.tables[at]
}

// permitsOn returns what the user has of a table. isOffered is set even if no offer fits it.
func (p *policy) permitsOn(table *store.Table) (permits []store.Permit, isOffered bool) {
	offers := p.offersOn(tableResource(table))
	for _, o := range offers {
		if o.problem == nil {
			permits = append(permits, o.Permit)
		}
	}
	return withoutRedundant(table, permits), len(offers) > 0
}

// hash covers the rules, and what the bound filters add to them. For a user without groups, links or
// attributes it is the hash of their rules alone, as their earlier receipts have it.
func (p *policy) hash(bound []store.RowFilter) (string, error) {
	elsewhere := func(r store.Rule) bool { return r.OntologyID != p.ontology.ID }
	rules := slices.DeleteFunc(slices.Clone(p.own.rules), elsewhere)
	own := len(rules)
	for _, group := range p.groups {
		rules = append(rules, slices.DeleteFunc(slices.Clone(group.rules), elsewhere)...)
	}
	bound = slices.DeleteFunc(bound, func(f store.RowFilter) bool {
		return f.User == "" && f.Attributes == nil && f.Path == nil
	})
	var hashed any = rules
	if len(rules) > own || len(bound) > 0 {
		hashed = []any{p.user.ID, rules, bound}
	}
	text, err := json.Marshal(hashed)
	if err != nil {
		return "", fmt.Errorf("hash the rules of a view: %w", err)
	}
	return engine.SHA256(text), nil
}

// canRead reports whether a user has anything in an ontology.
func canRead(dir *store.Directory, user store.User, ontology store.ID) bool {
	if user.Role == store.RoleAdmin || allowsAny(dir.RulesOf(user.ID), ontology) {
		return true
	}
	isShutOut := slices.ContainsFunc(dir.RulesOf(user.ID), resource{ontology: ontology}.hasRule)
	return !isShutOut && groupsAllowAny(dir, user.ID, ontology)
}

func allowsAny(rules []store.Rule, ontology store.ID) bool {
	for i := range rules {
		if rules[i].OntologyID == ontology && !rules[i].Denied {
			return true
		}
	}
	return false
}

func groupsAllowAny(dir *store.Directory, user, ontology store.ID) bool {
	return slices.ContainsFunc(dir.MembershipsOf(user), func(m store.Membership) bool {
		return allowsAny(dir.RulesOf(m.GroupID), ontology)
	})
}
