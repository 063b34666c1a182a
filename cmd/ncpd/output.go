package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"ncpd/internal/codepage"
	"ncpd/internal/operate/admin"
)

// say prints a line. Stations choose names and descriptions, so nothing that is
// printed may hold a control character.
func (a *app) say(format string, args ...any) error {
	_, err := fmt.Fprintln(a.stdout, codepage.Printable(fmt.Sprintf(format, args...)))
	return err
}

// saying returns a way to show any result as a fixed line.
func saying[Out any](a *app, format string, args ...any) func(Out) error {
	return func(Out) error { return a.say(format, args...) }
}

// sayingEffect is saying for an action that may find nothing to do.
func sayingEffect(a *app, format string, args ...any) func(admin.Effect) error {
	return func(e admin.Effect) error { return a.say("%s", e.Or(fmt.Sprintf(format, args...))) }
}

type row []any

func tableOf[T any](header row, list []T, toRow func(T) row) []row {
	rows := []row{header}
	for _, item := range list {
		rows = append(rows, toRow(item))
	}
	return rows
}

func (a *app) table(rows []row) error {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, r := range rows {
		cells := make([]string, len(r))
		for i, cell := range r {
			cells[i] = codepage.Printable(fmt.Sprint(cell))
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	if err := w.Flush(); err != nil {
		return err
	}
	for line := range strings.Lines(text.String()) {
		if err := a.say("%s", strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

type jsonFlag struct {
	JSON bool `name:"json" help:"Print JSON."`
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// listing returns a way to show a list: as JSON, as a table, or as a hint if it is empty.
func listing[T any](a *app, flag jsonFlag, ifEmpty string, header row, toRow func(T) row) func([]T) error {
	return func(list []T) error {
		switch {
		case flag.JSON:
			return a.printJSON(append([]T{}, list...))
		case len(list) == 0:
			return a.say("%s", ifEmpty)
		}
		return a.table(tableOf(header, list, toRow))
	}
}

// details returns a way to show one thing: as JSON, or as its rows that have a value.
func details[T any](a *app, flag jsonFlag, toRows func(T) []row) func(T) error {
	return func(item T) error {
		if flag.JSON {
			return a.printJSON(item)
		}
		var rows []row
		for _, r := range toRows(item) {
			if fmt.Sprint(r[1]) != "" {
				rows = append(rows, r)
			}
		}
		return a.table(rows)
	}
}

// when returns the value if the condition holds, and otherwise an empty cell.
func when(condition bool, value any) any {
	if condition {
		return value
	}
	return ""
}

func yesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}
