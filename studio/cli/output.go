package cli

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rivo/uniseg"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
)

// say tells the person at the terminal something that is not data.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, printableLines(fmt.Sprintf(format, args...)))
}

func (a *app) sayError(subject string, err *engine.Error) {
	err = message.Terminal.Error(err)
	a.say("%s: %s [%s]", subject, err.Message, err.Code)
	if err.Remediation != "" {
		a.say("  %s", err.Remediation)
	}
}

func (a *app) printf(format string, args ...any) {
	_, _ = fmt.Fprint(a.stdout, printableLines(fmt.Sprintf(format, args...)))
}

// printLine prints one line, whatever users' text is in it.
func (a *app) printLine(format string, args ...any) {
	a.printf("%s\n", printable(fmt.Sprintf(format, args...)))
}

func (a *app) printJSON(value any) error {
	data, err := json.Marshal(value,
		json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), message.Terminal.JSON())
	if err != nil {
		return fmt.Errorf("encode the output: %w", err)
	}
	_, err = fmt.Fprintf(a.stdout, "%s\n", data)
	return err
}

// show prints a result as JSON under --json, and else calls forPeople.
func (a *app) show(result any, forPeople func()) error {
	if a.json {
		return a.printJSON(result)
	}
	forPeople()
	return nil
}

// printable escapes control characters, so that data cannot move the cursor or forge a row.
func printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func printableLines(text string) string {
	return strings.Join(engine.Map(strings.Split(text, "\n"), printable), "\n")
}

// A column is a heading of a terminal table.
type column struct {
	title string
	right bool
}

// left and right are columns that align that way.
func left(title string) column  { return column{title: title} }
func right(title string) column { return column{title: title, right: true} }

// printTable pads by the width that text takes on screen, so that Chinese lines up.
func (a *app) printTable(columns []column, rows [][]string) {
	lines := [][]string{
		engine.Map(columns, func(c column) string { return printable(c.title) }), make([]string, len(columns)),
	}
	for _, row := range rows {
		lines = append(lines, engine.Map(row, printable))
	}
	widths := make([]int, len(columns))
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	lines[1] = engine.Map(widths, func(width int) string { return strings.Repeat("-", width) })
	for _, line := range lines {
		for i, cell := range line {
			if padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell)); columns[i].right {
				line[i] = padding + cell
			} else {
				line[i] = cell + padding
			}
		}
		a.printf("%s\n", strings.TrimRight(strings.Join(line, "  "), " "))
	}
}

// printRows prints a table result's rows, and says what a reader must know about them.
func (a *app) printRows(result engine.TableResult) {
	columns := engine.Map(result.Columns, func(c engine.ColumnContract) column {
		typ, _ := sql.ParseType(c.SQLDataType) // an unknown type is aligned as text
		return column{title: c.Name, right: typ.IsNumeric()}
	})
	a.printTable(columns, engine.Map(result.Rows, func(row engine.Row) []string {
		return engine.Map(row, func(cell any) string {
			if cell == nil {
				return "NULL"
			}
			return fmt.Sprint(cell)
		})
	}))
	a.sayWarnings(result.Warnings)
	if result.Truncated {
		a.say("Truncated: these are only the first %s. Get them all with --output FILE.", count(result.RowCount, "row"))
	}
}

func count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "y"):
		return fmt.Sprintf("%d %sies", n, strings.TrimSuffix(noun, "y"))
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (a *app) sayWarnings(warnings []engine.Warning) {
	for _, warning := range warnings {
		a.say("Warning: %s [%s]", message.Terminal.Warning(warning), warning.Code)
	}
}
