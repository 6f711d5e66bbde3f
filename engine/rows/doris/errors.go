package doris

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/otflash/flash/engine"
)

// The ways in which a cluster fails.
const (
	CodeUnavailable      engine.Code = "BACKEND_UNAVAILABLE"
	CodeMisconfigured    engine.Code = "BACKEND_MISCONFIGURED"
	CodeNotSynced        engine.Code = "BACKEND_NOT_SYNCED"
	CodeLoadFailed       engine.Code = "BACKEND_LOAD_FAILED"
	CodeSchemaIncomplete engine.Code = "TABLE_SCHEMA_INCOMPLETE"
)

func unavailable(cause error) *engine.Error {
	return engine.Errorf(CodeUnavailable, "Doris, which holds the tables, is not answering.").Because(cause).Retry().
		Remedy("Try again shortly; Flash reconnects by itself. An admin can check the cluster with `flash status`.")
}

// notConnected explains why no session could be had.
func notConnected(err error) *engine.Error {
	if known, ok := errors.AsType[*engine.Error](err); ok {
		return known
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, mysql.ErrNoTLS) {
		return engine.Errorf(CodeMisconfigured, "Doris offers no TLS certificate that Flash trusts.").Because(err).
			Remedy("Ask an admin to check doris.tls and doris.ca_file.")
	}
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	if !refused {
		return unavailable(err)
	}
	if strings.Contains(refusal.Message, "Unknown system variable") {
		return engine.Errorf(CodeMisconfigured, "The server is not Doris 4.0 or later.").Because(err).Remedy("Ask an admin to check doris.frontends, or to upgrade the cluster.")
	}
	if known := translate(refusal); known.Code == CodeMisconfigured {
		return known.Because(err)
	}
	return unavailable(err)
}

// A symptom tells a kind of failure by its number, or by its words: Doris gives most of them the number 1105.
type symptom struct {
	numbers []uint16
	words   []string
	err     engine.Error
}

var symptoms = []symptom{
	{[]uint16{1044, 1045, 1142, 1143, 1227, 1698}, []string{"access denied", "permission denied", "command denied"}, engine.Error{
		Code: CodeMisconfigured, Message: "Doris refuses Flash's account, or denies it a privilege.",
		Remediation: "Ask an admin to run `flash status`, and to check the password and the grants."}},
	{[]uint16{1049, 1051, 1109, 1146}, []string{"unknown table", "unknown database", "] does not exist"}, engine.Error{
		Code: CodeNotSynced, Message: "Doris lacks a table that this query reads.", Remediation: "Ask an admin to run `flash backend sync`."}},
	{nil, []string{"mem_limit_exceeded", "mem_alloc_failed", "memory limit exceeded"}, engine.Error{
		Code: engine.CodeQueryMemory, Message: "The query needs more memory than Doris gives it.", Remediation: "Filter or aggregate before joining."}},
	{[]uint16{1040, 1053, 1203, 1226, 1317, 1927}, []string{
		"no queryable replicas", "no available backend", "no backend available", "no scannode backend", "not alive", "rpcexception", "failed to send brpc",
		"reach limit of connections", "queue is full", "queue timeout", "cancel query by user",
	}, *unavailable(nil)},
	{nil, []string{"query timeout", "[timeout]"}, engine.Error{
		Code: engine.CodeQueryTimeout, Message: "Doris stopped the query because it ran too long.", Remediation: "Filter or aggregate before joining."}},
	{[]uint16{1264, 1690}, []string{"overflow", "out of range", "out_of_bound"}, engine.Error{
		Code: engine.CodeOverflow, Message: "A value does not fit its type, so no answer is given rather than a wrong one.",
		Remediation: "CAST the operands to a wider type such as DECIMAL(38,2), LARGEINT or DOUBLE, or filter out extreme values."}},
	{[]uint16{1242}, []string{"expected eq 1", "expected le 1", "must return only 1 row"}, engine.Error{
		Code: engine.CodeQueryFailed, Message: "A subquery used as a single value returned more than one row.", Remediation: "Aggregate it, add LIMIT 1, or use IN."}},
}

// translate keeps only the kind of a refusal. Its text can quote the policy and a row's values, so it is not logged either.
func translate(refusal *mysql.MySQLError) *engine.Error {
	text := strings.ToLower(refusal.Message)
	for _, s := range symptoms {
		if slices.Contains(s.numbers, refusal.Number) || slices.ContainsFunc(s.words, func(word string) bool { return strings.Contains(text, word) }) {
			return &s.err
		}
	}
	slog.Warn("Doris refused a query; its audit log says why", "number", refusal.Number)
	return engine.Errorf(engine.CodeQueryFailed, "Doris could not run this query.").
		Remedy("Rewrite it more simply; a correlated subquery can usually become a join.")
}
