package netsim

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestParseLinkReadsTermsAndPresets(t *testing.T) {
	for text, want := range map[string]Link{
		"":                      {},
		"perfect":               {},
		"150ms,5%":              {RTT: 150 * ms, Loss: 0.05},
		"5 % , 150 MS ± 10ms ,": {RTT: 150 * ms, Jitter: 10 * ms, Loss: 0.05},
		"clean":                 {RTT: 100 * ms},
		"Rough":                 {RTT: 100 * ms, Jitter: 10 * ms, Loss: 0.05},
		"awful":                 {RTT: 250 * ms, Jitter: 30 * ms, Loss: 0.15},
		"rough,0%,256kbit":      {RTT: 100 * ms, Jitter: 10 * ms, Rate: 32_000},
		"rate=1.5MB/s,queue=1s": {Rate: 1_500_000, Queue: time.Second},
		"10Mbps,reliable":       {Rate: 1_250_000, Reliable: true},

		"lossup=100%,LossDown=0.5%,burst=2.5,duplicate=1%,mtu=900": {LossUp: 1, LossDown: 0.005, Burst: 2.5, Duplicate: 0.01, MTU: 900},
	} {
		for _, text := range []string{text, want.String()} {
			if got, err := ParseLink(text); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("ParseLink(%q) = %v, %v; want %v", text, got, err, want)
			}
		}
	}
}

func TestParseLinkNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"150":          "with a unit",
		"150ms,2,5%":   "given twice",
		"150ms,10ms":   "jitter=10ms",
		"loss=0.05":    "percentage",
		"101%":         "percentage",
		"-5ms":         "RTT is -5ms",
		"ruff":         "no such preset; there are perfect, lan",
		"5%,rough":     "must come first",
		"lag=5ms":      "no such setting",
		"rate=64kb":    "such as 256kbit",
		"rate=64":      "such as 256kbit",
		"rate=900Gbit": "from 1B to 2GB",
		"burst=NaN":    "Burst is NaN",
		"mtu=big":      "number of bytes",
	} {
		if _, err := ParseLink(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseLink(%q): %v; want %q", text, err, want)
		}
	}
}

// exercise checks that a link carries packets, if at all, no sooner than they were sent.
func exercise(t *testing.T, l Link) {
	got, _ := stream(t, l, 1, 20)
	for _, a := range got {
		if a.delay() < 0 {
			t.Fatalf("%v delivered %v", l, a)
		}
	}
}

func FuzzParseLink(f *testing.F) {
	for _, s := range append(Presets(), "150ms±5ms,5%", "rate=1B,reliable,99%,1h", "burst=3,lossup=7.5%,mtu=9,queue=1s") {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		l, err := ParseLink(s)
		if err != nil {
			return
		}
		if _, err := ParseLink(l.String()); err != nil {
			t.Fatalf("%q prints as %v: %v", s, l, err)
		}
		exercise(t, l)
	})
}
