package probes

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

// decode returns text that may be UTF-16, as Windows shells and spreadsheets write it.
func decode(b []byte) string {
	var order binary.ByteOrder
	switch {
	case len(b) < 2:
		return string(b)
	case b[0] == 0xff && b[1] == 0xfe, b[1] == 0:
		order = binary.LittleEndian
	case b[0] == 0xfe && b[1] == 0xff, b[0] == 0:
		order = binary.BigEndian
	default:
		return string(b)
	}
	units := make([]uint16, len(b)/2)
	for i := range units {
		units[i] = order.Uint16(b[2*i:])
	}
	return string(utf16.Decode(units))
}

// A line is a line of a trace that is neither blank nor a comment.
type line struct {
	number int
	text   string // in lower case
}

func (l line) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", l.number, fmt.Sprintf(format, args...))
}

func splitLines(text string) ([]line, error) {
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "", "\x1a", "", "\u00a0", " ").Replace(text)
	var lines []line
	number := 0
	for s := range strings.SplitSeq(strings.ToLower(text), "\n") {
		number++
		s = uncomment(uncolour(s))
		if strings.Trim(s, " \t,;|\"") == "" || strings.HasPrefix(s, "```") {
			continue
		}
		lines = append(lines, line{number, s})
		if len(lines) > maxProbes {
			return nil, lines[maxProbes].errorf("a trace has at most %d lines", maxProbes)
		}
	}
	return lines, nil
}

// uncolour removes the colour codes of text that was captured from a terminal.
func uncolour(s string) string {
	parts := strings.Split(s, "\x1b[")
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.TrimPrefix(strings.TrimLeft(parts[i], "0123456789;"), "m")
	}
	return strings.Join(parts, "")
}

// isCellError reports whether s starts with what a spreadsheet shows for a failed formula.
func isCellError(s string) bool {
	return slices.ContainsFunc([]string{"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!"},
		func(e string) bool { return strings.HasPrefix(s, e) })
}

// uncomment cuts a comment that starts the line or follows a space.
func uncomment(s string) string {
	quoted := false
	for i := range len(s) {
		quoted = quoted != (s[i] == '"')
		if !quoted && (i == 0 || s[i-1] == ' ' || s[i-1] == '\t') && (s[i] == '#' && !isCellError(s[i:]) || strings.HasPrefix(s[i:], "//")) {
			return s[:i]
		}
	}
	return s
}
