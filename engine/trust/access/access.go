// Package access keeps users, their rules and their Grants, and computes from them what a caller may see.
package access

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// Service decides who a caller is and what they may see.
type Service struct {
	db  *store.DB
	now engine.Clock

	// changing is held while users or rules change.
	changing sync.Mutex
	// hashing has a place for each password that may be hashed at once.
	hashing chan struct{}

	checkFilter    FilterCheck
	keepsRows      RowsProof
	filterVerdicts *lru.Cache[filterOnVersion, verdict]
	views          viewCache

	// guessesFrom counts the attempts on a name from one address, and guessesAt those from anywhere.
	guessesFrom, guessesAt *Limiter
	// refusals counts the logged calls of each suspended user.
	refusals    *Limiter
	setup       atomic.Pointer[setup]
	maxGrantAge time.Duration
}

// NewService returns the access rules of a store.
func NewService(db *store.DB, now engine.Clock) *Service {
	verdicts, _ := lru.New[filterOnVersion, verdict](keptFilterChecks) // fails only for a size below one
	return &Service{
		db:             db,
		now:            now,
		hashing:        make(chan struct{}, concurrentHashes),
		filterVerdicts: verdicts,
		maxGrantAge:    DefaultMaxGrantAge,
		views:          viewCache{Budget: keptViewParts},
		guessesFrom:    NewLimiter(guessesPerAddress, guessPeriod, now),
		refusals:       NewLimiter(MaxLoggedRefusals, RefusalPeriod, now),
		guessesAt:      NewLimiter(guessesPerName, guessPeriod, now),
	}
}

// Rights are what a caller may do at one moment: the user's permissions within the Grant.
type Rights struct {
	User   store.User
	Grant  store.Grant
	Scopes []engine.Scope

	access *Service
	dir    *store.Directory
	// only, if set, narrows the Grant to one ontology.
	only store.ID
}

// Rights computes the caller's present rights and checks that they include the scopes.
func (a *Service) Rights(caller engine.Caller, need ...engine.Scope) (Rights, error) {
	dir, err := a.db.Directory()
	if err != nil {
		return Rights{}, err
	}
	grant, found, err := store.Grants.Shared(a.db, caller.GrantID)
	if err != nil {
		return Rights{}, err
	}
	user, userExists := dir.User(grant.UserID)
	if !found || !userExists || !grant.RevokedAt.IsZero() {
		return Rights{}, message.Error(engine.CodeUnauthenticated, "access/grant_revoked")
	}
	if err := a.CheckActive(user); err != nil {
		return Rights{}, err
	}
	scopes := slices.DeleteFunc(engine.ScopesOf(user.Role, engine.Endpoint(grant.Endpoint)), func(s engine.Scope) bool {
		granted := grant.Local || slices.Contains(grant.Scopes, string(s))
		narrowedAway := len(caller.Only) > 0 && !slices.Contains(caller.Only, s)
		return !granted || narrowedAway
	})
	rights := Rights{User: user, Grant: grant, Scopes: scopes, access: a, dir: dir, only: caller.Ontology}
	return rights, rights.Need(need...)
}

// Has reports whether the rights include every one of the scopes.
func (r Rights) Has(scopes ...engine.Scope) bool {
	return !slices.ContainsFunc(scopes, func(s engine.Scope) bool { return !slices.Contains(r.Scopes, s) })
}

// Need is Has as an error.
func (r Rights) Need(scopes ...engine.Scope) error {
	if r.Has(scopes...) {
		return nil
	}
	missing := slices.DeleteFunc(slices.Clone(scopes), func(s engine.Scope) bool { return r.Has(s) })
	return message.Error(engine.CodeInsufficientScope, "access/scope_missing", message.Both(missing))
}

// Ontologies lists the ontologies that are both in the Grant and readable by the user.
func (r Rights) Ontologies() []store.Ontology {
	return slices.DeleteFunc(readableOntologies(r.dir, r.User), func(o store.Ontology) bool {
		granted := r.Grant.Local || slices.Contains(r.Grant.OntologyIDs, o.ID)
		narrowedAway := r.only != 0 && o.ID != r.only
		return !granted || narrowedAway
	})
}

func readableOntologies(dir *store.Directory, user store.User) []store.Ontology {
	return slices.DeleteFunc(slices.Clone(dir.Ontologies), func(o store.Ontology) bool {
		return !canRead(dir, user, o.ID)
	})
}

// pickOntology finds ref among the visible ontologies. A hidden one is told exactly as a missing one.
func pickOntology(visible []store.Ontology, ref engine.OntologyRef) (store.Ontology, error) {
	unnamed := ref == engine.OntologyRef{}
	if unnamed && len(visible) == 1 {
		return visible[0], nil
	}
	for _, o := range visible {
		if o.ID == ref.ID || strings.EqualFold(o.Name, ref.Name) {
			return o, nil
		}
	}
	return store.Ontology{}, noOntology(visible, ref)
}

func noOntology(visible []store.Ontology, ref engine.OntologyRef) error {
	listed := visible[:min(len(visible), message.MaxListedNames)]
	choices := message.Commas(engine.Map(listed, func(o store.Ontology) phrase.Phrase {
		return phrase.Of("access/ontology_with_id", o.Name, o.ID)
	}))
	switch {
	case len(visible) == 0:
		return message.Error(engine.CodeOntologyNotFound, "access/no_ontology_available")
	case ref == engine.OntologyRef{}:
		return message.Error(engine.CodeOntologyRequired, "access/several_ontologies", choices)
	case ref.Name != "":
		return message.Error(engine.CodeOntologyNotFound, "access/no_ontology_named", ref.Name, choices)
	}
	return message.Error(engine.CodeOntologyNotFound, "access/no_ontology_with_id", ref.ID, choices)
}
