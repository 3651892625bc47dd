package probes

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// dividers are tried in this order, so that a decimal comma divides nothing.
const dividers = "\t;|, "

// A layout says where a table keeps its two columns.
type layout struct {
	divider           byte
	send, rtt, fields int
}

// split cuts a row into cells. Quotes protect dividers, and a run of spaces is one divider.
func split(text string, divider byte) []string {
	if divider == ' ' {
		text = strings.Join(strings.Fields(text), " ")
	}
	var cells []string
	start, quoted := 0, false
	for i := 0; i <= len(text); i++ {
		if i == len(text) || text[i] == divider && !quoted {
			cells = append(cells, strings.Trim(text[start:i], " \t\"'"))
			start = i + 1
		} else if text[i] == '"' {
			quoted = !quoted
		}
	}
	return cells
}

// header reads a line as a header. "Send (ms)" is as good as "send_ms".
func header(l line) (layout, bool) {
	if !strings.Contains(l.text, "rtt") {
		return layout{}, false
	}
	for _, divider := range []byte(dividers) {
		names := split(l.text, divider)
		for i, name := range names {
			names[i] = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), "")
		}
		if send, rtt := slices.Index(names, "sendms"), slices.Index(names, "rttms"); send >= 0 && rtt >= 0 {
			return layout{divider, send, rtt, len(names)}, true
		}
	}
	return layout{}, false
}

// findLayout returns a table's layout and its rows. Lines above a header are
// titles, unless they are rows.
func findLayout(lines []line) (layout, []line, error) {
	for i, l := range lines {
		if t, ok := header(l); ok {
			return t, lines[i+1:], nil
		}
		for _, divider := range []byte(dividers) {
			cells := split(l.text, divider)
			if i == 0 && len(cells) == 2 && isNumber(cells[0]) && (isNumber(cells[1]) || isLoss(cells[1])) {
				return layout{divider, 0, 1, 2}, lines, nil
			}
		}
	}
	if len(lines) == 0 {
		return layout{}, nil, nil
	}
	return layout{}, nil, lines[0].errorf("%.60q is not the header send_ms,rtt_ms, a row of those two numbers, or output of ping", lines[0].text)
}

func readTable(lines []line) ([]Probe, error) {
	t, rows, err := findLayout(lines)
	if err != nil {
		return nil, err
	}
	numbers := t.notation(rows)
	var probes []Probe
	var first, previous float64
	for _, l := range rows {
		if again, ok := header(l); ok && again == t {
			continue
		}
		sendCell, rttCell, err := t.cells(l)
		if err != nil {
			return nil, err
		}
		if strings.Trim(sendCell, "()[]") == "ms" && rttCell == sendCell {
			continue // a row of units
		}
		sent, err := numbers.parse(l, "send_ms", sendCell)
		if len(probes) == 0 {
			first, previous = sent, sent
		}
		switch {
		case err != nil:
			return nil, err
		case sent < previous:
			return nil, l.errorf("send_ms goes back from %v to %v: sort the rows, and use no mark for thousands", previous, sent)
		case sent-first > float64(maxTraceSpan/time.Millisecond):
			return nil, l.errorf("send_ms %s is over a year after the first row: is it in milliseconds?", sendCell)
		}
		previous = sent
		p, err := numbers.probe(l, rttCell)
		if err != nil {
			return nil, err
		}
		p.Sent = milliseconds(sent - first)
		probes = append(probes, p)
	}
	return probes, nil
}

// cells returns the two cells of a row. Cells missing from its end are empty.
func (t layout) cells(l line) (send, rtt string, err error) {
	cells := split(l.text, t.divider)
	switch {
	case strings.Count(l.text, `"`)%2 != 0:
		return "", "", l.errorf("a quotation mark is not closed")
	case len(cells) > t.fields && strings.Join(cells[t.fields:], "") != "":
		return "", "", l.errorf("%d cells in a table of %d columns; write fractions with a point", len(cells), t.fields)
	case len(cells) == 1 && t.divider != ' ' && strings.ContainsAny(strings.TrimSpace(l.text), dividers):
		return "", "", l.errorf("%.60q is not divided by %q, as the table is", l.text, t.divider)
	}
	cells = append(cells, make([]string, max(t.fields-len(cells), 0))...)
	return cells[t.send], cells[t.rtt], nil
}

// A notation records which marks a table has used in a way that can only be decimal.
type notation struct{ point, comma bool }

func (t layout) notation(rows []line) (n notation) {
	for _, l := range rows {
		send, rtt, _ := t.cells(l) // a bad row is reported in its turn
		for _, cell := range []string{withoutUnit(send), withoutUnit(rtt)} {
			if isNumber(cell) && !couldBeThousands(cell) {
				n.point = n.point || strings.Contains(cell, ".")
				n.comma = n.comma || strings.Contains(cell, ",")
			}
		}
	}
	return n
}

func (n notation) probe(l line, cell string) (Probe, error) {
	if isLoss(cell) {
		return Probe{Lost: true}, nil
	}
	ms, err := n.parse(l, "rtt_ms", cell)
	if err != nil {
		return Probe{}, err
	}
	rtt, err := roundTrip(l, ms)
	return Probe{RTT: rtt}, err
}

func (n notation) parse(l line, column, cell string) (float64, error) {
	text := withoutUnit(cell)
	x, ok := parseDecimal(text)
	comma := strings.Contains(text, ",")
	switch {
	case !ok:
		return 0, l.errorf("%s is %.40q: want a number of milliseconds, such as 1250.5", column, cell)
	case couldBeThousands(text) && (comma && (n.point || !n.comma) || !comma && n.comma):
		return 0, l.errorf("%s is %q, which could be a fraction or thousands: write 1250.5, with no mark for thousands", column, cell)
	}
	return x, nil
}

func withoutUnit(cell string) string { return strings.TrimSpace(strings.TrimSuffix(cell, "ms")) }

// couldBeThousands reports whether a number looks like 1,234 or 1.234.
func couldBeThousands(s string) bool {
	i := strings.IndexAny(s, ".,")
	return i >= 1 && i <= 3 && s[0] != '0' && len(s) == i+4 && strings.Trim(s[i+1:], digits) == ""
}

// parseDecimal reads a finite number with a decimal point or comma.
func parseDecimal(s string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64)
	return x, err == nil && !math.IsInf(x, 0) && !math.IsNaN(x)
}

func isNumber(cell string) bool {
	_, ok := parseDecimal(withoutUnit(cell))
	return ok
}

func isLoss(cell string) bool {
	return slices.Contains([]string{"", "-", "*", "lost", "loss", "timeout", "na", "n/a", "#n/a", "nan", "null", "none"}, cell)
}
