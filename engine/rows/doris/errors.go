package doris

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

// The ways in which a cluster fails.
var (
	CodeUnavailable      = engine.Unavailable.Code("BACKEND_UNAVAILABLE")
	CodeMisconfigured    = engine.Invalid.Code("BACKEND_MISCONFIGURED")
	CodeNotSynced        = engine.Invalid.Code("BACKEND_NOT_SYNCED")
	CodeLoadFailed       = engine.Unavailable.Code("BACKEND_LOAD_FAILED")
	CodeSchemaIncomplete = engine.Invalid.Code("TABLE_SCHEMA_INCOMPLETE")
)

func unavailable(cause error) *engine.Error {
	return message.Error(CodeUnavailable, "doris/doris_which_holds").Because(cause).Retry()
}

// notConnected explains why no session could be had.
func notConnected(err error) *engine.Error {
	if known, ok := errors.AsType[*engine.Error](err); ok {
		return known
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, mysql.ErrNoTLS) {
		return message.Error(CodeMisconfigured, "doris/doris_offers_no").Because(err)
	}
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	if !refused {
		return unavailable(err)
	}
	if strings.Contains(refusal.Message, "Unknown system variable") {
		return message.Error(CodeMisconfigured, "doris/server_not_doris").Because(err)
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
	code    engine.Code
	message phrase.ID
}

var symptoms = []symptom{
	{[]uint16{1044, 1045, 1142, 1143, 1227, 1698}, []string{"access denied", "permission denied", "command denied"}, CodeMisconfigured, "doris/account_refused"},
	{[]uint16{1049, 1051, 1109, 1146}, []string{"unknown table", "unknown database", "] does not exist"}, CodeNotSynced, "doris/table_missing"},
	{nil, []string{"mem_limit_exceeded", "mem_alloc_failed", "memory limit exceeded"}, engine.CodeQueryMemory, "doris/out_of_memory"},
	{[]uint16{1040, 1053, 1203, 1226, 1317, 1927}, []string{
		"no queryable replicas", "no available backend", "no backend available", "no scannode backend", "not alive", "rpcexception", "failed to send brpc",
		"reach limit of connections", "queue is full", "queue timeout", "cancel query by user",
	}, CodeUnavailable, "doris/doris_which_holds"},
	{nil, []string{"query timeout", "[timeout]"}, engine.CodeQueryTimeout, "doris/timed_out"},
	{[]uint16{1264, 1690}, []string{"overflow", "out of range", "out_of_bound"}, engine.CodeOverflow, "doris/overflow"},
	{[]uint16{1242}, []string{"expected eq 1", "expected le 1", "must return only 1 row"}, engine.CodeQueryFailed, "doris/subquery_rows"},
}

// translate keeps only the kind of a refusal. Its text can quote the policy and a row's values, so it is not logged either.
func translate(refusal *mysql.MySQLError) *engine.Error {
	text := strings.ToLower(refusal.Message)
	for _, s := range symptoms {
		if slices.Contains(s.numbers, refusal.Number) || slices.ContainsFunc(s.words, func(word string) bool { return strings.Contains(text, word) }) {
			known := message.Error(s.code, s.message)
			known.Retryable = s.code == CodeUnavailable
			return known
		}
	}
	slog.Warn("Doris refused a query; its audit log says why", "number", refusal.Number)
	return message.Error(engine.CodeQueryFailed, "doris/doris_could_not")
}
