package session

import (
	"time"

	"github.com/entrain/entrain/internal/bits"
)

// A report tells a client how its inputs are arriving, so that it can aim them to
// come just in time:
//
//	1 bit and, if set, the input that had the least to spare since the last report:
//	    its tick, from the packet's (Int), and the milliseconds it was early (Wide, zigzag)
//	1 bit and, if set, the counts of this connection: late inputs, then clamped rewinds (Wide)
//
// Counts that have changed are in every report until one of those is acknowledged.
type report struct {
	tick   uint64 // 0 if no input has come since the last report
	margin time.Duration
}

// counts are the totals of one connection that only the server can know.
type counts struct{ lateInputs, clampedRewinds uint64 }

// sum tells one state of the counts from another, since they only grow.
func (c counts) sum() uint64 { return c.lateInputs + c.clampedRewinds }

// ReportBits is the most that a report takes.
const ReportBits = 216

func (r *report) note(tick uint64, margin time.Duration) {
	if r.tick == 0 || margin < r.margin {
		*r = report{tick, margin}
	}
}

// WriteReport adds a report to the packet being written, which tells of a tick.
func (p *Peer) WriteReport(tick uint64) {
	w := &p.W
	if w.Flag(p.report.tick != 0) {
		w.Int(int64(p.report.tick - tick))
		w.Wide(bits.Zigzag(p.report.margin.Round(time.Millisecond).Milliseconds()))
	}
	if w.Flag(p.counts.sum() > p.countsAcked) {
		w.Wide(p.counts.lateInputs)
		w.Wide(p.counts.clampedRewinds)
		p.countsSent.Put(&p.Channel, p.counts.sum())
	}
	p.report = report{}
}

// reportAcked notes that the client has the counts of a packet, if it had any.
func (p *Peer) reportAcked(seq uint64) {
	if sum := p.countsSent.Get(seq); sum != nil {
		p.countsAcked = max(p.countsAcked, *sum)
	}
}

// ReadReport reads the report of a packet that arrived at the given time, and that
// was sent when the server's clock had just reached a tick.
func (c *Client) ReadReport(r *bits.Reader, tick uint64, at time.Duration) {
	c.heard = max(c.heard, tick)
	if !c.lead.Ready() && c.Link.RTT > 0 && c.Source != nil {
		// Until there are reports, suppose that an input takes the rest of a round trip.
		c.lead.Add(at, c.Rate.Time(tick)-at+c.Link.RTT+c.batching())
	}
	if r.Flag() {
		worst := tick + uint64(r.Int())
		margin := time.Duration(min(max(bits.Unzigzag(r.Wide()), -1e6), 1e6)) * time.Millisecond
		if c.Source != nil && !r.Failed() {
			if made, ok := c.Source.MadeAt(worst); ok {
				c.lead.Add(made, c.Rate.Time(worst)-margin-made)
			}
		}
	}
	if r.Flag() {
		told := counts{max(r.Wide(), c.counts.lateInputs), max(r.Wide(), c.counts.clampedRewinds)}
		if !r.Failed() {
			c.Totals.LateInputs += told.lateInputs - c.counts.lateInputs
			c.Totals.ClampedRewinds += told.clampedRewinds - c.counts.clampedRewinds
			c.counts = told
		}
	}
}
