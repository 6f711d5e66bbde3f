package tools

import (
	"context"

	"github.com/otflash/flash/engine"
)

type etlCapabilities struct {
	Available   bool     `json:"available"`
	ReasonCode  string   `json:"reasonCode"`
	Actions     []string `json:"actions"`
	Remediation string   `json:"remediation"`
}

func (s adapters) etlTools() []*Tool {
	return []*Tool{{
		Name:        "dfc_etl",
		title:       "ETL capabilities",
		description: "Reports that Flash runs no ETL jobs.",
		actions:     []action{does("capabilities", needs(engine.ScopeETL), s.describeETL)},
	}}
}

func (s adapters) describeETL(_ context.Context, _ engine.Caller, _ struct{}) (any, error) {
	return etlCapabilities{
		ReasonCode: "ETL_NOT_INCLUDED_IN_OT_FLASH", Actions: []string{"capabilities"},
		Remediation: "Shape data in SQL with dfc_table, or ask an admin to import prepared files.",
	}, nil
}
