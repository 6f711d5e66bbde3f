package artifact

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

const planKind = "artifact"

// A change is what an artifact's plan binds. Next has the version to be made, and no id if the artifact is new.
type change struct {
	ProposalID string   `json:"proposalId"`
	Next       artifact `json:"next"`
	Sources    []source `json:"sources"`
	// Stamp and ConfigHash are the permissions and the catalog that the candidate was checked under, at CheckedAt.
	job.Stamp
	ConfigHash string    `json:"configHash"`
	CheckedAt  time.Time `json:"checkedAt"`
}

// A source is a table as the requester saw it. Whole says that they saw every column.
type source struct {
	Table
	ID      store.ID `json:"id"`
	Version store.ID `json:"version"`
	Whole   bool     `json:"whole"`
}

func sourcesOf(view *access.View, found findings) (sources []source) {
	read := found.tables
	for _, preview := range found.previews {
		read = append(read, engine.Map(preview.Result.Receipt.Tables, func(t engine.ReceiptTable) store.ID { return t.ID })...)
	}
	for _, table := range slices.Concat(view.Tables, view.Aggregated) {
		if slices.Contains(read, table.ID) {
			sources = append(sources, source{Table: describe(table), ID: table.ID, Version: table.Version.Number, Whole: len(table.Columns) == len(table.Version.Columns)})
		}
	}
	return sources
}

// A PlanRequest asks for the plan that applies a proposal.
type PlanRequest struct {
	Exact
	Key           string    `json:"idempotencyKey" required:"true" doc:"The one that submit returned."`
	TargetVersion *store.ID `json:"baseArtifactVersion"`
}

// Plan checks a proposal again and binds it to its target, its sources and the caller's Grant.
func (s *Service) Plan(ctx context.Context, caller engine.Caller, req PlanRequest) (Status, error) {
	p, view, err := s.exactly(caller, req.Exact, WriteScopes)
	if err == nil && req.TargetVersion != nil && *req.TargetVersion != p.BaseVersion {
		err = targetChanged("artifact/proposal_made_version", p.BaseVersion, *req.TargetVersion)
	}
	if err != nil {
		return Status{}, err
	}
	state, err := s.plans.Create(caller, approval.Request{Kind: planKind, Key: req.Key, Input: req.Exact}, func() (approval.Draft, error) {
		return examiner{Service: s, caller: caller, view: view}.draft(ctx, p)
	})
	return statusOf(state), err
}

func (e examiner) draft(ctx context.Context, p proposal) (approval.Draft, error) {
	c := change{ProposalID: p.ID, Stamp: job.StampOf(e.view), ConfigHash: e.view.Ontology.Analytics.ConfigHash, CheckedAt: e.Now().UTC(), Next: artifact{
		ID: p.ArtifactID, OntologyID: p.OntologyID, Type: p.Type, Edition: Edition{Version: p.BaseVersion + 1, Hash: p.CandidateHash}, Candidate: p.Candidate,
	}}
	var base artifact
	var draft approval.Draft
	err := e.DB.View(func(tx *store.Tx) (err error) {
		if p.Preparation != nil {
			err = release.CheckPreparation(tx, e.caller, p.OntologyID, *p.Preparation)
		}
		var baseErr, modeErr error
		base, baseErr = c.target(tx)
		draft.Mode, modeErr = approval.ModeOf(tx, p.OntologyID)
		return errors.Join(baseErr, err, modeErr)
	})
	if err == nil && base.ID != 0 && !base.isReadable(e.view) {
		err = rightsChanged()
	}
	if err != nil {
		return draft, err
	}
	found, validation, err := e.examine(ctx, p)
	if err := errors.Join(err, validation.refusal()); err != nil {
		return draft, err
	}
	c.Next.Name, c.Sources = found.name, sourcesOf(e.view, found)
	c.Next.Effect, err = engine.Canonical(found.effect)
	title := fmt.Sprintf("Publish version %s of the %s %q in %s", c.Next.Version, formats[p.Type].noun, found.name, e.view.Ontology.Name)
	draft.Change, draft.Summary = c, approval.Summary{Title: title, Note: p.Instruction, Before: base.Effect, After: c.Next.Effect, Previews: found.previews}
	draft.Record = func(tx *store.Tx, id string) error { return linkPlan(tx, p.ID, id) }
	return draft, err
}

func linkPlan(tx *store.Tx, proposalID, planID string) error {
	p, _, err := proposals.Get(tx, proposalID)
	p.PlanID = planID
	return errors.Join(err, proposals.Put(tx, proposalID, p))
}

func targetChanged(id phrase.ID, args ...any) error {
	return message.Error(CodeTargetChanged, id, args...).Next(readContext)
}

func rightsChanged() error {
	return message.Error(engine.CodePermissionsChanged, "artifact/permissions_ontology_changed").Next(readContext)
}

// target returns the version that a change replaces, if that is still the current one.
func (c change) target(tx *store.Tx) (artifact, error) {
	base, _, err := artifacts.Get(tx, c.Next.key())
	if err == nil && base.Version+1 != c.Next.Version {
		err = targetChanged("artifact/now_version_drafted", base.Name, base.Version, c.Next.Version-1)
	}
	return base, err
}

func (s *Service) authorize(caller engine.Caller, p approval.Plan, write bool) error {
	c, err := approval.ChangeOf[change](p)
	if err != nil {
		return err
	}
	view, err := s.Access.View(caller, engine.OntologyRef{ID: c.Next.OntologyID})
	if err != nil || !write {
		return err
	}
	if _, err := s.Access.Rights(caller, WriteScopes...); err != nil || p.Status == approval.Applied || c.Stamp.Holds(view) {
		return err
	}
	return rightsChanged()
}

func mayDecide(user store.User, _ approval.Plan) (bool, error) {
	return user.Role == store.RoleAdmin, nil
}

func check(tx *store.Tx, p approval.Plan) error {
	c, err := approval.ChangeOf[change](p)
	if err != nil {
		return err
	}
	if _, err := c.target(tx); err != nil {
		return err
	}
	err = artifacts.Each(tx, shelf(c.Next.OntologyID, c.Next.Type), func(_ string, other artifact) error {
		if other.ID != c.Next.ID && strings.EqualFold(other.Name, c.Next.Name) && !other.AppliedAt.Before(c.CheckedAt) {
			return targetChanged("artifact/something_else_published", other.Name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, bound := range c.Sources {
		if err := bound.check(tx); err != nil {
			return err
		}
	}
	mode, err := approval.ModeOf(tx, c.Next.OntologyID)
	if err == nil && p.Decision == nil && p.Mode == approval.PolicyAuto && mode != approval.PolicyAuto {
		return message.Error(approval.CodeWithdrawn, "artifact/ontology_policy_no")
	}
	return err
}

func (s source) check(tx *store.Tx) error {
	table, _, err := store.Tables.Get(tx, s.ID.Key())
	now := engine.Map(table.Current.Columns, func(c store.Column) Column { return Column{c.Name, c.Type} })
	if err == nil && (table.Name != s.Name || s.Whole && len(now) != len(s.Columns) || slices.ContainsFunc(s.Columns, func(c Column) bool { return !slices.Contains(now, c) })) {
		return message.Error(release.CodeSchemaChanged, "artifact/table_changed_columns", s.Name).Next(readContext)
	}
	return err
}

// Applied is the result in an artifact's receipt. A model's has the coordinates of its release.
type Applied struct {
	ArtifactID store.ID `json:"artifactId"`
	Version    store.ID `json:"artifactVersion"`
	Hash       string   `json:"artifactHash"`
	*release.Coordinates
}

func (s *Service) publish(tx *store.Tx, _ engine.Caller, p approval.Plan) (any, error) {
	c, err := approval.ChangeOf[change](p)
	next := c.Next
	if err == nil && next.ID == 0 {
		next.ID, err = tx.NextID()
	}
	if err != nil {
		return nil, err
	}
	next.PlanID, next.AppliedAt = p.ID, s.Now().UTC()
	applied := Applied{ArtifactID: next.ID, Version: next.Version, Hash: next.Hash}
	if next.Type == Model {
		applied.Coordinates = new(release.Coordinates)
		*applied.Coordinates, err = release.Publish(tx, store.Release{
			OntologyID: next.OntologyID, DomainID: next.ID, Number: next.Version, PublishedAt: next.AppliedAt, Model: effect[store.Model](next.Effect),
		})
	}
	return applied, errors.Join(err, artifacts.Put(tx, next.key(), next), editions.Put(tx, next.ID.Key()+"/"+next.Version.Key(), next), linkPlan(tx, c.ProposalID, p.ID))
}

// Apply carries out an approved plan. If the data or the catalog has moved on since it was made, the candidate must validate again.
func (s *Service) Apply(ctx context.Context, caller engine.Caller, order approval.Order) (Status, error) {
	order.Kind = planKind
	state, err := s.plans.Status(caller, order.ID, planKind)
	if err == nil && state.Status == approval.Ready {
		err = s.revalidate(ctx, caller, state.Plan)
	}
	if err == nil {
		state, err = s.plans.Apply(caller, order)
	}
	return statusOf(state), err
}

func (s *Service) revalidate(ctx context.Context, caller engine.Caller, ready approval.Plan) error {
	c, err := approval.ChangeOf[change](ready)
	if err != nil {
		return err
	}
	p, view, err := s.proposal(caller, c.ProposalID, WriteScopes)
	if err != nil || !c.Stamp.Holds(view) { // the plan refuses that itself
		return err
	}
	now := sourcesOf(view, findings{tables: engine.Map(c.Sources, func(s source) store.ID { return s.ID })})
	if view.Ontology.Analytics.ConfigHash == c.ConfigHash && slices.EqualFunc(now, c.Sources, func(a, b source) bool { return a.Version == b.Version }) {
		return nil
	}
	_, validation, err := examiner{Service: s, caller: caller, view: view}.examine(ctx, p)
	// A twin of this call may have applied the plan meanwhile, and so taken its name.
	if state, statusErr := s.plans.Status(caller, ready.ID, planKind); statusErr != nil || state.Status != approval.Ready {
		return statusErr
	}
	return errors.Join(err, validation.refusal())
}
