package load

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/cmd/entrain/internal/output"
)

// keptUp is the share of their frames below which the bots were short of time.
const keptUp = 0.9

// A report is the result of a load test. Rates are for one bot, over the time that
// it was in a match, and shares run from 0 to 1.
type report struct {
	Game       string         `json:"game"`
	Mode       entrain.Mode   `json:"mode"`
	Seconds    float64        `json:"seconds"`
	Bots       int            `json:"bots"`
	Played     int            `json:"played"`
	Transports map[string]int `json:"transports"` // of those playing at the end
	Failures   []failure      `json:"failures"`
	Endings    int            `json:"endings"` // times that a bot's match ended

	RTT struct {
		Median float64 `json:"median"`
		P95    float64 `json:"p95"`
		Max    float64 `json:"max"`
	} `json:"rtt_ms"`
	Loss        float64 `json:"loss"`
	BytesIn     float64 `json:"bytes_in_per_second"`
	BytesOut    float64 `json:"bytes_out_per_second"`
	LateInputs  float64 `json:"late_inputs"`
	DryFrames   float64 `json:"dry_frames"`
	Corrections float64 `json:"corrections_per_second"`
	Rollbacks   float64 `json:"rollbacks_per_second"`
	Desyncs     uint64  `json:"desyncs"`
	FramesRun   float64 `json:"frames_run"` // of those that the bots should have had

	Tables []tableCost `json:"tables"`
	Rest   float64     `json:"other_bytes_per_second"`
}

type failure struct {
	Reason string `json:"reason"`
	Bots   int    `json:"bots"`
}

// report ends the bots' matches and sums them up. The crews must have stopped.
func (s *swarm) report(last census) *report {
	r := &report{Game: s.plan.Name, Mode: s.samples.mode, Seconds: last.at.Seconds(), Bots: len(s.bots), Transports: last.transports, FramesRun: 1}
	var all tally
	for _, b := range s.bots {
		b.leave()
		all.add(b.past)
		if b.played {
			r.Played++
		}
	}
	r.Failures = s.failures(last)
	for _, c := range s.workers {
		r.FramesRun = min(r.FramesRun, ratio(float64(c.frames), r.Seconds*float64(s.frameRate())))
	}
	rate := func(n uint64) float64 { return ratio(float64(n), all.time.Seconds()) }
	r.RTT.Median, r.RTT.P95, r.RTT.Max = s.samples.rtt(0.5), s.samples.rtt(0.95), s.samples.rtt(1)
	r.Loss = ratio(s.samples.loss, float64(s.samples.count))
	r.BytesIn, r.BytesOut = rate(all.bytesIn), rate(all.bytesOut)
	r.LateInputs = min(rate(all.lateInputs)/float64(s.plan.TickRate), 1)
	r.DryFrames = ratio(float64(all.dryFrames), float64(all.frames))
	r.Corrections, r.Rollbacks, r.Desyncs, r.Endings = rate(all.corrections), rate(all.rollbacks), all.desyncs, all.endings
	r.Tables, r.Rest = costs(s.plan, all.bits, all.time), r.BytesIn
	for _, t := range r.Tables {
		r.Rest -= t.Bytes
	}
	return r
}

// failures returns why bots failed, commonest first. One that has been trying to
// get in for longer than a handshake takes has failed too.
func (s *swarm) failures(last census) []failure {
	counts := map[string]int{}
	for _, b := range s.bots {
		switch {
		case b.failure != nil:
			counts[strings.TrimPrefix(b.failure.Error(), "entrain: ")]++
		case !b.played && s.start.Add(last.at).Sub(b.joinAt) >= time.Second:
			counts["no answer before the time was up"]++
		}
	}
	found := []failure{}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		found = append(found, failure{reason, counts[reason]})
	}
	slices.SortStableFunc(found, func(a, b failure) int { return cmp.Compare(b.Bots, a.Bots) })
	return found
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func (r *report) print(to io.Writer) error {
	w := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "\n%d of %d bots played %s (%s) for %.0f s", r.Played, r.Bots, r.Game, r.Mode, r.Seconds)
	for _, name := range slices.Sorted(maps.Keys(r.Transports)) {
		fmt.Fprintf(w, ", %d over %s", r.Transports[name], name)
	}
	fmt.Fprintln(w, ".")
	for _, f := range r.Failures {
		fmt.Fprintf(w, "%d failed: %s\n", f.Bots, f.Reason)
	}
	if r.FramesRun < keptUp {
		fmt.Fprintf(w, "The bots ran only %.0f%% of their frames, so these figures show this machine's limits too. Use fewer, or more machines.\n", 100*r.FramesRun)
	}
	fmt.Fprintf(w, "\nround trip\t%.1f ms median, %.1f ms at the 95th percentile, %.1f ms at most\n", r.RTT.Median, r.RTT.P95, r.RTT.Max)
	fmt.Fprintf(w, "loss\t%.1f%%\n", 100*r.Loss)
	fmt.Fprintf(w, "bytes\t%s/s received and %s/s sent by each bot\n", output.Bytes(r.BytesIn), output.Bytes(r.BytesOut))
	fmt.Fprintf(w, "late inputs\t%.2f%%\n", 100*r.LateInputs)
	fmt.Fprintf(w, "dry frames\t%.2f%%\n", 100*r.DryFrames)
	if r.Mode == entrain.Lockstep || r.Mode == entrain.Rollback {
		fmt.Fprintf(w, "rollbacks\t%.1f a second\ndesyncs\t%d\n", r.Rollbacks, r.Desyncs)
		fmt.Fprintf(w, "\nUnder %s the server sends inputs, so no table costs any bytes.\n", r.Mode)
	} else {
		fmt.Fprintf(w, "corrections\t%.1f a second\n", r.Corrections)
		r.printCosts(w)
	}
	return w.Flush()
}
