package analysis

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// An Audience names those whom an answer or a report is shared with. The zero value is nobody.
type Audience struct {
	// Everyone is all who can read the ontology.
	Everyone bool     `json:"everyone,omitzero"`
	Users    []string `json:"users,omitempty"`
	Groups   []string `json:"groups,omitempty"`
}

// IsZero reports whether it is nobody.
func (a Audience) IsZero() bool { return !a.Everyone && len(a.Users)+len(a.Groups) == 0 }

// String is the audience as commands and the audit log show it.
func (a Audience) String() string {
	switch {
	case a.Everyone:
		return "everyone"
	case a.IsZero():
		return "nobody"
	}
	groups := engine.Map(a.Groups, func(name string) string { return "group " + name })
	return strings.Join(slices.Concat(a.Users, groups), ", ")
}

// sharing is an Audience as it is stored.
type sharing struct {
	Everyone bool       `json:"everyone,omitzero"`
	Users    []store.ID `json:"users,omitempty"`
	Groups   []store.ID `json:"groups,omitempty"`
	// Quoted is nil for a report that was never shared or renamed.
	Quoted *quoted `json:"quoted,omitempty"`
}

func (s sharing) includes(dir *store.Directory, user store.ID) bool {
	isIncluded := func(m store.Membership) bool { return slices.Contains(s.Groups, m.GroupID) }
	return s.Everyone || slices.Contains(s.Users, user) || slices.ContainsFunc(dir.MembershipsOf(user), isIncluded)
}

func (s sharing) audience(dir *store.Directory) Audience {
	audience := Audience{Everyone: s.Everyone}
	for _, id := range s.Users {
		if user, exists := dir.User(id); exists {
			audience.Users = append(audience.Users, user.Name)
		}
	}
	for _, id := range s.Groups {
		if group, exists := dir.Group(id); exists {
			audience.Groups = append(audience.Groups, group.Name)
		}
	}
	return audience
}

// sharingWith looks an audience up. It suggests no names, since only admins may list users and groups.
func sharingWith(dir *store.Directory, audience Audience) (sharing, error) {
	s := sharing{Everyone: audience.Everyone}
	for _, name := range audience.Users {
		user, exists := dir.UserNamed(name)
		if !exists {
			return s, message.Error(engine.CodeInvalidArgument, "saved/no_user", name)
		}
		s.Users = append(s.Users, user.ID)
	}
	for _, name := range audience.Groups {
		group, exists := dir.GroupNamed(name)
		if !exists {
			return s, message.Error(engine.CodeInvalidArgument, "saved/no_group", name)
		}
		s.Groups = append(s.Groups, group.ID)
	}
	slices.Sort(s.Users)
	slices.Sort(s.Groups)
	s.Users, s.Groups = slices.Compact(s.Users), slices.Compact(s.Groups)
	return s, nil
}

// Share gives one of the caller's own answers or reports to an audience, in place of the one before.
// That gives nobody any data: each reader runs it under their own rules.
func (s *Service) Share(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, id string, audience Audience,
) (Saved, error) {
	var warnings []engine.Warning
	saved, err := s.changeOwn(ctx, caller, ref, id, "share", func(r *reader, it *item) (detail string, err error) {
		if !audience.IsZero() && len(it.queries)+len(it.bases) == 0 {
			return "", message.Error(engine.CodeInvalidArgument, "saved/nothing_to_share")
		}
		known := it.sharing.Quoted
		if it.sharing, err = sharingWith(r.dir, audience); err != nil {
			return "", err
		}
		if it.sharing.Quoted = known; known == nil {
			it.sharing.Quoted, err = r.quotedIn(ctx, *it)
		}
		for _, id := range it.sharing.Users {
			if user, _ := r.dir.User(id); !access.ReadsAnyOf(r.dir, user, it.ontologyID) {
				warnings = append(warnings, message.Warning("NO_ACCESS", "saved/reads_nothing", user.Name))
			}
		}
		return ", with " + it.sharing.audience(r.dir).String(), err
	})
	saved.Warnings = warnings
	return saved, err
}

// Rename gives one of the caller's own answers or reports another title.
func (s *Service) Rename(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, id, title string,
) (Saved, error) {
	return s.changeOwn(ctx, caller, ref, id, "rename", func(r *reader, it *item) (_ string, err error) {
		if it.Title, err = checkTitle(title); err != nil {
			return "", err
		}
		others, err := r.answerItems()
		isNamesake := func(other item) bool {
			return other.ownerID == it.ownerID && other.ID != it.ID && strings.EqualFold(other.Title, it.Title)
		}
		if err != nil {
			return "", err
		}
		if it.Kind == SavedAnswer && slices.ContainsFunc(others, isNamesake) {
			return "", message.Error(engine.CodeNameTaken, "saved/title_taken", it.Title)
		}
		it.sharing.Quoted, err = r.quotedIn(ctx, *it)
		return "", err
	})
}

func checkTitle(title string) (string, error) {
	title = strings.TrimSpace(title)
	if title == "" || utf8.RuneCountInString(title) > MaxTitleChars || strings.ContainsFunc(title, unicode.IsControl) {
		return "", message.Error(engine.CodeInvalidArgument, "saved/bad_title", MaxTitleChars)
	}
	return title, nil
}

// own finds an item of the reader's own that is not being written, by its id or its title.
func (r *reader) own(ctx context.Context, id string) (item, Saved, error) {
	it, saved, err := r.findAmong(ctx, id, r.list)
	switch {
	case err != nil:
	case !saved.IsOwn:
		err = message.Error(engine.CodeInvalidArgument, "saved/not_own", saved.Owner)
	case saved.Status == Running || saved.Status == CancelRequested:
		err = stillRunning()
	}
	return it, saved, err
}

// changeOwn stores the title and the sharing that change gives an item, and audits that with change's detail.
func (s *Service) changeOwn(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, id, action string,
	change func(*reader, *item) (detail string, err error),
) (Saved, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	r, err := s.reader(caller, ref)
	if err != nil {
		return Saved{}, err
	}
	it, saved, err := r.own(ctx, id)
	if err != nil {
		return Saved{}, err
	}
	if saved.Withheld && it.report != nil {
		return Saved{}, it.report.checkReadable(r.view)
	}
	if saved.Withheld {
		return Saved{}, message.Error(engine.CodePermissionsChanged, "saved/withheld")
	}
	detail, err := change(r, &it)
	if err != nil {
		return Saved{}, err
	}
	err = s.DB.Update(func(tx *store.Tx) error {
		return errors.Join(it.put(tx), tx.Audit(caller.Audit(s.Now(), it.Kind+"."+action, it.label()+detail)))
	})
	if err != nil {
		return Saved{}, err
	}
	saved, _, err = r.see(ctx, it)
	return saved, err
}

func (it item) label() string { return it.ID + " " + it.Title }

func (it item) put(tx *store.Tx) error {
	if it.report != nil {
		it.report.Report.Title, it.report.Sharing = it.Title, it.sharing
		return reports.Put(tx, it.ID, *it.report)
	}
	answer, _, err := savedAnswers.Get(tx, it.ID)
	answer.Title, answer.Sharing = it.Title, it.sharing
	return errors.Join(err, savedAnswers.Put(tx, it.ID, answer))
}

// Remove deletes one of the caller's own answers or reports, for those whom it was shared with too.
func (s *Service) Remove(ctx context.Context, caller engine.Caller, ref engine.OntologyRef, id string) (Saved, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	r, err := s.reader(caller, ref)
	if err != nil {
		return Saved{}, err
	}
	it, saved, err := r.own(ctx, id)
	if err != nil {
		return Saved{}, err
	}
	return saved, s.DB.Update(func(tx *store.Tx) error {
		entry := caller.Audit(s.Now(), it.Kind+".remove", it.label())
		if it.report != nil {
			if err := reportsByGrant.Delete(tx, it.report.GrantID+"/"+it.ID); err != nil {
				return err
			}
		}
		return errors.Join(savedAnswers.Delete(tx, it.ID), reports.Delete(tx, it.ID), tx.Audit(entry))
	})
}
