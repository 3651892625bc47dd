package session

import (
	"cmp"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/session/pace"
)

// A report tells a client how its inputs are arriving, so that it can aim them to
// come just in time:
//
//	1 bit and, if set, the input that had the least to spare since the last report:
//	    its tick, from the packet's (Int), and the milliseconds it was early (Wide, zigzag)
//	1 bit and, if set:
//	    1 bit and, if set, the counts of this connection: late inputs, then clamped rewinds (Wide)
//	    1 bit and, if set, the tempo: the time that the match's clock had lost by that tick
//	    during this connection, in tenths of a millisecond (Wide), and its speed in 65,536ths, less one (16 bits)
//
// Counts that have changed are in every report until one of those is acknowledged. The tempo is
// there while the match is slowed, and for tempoRepeat after.
type report struct {
	tick   uint64 // 0 if no input has come since the last report
	margin time.Duration
	lost   time.Duration // by the match's clock, when that input came
}

const (
	tempoRepeat = time.Second
	lostUnit    = 100 * time.Microsecond
	speedBits   = 16
)

const (
	usualRTT      = 100 * time.Millisecond
	maxGuessedRTT = time.Second
)

// counts are the totals of one connection that only the server can know.
type counts struct{ lateInputs, clampedRewinds uint64 }

// sum tells one state of the counts from another, since they only grow.
func (c counts) sum() uint64 { return c.lateInputs + c.clampedRewinds }

// ReportBits is the most that a report takes.
const ReportBits = 288

func (r *report) note(tick uint64, margin, lost time.Duration) {
	if r.tick == 0 || margin < r.margin {
		*r = report{tick, margin, lost}
	}
}

// WriteReport adds a report to the packet being written, which tells of a tick.
func (p *Peer) WriteReport(tick uint64) {
	w, governor := &p.W, &p.m.governor
	lost := max(governor.LostBefore(p.m.Time()-p.m.Rate.Time(tick)), p.lostBefore)
	if w.Flag(p.report.tick != 0) {
		w.Int(int64(p.report.tick - tick))
		w.Wide(bits.Zigzag((p.report.margin + lost - p.report.lost).Round(time.Millisecond).Milliseconds()))
	}
	p.report = report{}
	counted, slowed := p.counts.sum() > p.countsAcked, governor.Lost > 0 && p.m.Now-p.m.slowedAt < tempoRepeat
	if !w.Flag(counted || slowed) {
		return
	}
	if w.Flag(counted) {
		w.Wide(p.counts.lateInputs)
		w.Wide(p.counts.clampedRewinds)
		p.countsSent.Put(&p.Channel, p.counts.sum())
	}
	if w.Flag(slowed) {
		w.Wide(uint64((lost - p.lostBefore) / lostUnit))
		w.Write(uint64(governor.Speed*(1<<speedBits))-1, speedBits)
	}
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
	var worst uint64
	var margin time.Duration
	if r.Flag() {
		worst = tick + uint64(r.Int())
		margin = time.Duration(min(max(bits.Unzigzag(r.Wide()), -1e6), 1e6)) * time.Millisecond
	}
	more := r.Flag()
	if more && r.Flag() {
		c.readCounts(r)
	}
	then := c.Tempo // as of this packet, which may have been overtaken
	if more && r.Flag() {
		lost, speed := time.Duration(min(r.Wide(), 1<<44))*lostUnit, max(float64(r.Read(speedBits)+1)/(1<<speedBits), pace.MinSpeed)
		if !r.Failed() {
			then = pace.Tempo{}
			then.Note(c.Rate.Time(tick), lost, speed)
			c.Tempo.Note(c.Rate.Time(tick), lost, speed)
		}
	} else {
		c.Tempo.NoteFullSpeed(c.Rate.Time(tick))
		then = c.Tempo
	}
	first := c.heard == 0
	if c.Source != nil && !r.Failed() && tick > c.heard+c.Source.Horizon {
		c.restartClock() // the server may have lost time during such a silence
	}
	c.heard = max(c.heard, tick)
	if c.Source == nil || r.Failed() || c.loadedTick != 0 && tick <= c.loadedTick {
		return
	}
	sent := then.Real(c.Rate.Time(tick))
	if !c.lead.Ready() && (c.Link.RTT > 0 || !first) {
		// Until there are reports, suppose that an input takes the rest of a round trip. A server that
		// sends seldom holds acknowledgements too long to time one by, until inputs flow.
		c.lead.Add(at, sent-at+c.guessRTT()+c.batching())
	}
	if made, ok := c.Source.MadeAt(worst); ok && made >= c.restarted {
		c.lead.Add(made, sent-c.Rate.Time(tick)+c.Rate.Time(worst)-margin-made)
	}
}

// guessRTT returns the round trip to start the input clock with. It errs on the short side: the first
// report mends a clock that is late, but the inputs of one that is early have to be waited for.
func (c *Client) guessRTT() time.Duration {
	return min(cmp.Or(c.Link.RTT, usualRTT), cmp.Or(c.Link.Sample, usualRTT), maxGuessedRTT)
}

func (c *Client) readCounts(r *bits.Reader) {
	told := counts{max(r.Wide(), c.counts.lateInputs), max(r.Wide(), c.counts.clampedRewinds)}
	if !r.Failed() {
		c.Totals.LateInputs += told.lateInputs - c.counts.lateInputs
		c.Totals.ClampedRewinds += told.clampedRewinds - c.counts.clampedRewinds
		c.counts = told
	}
}
