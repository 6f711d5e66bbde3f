package ingest

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A Loss tells which guesses of an ontology a job dropped, and what stopped working with them.
type Loss struct {
	Ontology string         `json:"ontology"`
	Guesses  []DroppedGuess `json:"guesses"`
	// Metrics, Filters and Tiles worked before the job and no longer do. A tile is written dashboard/tile.
	Metrics []string `json:"metrics,omitempty"`
	Filters []string `json:"filters,omitempty"`
	Tiles   []string `json:"tiles,omitempty"`
	// Undated are the metrics that still have a total, but no date to take a period by.
	Undated []string `json:"undatedMetrics,omitempty"`
}

// A DroppedGuess is a link, a key or a default date that was in force before a job.
type DroppedGuess struct {
	Table string `json:"table"`
	// Kind is link, key or time.
	Kind string `json:"kind"`
	// Columns are written table.column. A link has its two ends.
	Columns []string      `json:"columns"`
	Message phrase.Phrase `json:"message"`
	Remedy  phrase.Phrase `json:"remedy"`
}

// Sentences tells a line for each guess, and one for what no longer works.
func (l Loss) Sentences() []phrase.Phrase {
	sentences := engine.Map(l.Guesses, func(g DroppedGuess) phrase.Phrase {
		return message.Sentences(g.Message, g.Remedy)
	})
	named := func(id phrase.ID, names []string) []phrase.Phrase {
		return engine.Map(names, func(name string) phrase.Phrase { return phrase.Of(id, name) })
	}
	broken := slices.Concat(named("remove/metric", l.Metrics), named("remove/filter", l.Filters),
		named("guess/tile", l.Tiles), named("guess/periods_of", l.Undated))
	if len(broken) > 0 {
		sentences = append(sentences, phrase.Of("guess/no_longer_works", message.Commas(broken)))
	}
	return sentences
}

// A comparison is of an ontology's models before and after a job.
type comparison struct {
	before, after *meaning.Model
	// whyNoLink reads the rows of two columns of the later model.
	whyNoLink func(from, to *meaning.Column) (guess.Flaw, phrase.Phrase)
}

// findLosses compares the models from before a job with those after it.
func (s *Service) findLosses(ctx context.Context, before, after []*meaning.Model, b *build) ([]Loss, error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	endAt := func(c *meaning.Column) guess.End {
		at := slices.IndexFunc(dir.Tables, func(t store.Table) bool { return t.ID == c.Table.ID })
		return guess.End{Table: dir.Tables[at], Column: c.Name}
	}
	whyNoLink := func(from, to *meaning.Column) (guess.Flaw, phrase.Phrase) {
		flaw, orphan := guess.FlawOf(ctx, s.ontologyToGuess(store.Ontology{}, nil, b.rows), endAt(from), endAt(to))
		return flaw, b.quoted(orphan)
	}
	var losses []Loss
	for _, was := range before {
		at := slices.IndexFunc(after, func(m *meaning.Model) bool { return m.View.Ontology.ID == was.View.Ontology.ID })
		if at < 0 {
			continue
		}
		c := comparison{before: was, after: after[at], whyNoLink: whyNoLink}
		loss := Loss{Ontology: was.View.Ontology.Name, Guesses: slices.Concat(c.droppedLinks(), c.droppedOfTables())}
		if len(loss.Guesses) > 0 {
			c.addBroken(&loss)
			losses = append(losses, loss)
		}
	}
	return losses, nil
}

// now finds a column of the earlier model in the later one, or returns nil.
func (c comparison) now(column *meaning.Column) *meaning.Column {
	if table := c.after.TableWithID(column.Table.ID); table != nil {
		return table.Column(column.Name)
	}
	return nil
}

func (c comparison) droppedLinks() (dropped []DroppedGuess) {
	for _, link := range c.before.Links {
		from, to := c.now(link.From), c.now(link.To)
		isKept := slices.ContainsFunc(c.after.Links, meaning.Link{From: from, To: to}.Joins)
		if link.Origin != meaning.Guessed || isKept || c.after.TableWithID(link.From.Table.ID) == nil {
			continue
		}
		cause, remedy := c.causeOf(link)
		ends := []string{link.From.Path(), link.To.Path()}
		dropped = append(dropped, DroppedGuess{
			Table: link.From.Table.Name, Kind: "link", Columns: ends,
			Message: phrase.Of("guess/link_dropped", ends[0], ends[1], cause), Remedy: remedy,
		})
	}
	return dropped
}

func (c comparison) causeOf(link meaning.Link) (cause, remedy phrase.Phrase) {
	from, to := c.now(link.From), c.now(link.To)
	switch {
	case from == nil:
		return phrase.Of("guess/gone", link.From.Path()), phrase.Of("guess/declare_another_link")
	case to == nil:
		return phrase.Of("guess/gone", link.To.Path()), phrase.Of("guess/declare_another_link")
	}
	declare := phrase.Of("guess/declare_link",
		"{from: "+from.Path()+", to: "+to.Path()+", cardinality: "+link.Cardinality+"}")
	switch flaw, orphan := c.whyNoLink(from, to); flaw {
	case guess.Orphans:
		return phrase.Of("guess/orphan", from.Path(), orphan, to.Path()), declare
	case guess.RepeatedTarget:
		return phrase.Of("guess/not_unique", to.Path()), phrase.Of("guess/correct_target")
	case guess.UnlikeTypes:
		return phrase.Of("guess/unlike_types", from.Type.String(), to.Type.String()), phrase.Of("guess/correct_types")
	default:
		return phrase.Of("guess/unproved"), declare
	}
}

// droppedOfTables lists the keys and default dates that are gone, or have given way to others.
func (c comparison) droppedOfTables() (dropped []DroppedGuess) {
	for _, was := range c.before.Tables {
		table := c.after.TableWithID(was.ID)
		if table == nil || was.IsView {
			continue
		}
		if was.Guessed.Key && !slices.Equal(engine.Map(was.Key, c.now), table.Key) {
			paths := engine.Map(was.Key, (*meaning.Column).Path)
			dropped = append(dropped, DroppedGuess{
				Table: table.Name, Kind: "key", Columns: paths, Remedy: phrase.Of("guess/declare_key"),
				Message: phrase.Of("guess/key_dropped", table.Name, c.whyNoKey(was.Key, table)),
			})
		}
		if was.Guessed.Time && (table.Time == nil || c.now(was.Time) != table.Time) {
			dropped = append(dropped, DroppedGuess{
				Table: table.Name, Kind: "time", Columns: []string{was.Time.Path()},
				Message: phrase.Of("guess/time_dropped", table.Name, was.Time.Path(), c.whyNoTime(was.Time)),
				Remedy:  phrase.Of("guess/declare_time"),
			})
		}
	}
	return dropped
}

func (c comparison) whyNoKey(key []*meaning.Column, table *meaning.Table) phrase.Phrase {
	if gone := slices.Index(engine.Map(key, c.now), nil); gone >= 0 {
		return phrase.Of("guess/gone", key[gone].Path())
	}
	if table.Guess.Failed || table.Guess.NamesOnly {
		return phrase.Of("guess/unproved")
	}
	return phrase.Of("guess/not_unique", message.Commas(engine.Map(key, (*meaning.Column).Path)))
}

func (c comparison) whyNoTime(was *meaning.Column) phrase.Phrase {
	switch date := c.now(was); {
	case date == nil:
		return phrase.Of("guess/gone", was.Path())
	case !date.Type.IsTemporal():
		return phrase.Of("guess/no_date", date.Type.String())
	}
	return phrase.Of("guess/date_unlinked")
}

func (c comparison) addBroken(loss *Loss) {
	breaks := func(tile catalog.Tile) bool {
		return metric.CheckTile(c.after, tile) != nil && metric.CheckTile(c.before, tile) == nil
	}
	for _, was := range c.before.Metrics() {
		now, err := c.after.Metric(was.ID)
		if breaks(catalog.Tile{Metric: was.ID}) {
			loss.Metrics = append(loss.Metrics, was.ID)
		} else if err == nil && was.Time() != nil && now.Time() == nil {
			loss.Undated = append(loss.Undated, was.ID)
		}
	}
	for _, was := range c.before.Filters() {
		if c.after.Filter(was.ID) == nil {
			loss.Filters = append(loss.Filters, was.ID)
		}
	}
	for _, dashboard := range c.after.Catalog().Dashboards.Dashboards {
		dashboard.EachTile("", func(_ string, tile catalog.Tile) {
			if breaks(tile) {
				loss.Tiles = append(loss.Tiles, dashboard.ID+"/"+tile.ID)
			}
		})
	}
}
