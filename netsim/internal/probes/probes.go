// Package probes reads recorded round trips as people have them: a table, or the
// output of ping. netsim.ReadTrace says which forms it takes.
package probes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	maxDelay      = time.Hour // of a round trip, or between two pings
	maxTraceBytes = 64 << 20
	maxProbes     = 1 << 20
	maxTraceSpan  = 366 * 24 * time.Hour
)

// A Probe is one recorded packet.
type Probe struct {
	Sent, RTT time.Duration
	Lost      bool
}

// Read returns the probes in order of sending, from time 0. An error names the line
// and the cause.
func Read(r io.Reader) ([]Probe, error) {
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
	if isPing(lines) {
		return readPing(lines)
	}
	return readTable(lines)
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
