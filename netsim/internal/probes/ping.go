package probes

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// What ping prints, in lower case as it is read here:
//
//	[1700000000.25] 64 bytes from 10.0.0.1: icmp_seq=7 ttl=57 time=14.2 ms   Linux (-D stamps it), macOS
//	no answer yet for icmp_seq=8                                             Linux -O; a reply may follow
//	request timeout for icmp_seq 8                                           macOS; a reply may follow
//	reply from 10.0.0.1: bytes=32 time=14ms ttl=57                           Windows, which numbers nothing
//	request timed out.
//	--- 10.0.0.1 ping statistics ---
//	9 packets transmitted, 8 received, 11% packet loss, time 8011ms

// windowsLosses are the ways in which Windows reports a probe with no reply.
var windowsLosses = []string{"timed out", "unreachable", "general failure", "transmit failed", "expired in transit"}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// isPing reports whether a reply or ping's banner comes before any table's header.
func isPing(lines []line) bool {
	for _, l := range lines {
		if _, ok := header(l); ok {
			return false
		}
		if _, ok := replyTime(l.text); ok || containsAny(l.text, "icmp_seq", "bytes of data", "data bytes") {
			return true
		}
	}
	return false
}

// replyTime finds "=14.2 ms" or "<1ms", whatever the language calls the time.
func replyTime(text string) (ms float64, ok bool) {
	for {
		i := strings.IndexAny(text, "=<")
		if i < 0 {
			return 0, false
		}
		below := text[i] == '<'
		text = text[i+1:]
		rest := strings.TrimLeft(text, "0123456789.,")
		ms, ok = parseDecimal(text[:len(text)-len(rest)])
		if ok && strings.HasPrefix(strings.TrimPrefix(rest, " "), "ms") {
			if below {
				ms /= 2
			}
			return ms, true
		}
	}
}

// sequence finds a probe's number.
func sequence(text string) (uint16, bool) {
	for _, mark := range []string{"seq=", "icmp_seq ", "icmp_req="} {
		if _, after, ok := strings.Cut(text, mark); ok {
			digits := after[:len(after)-len(strings.TrimLeft(after, "0123456789"))]
			n, err := strconv.ParseUint(digits, 10, 32)
			return uint16(n), err == nil
		}
	}
	return 0, false
}

// A pingLog gathers one run of ping.
type pingLog struct {
	probes   []Probe
	replies  int
	numbered bool
	newest   uint16 // the number of the last of probes
	over     bool   // the statistics have begun

	first, last stamp   // of replies with timestamps
	interval    float64 // milliseconds, from the statistics
}

// A stamp is when a probe was sent, in milliseconds. Its zero value is none.
type stamp struct {
	index int
	ms    float64
}

func readPing(lines []line) ([]Probe, error) {
	log := pingLog{interval: 1000}
	for _, l := range lines {
		if err := log.read(l); err != nil {
			return nil, err
		}
	}
	if n := log.last.index - log.first.index; n > 0 {
		log.interval = (log.last.ms - log.first.ms) / float64(n)
	}
	if !(log.interval > 0 && log.interval <= float64(maxDelay/time.Millisecond)) {
		return nil, lines[len(lines)-1].errorf("ping's times put its probes %v ms apart: want more than 0 and at most an hour", log.interval)
	}
	for i := range log.probes {
		log.probes[i].Sent = time.Duration(i) * milliseconds(log.interval)
	}
	return log.probes, nil
}

func (g *pingLog) read(l line) error {
	ms, replied := replyTime(l.text)
	seq, numbered := sequence(l.text)
	switch {
	case g.over && (numbered || replied && !strings.Contains(l.text, ", ")):
		return l.errorf("a second run of ping starts here: keep one run to a file")
	case g.over:
		g.readSummary(l.text)
		return nil
	case strings.Contains(l.text, "statisti") && !numbered && !replied:
		g.over = true
		return nil
	case numbered:
		if err := g.reach(l, seq); err != nil || !replied {
			return err
		}
		return g.reply(l, len(g.probes)-1-int(g.newest-seq), ms)
	case g.numbered && !replied && isRemark(l.text):
		return nil
	case !g.numbered && replied:
		g.probes = append(g.probes, Probe{Lost: true})
		return g.reply(l, len(g.probes)-1, ms)
	case !g.numbered && containsAny(l.text, windowsLosses...) && !strings.HasPrefix(l.text, "ping: send"):
		g.probes = append(g.probes, Probe{Lost: true})
		return nil
	case len(g.probes) == 0, isRemark(l.text):
		return nil
	}
	return l.errorf("%.60q is neither a reply nor a loss as ping prints them; if it is a loss, write \"Request timed out.\"", l.text)
}

// isRemark reports whether a line is noise between probes: an interruption, an
// error that the numbers show anyway, or the dump of a header that macOS adds.
func isRemark(text string) bool {
	text = strings.TrimSpace(text)
	return containsAny(text, "^c", "control-c", "ping: ", " bytes from ", "vr hl tos") || strings.HasPrefix(text, "4  5  ")
}

// reach adds lost probes up to the one numbered seq. The numbers wrap.
func (g *pingLog) reach(l line, seq uint16) error {
	if !g.numbered {
		g.numbered, g.newest, g.probes = true, seq-1, nil
	}
	ahead := int(int16(seq - g.newest))
	if len(g.probes)+ahead > maxProbes {
		return l.errorf("a trace has at most %d probes", maxProbes)
	}
	for range ahead {
		g.probes = append(g.probes, Probe{Lost: true})
		g.newest++
	}
	return nil
}

func (g *pingLog) reply(l line, index int, ms float64) error {
	switch {
	case index < 0: // it was overtaken by the first reply
		return nil
	case !g.probes[index].Lost && strings.Contains(l.text, "dup"):
		return nil
	case !g.probes[index].Lost:
		return l.errorf("this probe was answered before: keep one run of ping to a file")
	}
	rtt, err := roundTrip(l, ms)
	g.probes[index] = Probe{RTT: rtt}
	g.replies++
	if text, ok := strings.CutPrefix(strings.TrimSpace(l.text), "["); ok {
		text, _, _ = strings.Cut(text, "]")
		if seconds, ok := parseDecimal(text); ok {
			g.last = stamp{index, float64(seconds*1000) - ms}
			if g.first == (stamp{}) {
				g.first = g.last
			}
		}
	}
	return err
}

// readSummary takes from the statistics the time between probes, and the losses
// that no later number revealed.
func (g *pingLog) readSummary(text string) {
	parts := strings.Split(text, ",")
	if len(parts) < 2 || !strings.Contains(parts[0], "transmitted") {
		return
	}
	sent := leadingNumber(strings.TrimSpace(parts[0]))
	received := leadingNumber(strings.TrimSpace(parts[1]))
	if total, ok := strings.CutPrefix(strings.TrimSpace(parts[len(parts)-1]), "time "); ok && sent > 1 {
		if ms := leadingNumber(total); ms > 0 {
			g.interval = ms / (sent - 1)
		}
	}
	// If replies were cut from the file, the missing probes are not losses.
	for received == float64(g.replies) && float64(len(g.probes)) < min(sent, maxProbes) {
		g.probes = append(g.probes, Probe{Lost: true})
	}
}

// leadingNumber returns the number that s starts with, or 0.
func leadingNumber(s string) float64 {
	n, _ := parseDecimal(s[:len(s)-len(strings.TrimLeft(s, "0123456789."))])
	return n
}
