package netsim

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

var presets = []struct{ name, terms string }{
	{"perfect", "0ms"},
	{"lan", "2ms,jitter=250us"},
	{"wifi", "30ms,jitter=8ms,1%,burst=2"},
	{"mobile", "80ms,jitter=20ms,2%,burst=3,rate=2Mbit"},
	{"clean", "100ms"},
	{"rough", "100ms,jitter=10ms,5%"},
	{"awful", "250ms,jitter=30ms,15%"},
}

// Presets returns the names that [ParseLink] knows.
func Presets() []string {
	names := make([]string, len(presets))
	for i, p := range presets {
		names[i] = p.name
	}
	return names
}

// ParseLink reads a link from terms between commas, such as "150ms,5%" or
// "rough,rate=256kbit". Letter case matters only in a rate's unit.
//
//	rough          one of [Presets]; it comes first, and later terms change it
//	150ms          RTT, also rtt=150ms
//	±10ms          Jitter, also jitter=10ms or 150ms±10ms
//	5%             Loss, also loss=5%; likewise lossup=, lossdown= and duplicate=
//	256kbit        Rate, also rate=256kbit; in bit, kbit, Mbit, Gbit, B, kB or MB a second
//	burst=3        Burst; likewise queue=1s and mtu=1000
//	reliable       Reliable
//
// The empty string is the perfect link.
func ParseLink(s string) (Link, error) {
	var l Link
	if err := l.parse(s); err != nil {
		return Link{}, fmt.Errorf("netsim: link %q: %w", s, err)
	}
	return l, nil
}

func (l *Link) parse(s string) error {
	given := map[string]bool{}
	s = strings.ReplaceAll(strings.ReplaceAll(s, "+-", "±"), "±", ",jitter=")
	for term := range strings.SplitSeq(s, ",") {
		term = strings.TrimSpace(term)
		if term == "" {
			continue
		}
		key, value := splitTerm(term)
		switch {
		case key == "preset" && len(given) > 0:
			return fmt.Errorf("%q is not a setting, and a preset (%s) must come first", term, strings.Join(Presets(), ", "))
		case given[key]:
			return fmt.Errorf("%s is given twice; for jitter write jitter=10ms, and for a fraction use a point", key)
		}
		given[key] = true
		if err := l.set(key, value); err != nil {
			return fmt.Errorf("%q: %w", term, err)
		}
	}
	return l.check()
}

// splitTerm finds the setting that a term means, from its unit if it has no name.
func splitTerm(term string) (key, value string) {
	if key, value, ok := strings.Cut(term, "="); ok {
		return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
	}
	_, unit, isNumber := splitNumber(term)
	switch {
	case strings.EqualFold(term, "reliable"):
		return "reliable", "true"
	case !isNumber:
		return "preset", term
	case unit == "%":
		return "loss", term
	case strings.ContainsAny(unit, "bB"):
		return "rate", term
	}
	return "rtt", term
}

func (l *Link) set(key, value string) (err error) {
	switch key {
	case "preset":
		return l.setPreset(value)
	case "rtt":
		l.RTT, err = parseDelay(value)
	case "jitter":
		l.Jitter, err = parseDelay(value)
	case "queue":
		l.Queue, err = parseDelay(value)
	case "loss":
		l.Loss, err = parsePercent(value)
	case "lossup":
		l.LossUp, err = parsePercent(value)
	case "lossdown":
		l.LossDown, err = parsePercent(value)
	case "duplicate":
		l.Duplicate, err = parsePercent(value)
	case "rate":
		l.Rate, err = parseRate(value)
	case "burst":
		l.Burst, err = strconv.ParseFloat(value, 64)
		return explain(err, "want a number of packets, such as 3")
	case "mtu":
		l.MTU, err = strconv.Atoi(value)
		return explain(err, "want a number of bytes, such as 1000")
	case "reliable":
		l.Reliable, err = strconv.ParseBool(value)
		return explain(err, "want true or false")
	default:
		return errors.New("no such setting; there are rtt, jitter, loss, lossup, lossdown, burst, duplicate, rate, queue, mtu and reliable")
	}
	return err
}

func explain(err error, want string) error {
	if err != nil {
		return errors.New(want)
	}
	return nil
}

func (l *Link) setPreset(name string) error {
	for _, p := range presets {
		if strings.EqualFold(p.name, name) {
			return l.parse(p.terms)
		}
	}
	return fmt.Errorf("no such preset; there are %s, or write a round trip and a loss, such as 150ms,5%%", strings.Join(Presets(), ", "))
}

// splitNumber splits a leading decimal from what follows it.
func splitNumber(s string) (n float64, unit string, ok bool) {
	unit = strings.TrimLeft(s, "+-0123456789.")
	n, err := strconv.ParseFloat(s[:len(s)-len(unit)], 64)
	return n, strings.TrimSpace(unit), err == nil
}

func parseDelay(s string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(s, " ", "")))
	return d, explain(err, "want a number with a unit, such as 150ms for a delay or 5% for a loss")
}

func parsePercent(s string) (float64, error) {
	n, unit, ok := splitNumber(s)
	if !ok || unit != "%" && (unit != "" || n != 0) || n < 0 || n > 100 {
		return 0, errors.New("want a percentage from 0% to 100%")
	}
	return n / 100, nil
}

func parseRate(s string) (int, error) {
	n, unit, ok := splitNumber(s)
	if ok && n == 0 {
		return 0, nil
	}
	unit = strings.TrimSuffix(unit, "/s")
	if unit != "" {
		if power := strings.Index("kmg", strings.ToLower(unit[:1])); power >= 0 {
			n, unit = n*math.Pow10(3*power+3), unit[1:]
		}
	}
	switch {
	case ok && (unit == "bps" || strings.EqualFold(unit, "bit")):
		n /= 8
	case !ok || unit != "B":
		return 0, errors.New("want a rate such as 256kbit, 2Mbit or 32kB")
	}
	if n < 1 || n > math.MaxInt32 {
		return 0, errors.New("want a rate from 1B to 2GB, or 0 for no limit")
	}
	return int(math.Round(n)), nil
}

// String returns l in the form that [ParseLink] reads, with chances to ten
// digits. A Trace, which has no such form, shows as the word "trace".
func (l Link) String() string {
	terms := []string{l.RTT.String()}
	add := func(set bool, term string) {
		if set {
			terms = append(terms, term)
		}
	}
	percent := func(p float64) string {
		return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(100*p, 'f', 8, 64), "0"), ".") + "%"
	}
	add(l.Loss != 0, percent(l.Loss))
	add(l.Jitter != 0, "jitter="+l.Jitter.String())
	add(l.LossUp != 0, "lossup="+percent(l.LossUp))
	add(l.LossDown != 0, "lossdown="+percent(l.LossDown))
	add(l.Burst != 0, "burst="+strconv.FormatFloat(l.Burst, 'f', -1, 64))
	add(l.Duplicate != 0, "duplicate="+percent(l.Duplicate))
	add(l.Rate != 0, "rate="+strconv.Itoa(l.Rate)+"B")
	add(l.Queue != 0, "queue="+l.Queue.String())
	add(l.MTU != 0, "mtu="+strconv.Itoa(l.MTU))
	add(l.Reliable, "reliable")
	add(l.Trace != nil, "trace")
	return strings.Join(terms, ",")
}
