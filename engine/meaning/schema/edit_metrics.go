package schema

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// Metrics lists those that the files declare for the ontology.
func (d Declarations) Metrics() []catalog.Metric {
	return slices.DeleteFunc(slices.Clone(d.Files.Metrics.Metrics), func(m catalog.Metric) bool {
		return !strings.EqualFold(d.Files.OntologyOfMetric(m), d.ontologyName())
	})
}

// Metric finds one of the ontology's.
func (d Declarations) Metric(id string) (*catalog.Metric, error) {
	ids := engine.Map(d.Metrics(), func(m catalog.Metric) string { return m.ID })
	if engine.IndexFold(ids, id) < 0 {
		return nil, message.Error(meaning.CodeMetricNotFound, "meaning/no_metric", id, message.Suggest(id, ids))
	}
	return d.Files.Metric(id), nil
}

// Doubts returns the warnings on the values that one of the metrics asks for.
func (s *Service) Doubts(ctx context.Context, d Declarations, metric catalog.Metric) ([]phrase.Phrase, error) {
	if metric.Source == "" {
		return nil, nil
	}
	warnings, err := s.ingest.Warnings(ctx, d.Files, metric.Source)
	at := slices.IndexFunc(d.Files.Metrics.Metrics, func(m catalog.Metric) bool { return m.ID == metric.ID })
	var doubts []phrase.Phrase
	for _, warning := range warnings {
		if strings.HasPrefix(warning.Path, fmt.Sprintf("metrics.metrics[%d].", at)) {
			doubts = append(doubts, warning.Message)
		}
	}
	return doubts, err
}

// AddMetric declares a new metric over a table's rows.
type AddMetric struct {
	Table  string
	Metric catalog.Metric
}

func (e AddMetric) audited() (action, subject string) { return "catalog.add_metric", e.Metric.ID }

func (e AddMetric) applyTo(d Declarations) error {
	source, err := d.Source(e.Table)
	if err != nil {
		return err
	}
	if taken := d.Files.Metric(e.Metric.ID); taken != nil {
		return message.Error(engine.CodeNameTaken, "editing/metric_exists", taken.ID)
	}
	e.Metric.Source = source.ID
	d.Files.Metrics.Metrics = append(d.Files.Metrics.Metrics, e.Metric)
	return nil
}

// SetMetric replaces the metric that has its id. That keeps its source or its processor.
type SetMetric catalog.Metric

func (e SetMetric) audited() (action, subject string) { return "catalog.set_metric", e.ID }

func (e SetMetric) applyTo(d Declarations) error {
	declared, err := d.Metric(e.ID)
	if err == nil {
		e.ID, e.Source, e.Processor = declared.ID, declared.Source, declared.Processor
		*declared = catalog.Metric(e)
	}
	return err
}

// RemoveMetric takes out a metric that no other metric, and no dashboard of the catalog, names.
type RemoveMetric struct{ ID string }

func (e RemoveMetric) audited() (action, subject string) { return "catalog.remove_metric", e.ID }

func (e RemoveMetric) applyTo(d Declarations) error {
	declared, err := d.Metric(e.ID)
	if err != nil {
		return err
	}
	id := declared.ID
	if users := d.usersOf(declared); len(users) > 0 {
		return message.Error(engine.CodeInvalidArgument, "editing/metric_in_use", id, message.Commas(users))
	}
	d.Files.Metrics.Metrics = slices.DeleteFunc(d.Files.Metrics.Metrics, func(m catalog.Metric) bool {
		return m.ID == id
	})
	return nil
}

// usersOf names what plainly needs a metric. The catalog's own check finds the rest, in less helpful words.
func (d Declarations) usersOf(metric *catalog.Metric) (ids []string) {
	for _, other := range d.Metrics() {
		table := d.Model.TableOfSource(other.Source)
		mayMeanColumn := table != nil && table.Column(metric.ID) != nil
		if !mayMeanColumn && slices.Contains(d.Files.MetricsNamedBy(other), metric) {
			ids = append(ids, other.ID)
		}
	}
	for _, dashboard := range d.Files.Dashboards.Dashboards {
		dashboard.EachTile("", func(_ string, tile catalog.Tile) {
			if strings.EqualFold(tile.Metric, metric.ID) {
				ids = append(ids, dashboard.ID)
			}
		})
	}
	return slices.Compact(ids)
}
