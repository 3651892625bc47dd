package netsim

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"
	"time"
	"unicode/utf16"
)

const (
	maxTraceBytes = 64 << 20
	maxProbes     = 1 << 20
	maxTraceSpan  = 366 * 24 * time.Hour
)

// A Trace is a recording of round trips. It never changes, so links may share one.
//
// A packet takes half the round trip of the last probe sent before it, and is
// lost, in either direction, if that probe was.
type Trace struct {
	probes []probe // in order of sending, from time 0
	period time.Duration
	median time.Duration
}

type probe struct {
	sent, rtt time.Duration
	lost      bool
}

// Median returns the median round trip of the probes that came back.
func (t *Trace) Median() time.Duration { return t.median }

// Duration returns how long the trace plays before it loops.
func (t *Trace) Duration() time.Duration { return t.period }

// at returns the round trip at a time. A lost probe has the median.
func (t *Trace) at(now time.Duration) (rtt time.Duration, lost bool) {
	now = max(now, 0) % t.period
	p := t.probes[sort.Search(len(t.probes), func(i int) bool { return t.probes[i].sent > now })-1]
	if p.lost {
		return t.median, true
	}
	return p.rtt, false
}

// ReadTrace reads a trace of up to 64 MiB and 1,048,576 probes, in one of two forms.
//
// A table has the columns send_ms and rtt_ms, where an empty rtt_ms is a loss.
// Commas, semicolons, tabs, bars or spaces divide them. With a header, in any
// letter case, they may be in any order and among others.
//
// The output of ping is read as Linux, macOS and Windows print it. Its probes
// count as a second apart, unless timestamps or Linux's summary say otherwise.
//
// The text may be UTF-8 or UTF-16, with any line ending, blank lines, and
// comments after # or //. An error names the line and the cause.
func ReadTrace(r io.Reader) (*Trace, error) {
	t, err := readTrace(r)
	if err != nil {
		return nil, fmt.Errorf("netsim: trace: %w", err)
	}
	return t, nil
}

func readTrace(r io.Reader) (*Trace, error) {
	b, err := io.ReadAll(io.LimitReader(r, maxTraceBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(b) > maxTraceBytes:
		return nil, fmt.Errorf("it is larger than %d MiB", maxTraceBytes>>20)
	case bytes.HasPrefix(b, []byte("\x1f\x8b")):
		return nil, errors.New("it is compressed: unpack it with gunzip")
	case bytes.HasPrefix(b, []byte("PK\x03\x04")):
		return nil, errors.New("it is a spreadsheet or an archive: save it as CSV")
	}
	lines, err := splitLines(decode(b))
	if err != nil {
		return nil, err
	}
	read := readTable
	if isPing(lines) {
		read = readPing
	}
	probes, err := read(lines)
	if err != nil {
		return nil, err
	}
	return newTrace(probes)
}

func newTrace(probes []probe) (*Trace, error) {
	var rtts []time.Duration
	for _, p := range probes {
		if !p.lost {
			rtts = append(rtts, p.rtt)
		}
	}
	if len(rtts) == 0 {
		return nil, errors.New("it holds no round trip: want rows of send_ms,rtt_ms or replies to ping")
	}
	slices.Sort(rtts)
	// The last probe lasts as long as the mean one.
	period := time.Second
	if last := len(probes) - 1; probes[last].sent > 0 {
		period = probes[last].sent + max(probes[last].sent/time.Duration(last), 1)
	}
	return &Trace{probes: probes, period: period, median: (rtts[(len(rtts)-1)/2] + rtts[len(rtts)/2]) / 2}, nil
}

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
		if s = uncomment(uncolour(s)); strings.Trim(s, " \t,;|\"") == "" || strings.HasPrefix(s, "```") {
			continue
		}
		if lines = append(lines, line{number, s}); len(lines) > maxProbes {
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

// roundTrip converts a round trip that a line gives in milliseconds.
func roundTrip(l line, ms float64) (time.Duration, error) {
	if !(ms >= 0 && ms <= float64(maxDelay/time.Millisecond)) {
		return 0, l.errorf("a round trip of %v ms is not between 0 and an hour; leave it empty for a loss", ms)
	}
	return milliseconds(ms), nil
}

// milliseconds converts to the nearest microsecond, which hides the error of the float.
func milliseconds(ms float64) time.Duration {
	return time.Duration(float64(ms*1000)+0.5) * time.Microsecond
}
