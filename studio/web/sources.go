package web

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/store/catalog"
)

// A sourceState is a database, a bucket or a table of files, with how its runs have ended.
type sourceState struct {
	ingest.SourceStatus
	State string
	// Connection is zero for a table of files, and Source for all else.
	Connection catalog.Connection
	Source     catalog.Source
}

// TakesPassword reports a database whose password is in a variable, which this server may lack.
func (s sourceState) TakesPassword() bool { return s.Connection.PasswordEnv != "" }

type sourcesPage struct{ Connections, Files []sourceState }

func (s *Studio) showSources(v *visit) error {
	status, err := s.Load.Status()
	if err != nil {
		return err
	}
	declared, err := catalog.Load(s.Root)
	if err != nil {
		return err
	}
	var p sourcesPage
	for _, one := range status.Sources {
		state := sourceState{SourceStatus: one, State: stateOfSource(one, &declared.Catalog, status.Tables)}
		if connection := declared.Connection(one.Name); one.URL != "" && connection != nil {
			state.Connection = *connection
			p.Connections = append(p.Connections, state)
		} else if table := declared.Source(one.Name); table != nil {
			state.Source = *table
			p.Files = append(p.Files, state)
		}
	}
	return v.page("sources", p)
}

// stateOfSource is that of the first of its tables that is not well.
func stateOfSource(status ingest.SourceStatus, declared *catalog.Catalog, tables []ingest.TableStatus) string {
	at := slices.IndexFunc(tables, func(table ingest.TableStatus) bool {
		if tone(table.Freshness) == "good" {
			return false
		}
		its := declared.Table(table.Ontology, table.Name)
		return its != nil && status.Feeds(its.ID)
	})
	switch {
	case status.Failing:
		return failing
	case at >= 0:
		return string(tables[at].Freshness)
	}
	return string(ingest.Fresh)
}

// runSource runs one connection, or one table of files.
func (s *Studio) runSource(v *visit) error {
	req := ingest.RunRequest{Connection: v.Value("connection"), Source: v.Value("table"), Ontology: v.Value("ontology")}
	if req.Connection+req.Source == "" {
		return errNoPage
	}
	if password := v.r.PostFormValue("password"); password != "" {
		req.Secrets = map[string]source.Secret{strings.ToLower(req.Connection): {Password: password}}
	}
	report, failure := s.Load.Run(v.r.Context(), req, engine.Silent)
	result, err := s.outcomeOf(v, "data.run", req.Connection+req.Source, report, failure)
	if err != nil {
		return err
	}
	return v.page("run", result)
}

func showLogin(v *visit) error { return v.page("login", ingest.TLSModes) }

func (s *Studio) addDatabase(v *visit) error {
	ontology, err := v.chosenOntology()
	if err != nil {
		return v.again(showLogin, err)
	}
	login := ingest.Login{
		Driver: catalog.Driver(v.Value("driver")), Host: v.trimmed("host"), Port: v.trimmed("port"),
		Database: v.trimmed("database"), User: v.trimmed("user"), TLS: v.Value("tls"),
		Secret:   source.Secret{Password: v.r.PostFormValue("password")},
		Ontology: ontology, Refresh: v.Value("refresh"),
		Tables: v.items("tables"), Schemas: v.items("schemas"), LeaveOut: v.items("leave_out"),
	}
	report, failure := s.Ingest.ConnectByLogin(v.r.Context(), login)
	place := login.Host + "/" + login.Database
	if engine.HasCode(failure, engine.CodeInvalidArgument) {
		place = "" // a URL with its password may have been pasted as the host
	}
	result, err := s.outcomeOf(v, "data.connect", place, load.Report{Report: report}, failure)
	switch {
	case err != nil:
		return err
	case failure != nil:
		return v.again(showLogin, failure)
	}
	v.address = "/sources"
	return v.page("run", result)
}
