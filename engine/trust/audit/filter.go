package audit

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// A Filter chooses the entries that meet all of its parts. Names match without regard to case.
type Filter struct {
	// Text is a query in any spelling, or else words that must all stand somewhere in the entry.
	Text string `json:"text,omitempty"`
	// User may have been removed.
	User   string `json:"user,omitempty"`
	Client string `json:"client,omitempty"`
	Table  string `json:"table,omitempty"`
	// Since and Until are a date, or a date and a time. Each includes the whole day, minute or second that it names.
	Since string `json:"since,omitempty"`
	Until string `json:"until,omitempty"`
	// InLocalTime reads those in the workspace's time zone, and not in UTC.
	InLocalTime bool `json:"inLocalTime,omitzero"`
}

// String lists the parts that are set.
func (f Filter) String() string {
	var parts []string
	for _, part := range [][2]string{
		{"since", f.Since}, {"until", f.Until}, {"user", f.User},
		{"client", f.Client}, {"table", f.Table}, {"text", f.Text},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return strings.Join(parts, ", ")
}

// A matcher is a Filter that has been read.
type matcher struct {
	Filter
	names
	from, before time.Time
	// query is the canonical form of Text if that is a query, and words are its words if not.
	query, querySHA256 string
	words              []string
}

func (l *Log) matcherOf(f Filter) (m matcher, err error) {
	m.Filter = f
	if m.names, err = l.names(); err != nil {
		return m, err
	}
	isIt := func(name string) bool { return strings.EqualFold(name, f.User) }
	if f.User != "" && !slices.ContainsFunc(slices.Collect(maps.Values(m.removed)), isIt) {
		if _, err := access.UserNamed(m.dir, f.User); err != nil {
			return m, err
		}
	}
	zone := time.UTC
	if f.InLocalTime {
		zone = l.now().Location()
	}
	if m.from, _, err = period(f.Since, zone); err != nil {
		return m, err
	}
	if _, m.before, err = period(f.Until, zone); err != nil {
		return m, err
	}
	if !m.before.IsZero() && !m.from.Before(m.before) {
		return m, message.Error(engine.CodeInvalidArgument, "audit/period_backwards", f.Since, f.Until)
	}
	if tree, err := sql.ParseWithStars(f.Text); err == nil {
		m.query, m.querySHA256 = tree.String(), engine.SHA256([]byte(tree.String()))
	} else {
		m.words = strings.Fields(plain(f.Text))
	}
	return m, l.Flush()
}

// period reads a day, a minute or a second. No text gives zero times.
func period(text string, zone *time.Location) (start, end time.Time, err error) {
	if text == "" {
		return start, end, nil
	}
	written := strings.NewReplacer("/", "-", "T", " ").Replace(strings.TrimSpace(text))
	if start, err = time.ParseInLocation("2006-1-2", written, zone); err == nil {
		return start, start.AddDate(0, 0, 1), nil
	}
	for layout, length := range map[string]time.Duration{
		"2006-1-2 15:04": time.Minute, "2006-1-2 15:04:05": time.Second, "2006-1-2 15:04:05Z07:00": time.Second,
	} {
		if start, err = time.ParseInLocation(layout, written, zone); err == nil {
			return start, start.Add(length), nil
		}
	}
	return start, end, message.Error(engine.CodeInvalidArgument, "audit/not_a_date", text)
}

func (m matcher) matches(line Line) bool {
	isNot := func(wanted, name string) bool { return wanted != "" && !strings.EqualFold(wanted, name) }
	switch {
	case line.Time.Before(m.from), !m.before.IsZero() && !line.Time.Before(m.before):
		return false
	case isNot(m.User, line.User), m.Client != "" && !line.isFrom(m.Client), m.Table != "" && !line.isAbout(m.Table):
		return false
	case m.query != "":
		return line.Query != nil && (line.Query.SHA256 == m.querySHA256 || line.asks(m.query))
	}
	return line.holds(m.words)
}

// asks leaves aside the views whose SQL stands before the query's.
func (line Line) asks(query string) bool {
	before, isSame := strings.CutSuffix(strings.ToLower(line.SQL), strings.ToLower(query))
	return isSame && (before == "" || strings.HasSuffix(before, "; "))
}

// isFrom matches a client, the name of a token, or a Grant's id.
func (line Line) isFrom(client string) bool {
	return engine.IndexFold([]string{line.Client, line.GrantName, line.GrantID}, client) >= 0
}

// isAbout matches a read of a table, a change of it, and a rule on it.
func (line Line) isAbout(table string) bool {
	subject, name := strings.ToLower(line.Subject), strings.ToLower(table)
	switch {
	case line.Query != nil && len(line.Query.Tables) > 0:
		return engine.IndexFold(line.Query.Tables, table) >= 0
	case line.Query != nil:
		// A refused query has only its text.
		text, quoted := strings.ToLower(line.SQL), sql.QuoteName(name)
		inOntology := sql.QuoteName(subject) + "." + quoted
		return slices.ContainsFunc([]string{"from " + quoted, "join " + quoted, inOntology}, func(part string) bool {
			return strings.Contains(text, part)
		})
	case strings.HasPrefix(line.Action, "rule."):
		return strings.Contains(subject, " table "+name+" in ")
	}
	isChange := strings.HasPrefix(line.Action, "table.") || strings.HasPrefix(line.Action, "data.")
	return isChange && (subject == name || strings.HasPrefix(subject, name+" version "))
}

func (line Line) holds(words []string) bool {
	if len(words) == 0 {
		return true
	}
	parts := []string{
		line.Action, line.User, line.Client, line.GrantName, line.Subject, line.ErrorCode, line.GrantID, line.SQL,
	}
	if line.Query != nil {
		parts = append(append(parts, line.Query.ReceiptID, line.Query.SHA256), line.Query.Tables...)
	}
	text := plain(strings.Join(parts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

var nameQuotes = strings.NewReplacer(`"`, "", "`", "")

// plain drops what differs between a part of a query as it was typed and as the log spells it.
func plain(text string) string { return nameQuotes.Replace(strings.ToLower(text)) }
