package business

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A Pin names one release exactly. A plan carries it, and is good for that release only.
type Pin struct {
	ReleaseID    string `json:"releaseId" required:"true"`
	ReleaseHash  string `json:"releaseHash" required:"true"`
	RulesHash    string `json:"canonicalIrHash" required:"true"`
	ManifestHash string `json:"agentManifestHash" required:"true"`
}

// A release is a compiled Definition. It never changes.
type release struct {
	Pin
	Number      int        `json:"number"`
	PublishedAt time.Time  `json:"publishedAt"`
	Definition  Definition `json:"definition"`
}

var releases = store.NewBucket[release]("business_releases")

// currentRelease returns the zero release for a system that was never published.
func currentRelease(tx *store.Tx, id string) (current release, err error) {
	system, found, err := store.Systems.Get(tx, id)
	if found {
		current, _, err = releases.Get(tx, system.ReleaseID)
	}
	return current, err
}

// A Summary is a system as the operator sees it.
type Summary struct {
	SystemID string   `json:"systemId"`
	Name     string   `json:"name"`
	Roles    []string `json:"roles"`
	Pin
	Number  int  `json:"releaseNumber"`
	Records int  `json:"records"`
	Closed  bool `json:"closed"`
	// Unchanged tells that publishing found the file to be the current release already.
	Unchanged bool `json:"unchanged,omitzero"`
}

func summarize(tx *store.Tx, r release) (Summary, error) {
	system, _, err := store.Systems.Get(tx, r.Definition.ID)
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{
		SystemID: system.ID,
		Name:     system.Name,
		Roles:    system.Roles,
		Pin:      r.Pin,
		Number:   r.Number,
		Closed:   system.Closed,
	}
	err = tallies.Each(tx, prefix(r.Definition.ID), func(_ string, counts tally) error {
		summary.Records += counts.Total
		return nil
	})
	return summary, err
}

// Published lists every system for the operator.
func (s *Service) Published() (summaries []Summary, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		return store.Systems.Each(tx, "", func(id string, _ store.System) error {
			current, err := currentRelease(tx, id)
			summary, countErr := summarize(tx, current)
			summaries = append(summaries, summary)
			return errors.Join(err, countErr)
		})
	})
	return summaries, err
}

// A Switch closes a system to agents, or opens it again.
type Switch struct {
	SystemID string `json:"systemId"`
	Closed   bool   `json:"closed"`
}

// SetClosed is the operator's. Records, roles, Grants and plans stay as they are.
func (s *Service) SetClosed(req Switch) (summary Summary, err error) {
	action := "system.open"
	if req.Closed {
		action = "system.close"
	}
	err = s.DB.Update(func(tx *store.Tx) error {
		system, err := access.SystemNamed(tx, req.SystemID)
		if err != nil {
			return err
		}
		system.Closed = req.Closed
		entry := store.AuditEntry{Time: s.Now(), Action: action, Subject: system.ID}
		if err := errors.Join(store.Systems.Put(tx, system.ID, system), tx.Audit(entry)); err != nil {
			return err
		}
		current, err := currentRelease(tx, system.ID)
		if err == nil {
			summary, err = summarize(tx, current)
		}
		return err
	})
	return summary, err
}

// Publish is the operator's. It makes a file the current release of its system, unless that would strand records.
func (s *Service) Publish(file File) (summary Summary, err error) {
	def, err := compile(file)
	if err != nil {
		return summary, err
	}
	next := release{
		Pin:         Pin{ReleaseID: engine.NewID("release")},
		PublishedAt: s.Now().UTC().Truncate(time.Second),
		Definition:  def,
	}
	next.RulesHash, err = engine.CanonicalSHA256(rulesOf(def))
	if err != nil {
		return summary, fmt.Errorf("hash the rules of %s: %w", def.ID, err)
	}
	whole := systemView{release: next, user: store.User{Role: store.RoleAdmin}}
	next.ManifestHash, err = engine.CanonicalSHA256(whole.manifest())
	if err != nil {
		return summary, fmt.Errorf("hash the manifest of %s: %w", def.ID, err)
	}
	err = s.DB.Update(func(tx *store.Tx) error {
		current, err := currentRelease(tx, def.ID)
		if err != nil {
			return err
		}
		unchanged := current.RulesHash == next.RulesHash && current.ManifestHash == next.ManifestHash
		if unchanged {
			next = current
		} else if err := next.succeed(tx, current); err != nil {
			return err
		}
		summary, err = summarize(tx, next)
		summary.Unchanged = unchanged
		return err
	})
	return summary, err
}

// succeed stores a release in place of the current one.
func (r *release) succeed(tx *store.Tx, current release) (err error) {
	def := r.Definition
	r.Number = current.Number + 1
	r.ReleaseHash, err = engine.CanonicalSHA256(r)
	if err != nil {
		return err
	}
	system, _, err := store.Systems.Get(tx, def.ID)
	if err := errors.Join(err, carryOver(tx, current.Definition, def)); err != nil {
		return err
	}
	system = store.System{
		ID:          def.ID,
		Name:        def.Name,
		Description: def.Description,
		Roles:       def.Roles,
		ReleaseID:   r.ReleaseID,
		Closed:      system.Closed,
	}
	subject := fmt.Sprintf("%s, release %d: %s", def.ID, r.Number, r.ReleaseHash)
	return errors.Join(
		releases.Put(tx, r.ReleaseID, *r),
		store.Systems.Put(tx, def.ID, system),
		// A role that comes back in a later release must not find its old holders.
		store.SystemRoles.DeleteWhere(tx, "", func(held store.SystemRole) bool {
			return held.SystemID == def.ID && !slices.Contains(def.Roles, held.Role)
		}),
		tx.Audit(store.AuditEntry{Time: r.PublishedAt, Action: "system.publish", Subject: subject}),
	)
}

// rulesOf is a Definition's canonical form: what it permits, without wording or the order of declarations.
func rulesOf(def Definition) map[string]any {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	rules := map[string]any{"id": def.ID, "roles": sorted(def.Roles)}
	for _, o := range def.Objects {
		rules["object/"+o.Key] = sorted(o.States)
		if len(o.Unique) > 0 { // a system without keeps the hash that it has always had
			rules["unique/"+o.Key] = sorted(o.Unique)
		}
		for _, field := range o.Fields {
			rules["field/"+o.Key+"/"+field.Name] = field.Type
		}
	}
	for _, q := range def.Queries {
		q.Description = ""
		q.States = sorted(q.States)
		q.Roles = sorted(q.Roles)
		rules["query/"+q.Key] = q
	}
	for _, c := range def.Commands {
		c.Description = ""
		c.From = sorted(c.From)
		c.Payload = sorted(c.Payload)
		c.Optional = sorted(c.Optional)
		c.Roles = sorted(c.Roles)
		if c.Approval != nil {
			c.Approval = &Approval{
				Roles:        sorted(c.Approval.Roles),
				When:         c.Approval.When,
				NotRequester: c.Approval.NotRequester,
			}
		}
		rules["command/"+c.Type] = c
	}
	return rules
}
