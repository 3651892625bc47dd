package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// block matches a table of a page, which lies between two comments. The first names
// the table's workloads.
var block = regexp.MustCompile(`(?s)(<!-- bench ([^>]*) -->\n).*?(<!-- end -->)`)

// updatePage rewrites the tables of a Markdown page, and the charts beside it, for which
// there are results. It leaves the others as they are.
func updatePage(path string, results map[string]result) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text := block.ReplaceAllStringFunc(string(page), func(old string) string {
		parts := block.FindStringSubmatch(old)
		if rs := gather(results, strings.Fields(parts[2])); rs != nil {
			return parts[1] + markdown(rs) + parts[3]
		}
		return old
	})
	err = os.WriteFile(path, []byte(text), 0o644)
	for _, c := range charts {
		if rs := gather(results, c.workloads); rs != nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(filepath.Dir(path), c.file), c.draw(rs), 0o644))
		}
	}
	return err
}

// gather returns the results of the named workloads, or nil unless all ran to their end.
func gather(results map[string]result, names []string) (rs []result) {
	chosen, _ := choose(names) // a name that is unknown gives none
	for _, w := range chosen {
		r := results[w.name]
		if len(r.Figures) == 0 || r.Failed != "" {
			return nil
		}
		rs = append(rs, r)
	}
	return rs
}

// markdown returns a table: a grid, if the workloads have the same figures, or else a list.
func markdown(rs []result) string {
	unlike := func(r result) bool {
		return !slices.EqualFunc(r.Figures, rs[0].Figures, func(a, b figure) bool { return a.What == b.What })
	}
	rows := list(rs)
	if !slices.ContainsFunc(rs, unlike) {
		rows = grid(rs)
	}
	var b strings.Builder
	for i, row := range rows {
		b.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			b.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	if rs[0].Short {
		b.WriteString("\nThese figures are from a run with `-short`, which measures for less time.\n")
	}
	return b.String()
}

func list(rs []result) [][]string {
	rows := [][]string{{"Workload", "Figure", "Measured (mark)"}}
	for _, r := range rs {
		name := "`" + r.Workload + "`"
		for _, f := range r.Figures {
			rows, name = append(rows, []string{name, f.What, f.cell()}), ""
		}
	}
	return rows
}

// grid gives each workload a row, unless they have too many figures to fit across.
func grid(rs []result) [][]string {
	rows := [][]string{{"Measured (mark)"}}
	for _, f := range rs[0].Figures {
		rows[0] = append(rows[0], f.What)
	}
	for _, r := range rs {
		row := []string{"`" + r.Workload + "`"}
		for _, f := range r.Figures {
			row = append(row, f.cell())
		}
		rows = append(rows, row)
	}
	if len(rs[0].Figures) <= 4 {
		return rows
	}
	turned := make([][]string, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			turned[i] = append(turned[i], cell)
		}
	}
	return turned
}

func (f figure) cell() string {
	text := strings.TrimSpace(number(f.Value) + " " + f.Unit)
	switch {
	case f.missed():
		text = "**" + text + "** (" + f.mark() + ", missed)"
	case f.mark() != "":
		text += " (" + f.mark() + ")"
	}
	if f.Worst != nil {
		text += "; worst " + number(*f.Worst)
	}
	return text
}
