package session

import (
	"time"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/channel"
	"github.com/entrain/entrain/internal/session/input"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/wire"
)

const (
	// leadSlack is how early an input aims to be on top of the link's usual worst.
	leadSlack = 2 * time.Millisecond
	// maxFrameTime is the longest frame that inputs are sent early to allow for.
	maxFrameTime = 60 * time.Millisecond
	// AckInterval is how long a client that is sending inputs puts off an acknowledgement.
	AckInterval = 45 * time.Millisecond
	// ackBurst is how many packets are answered at once in any case.
	ackBurst      = 24
	maxExtraSends = 8
	streamShare   = 700 // bytes of a packet that has inputs too
)

// pacing is the state of making and sending inputs.
type pacing struct {
	// Tempo is the server's, as last told.
	Tempo pace.Tempo

	intent *input.Intent
	buffer schema.Ref

	lead      pace.Gauge    // the server's real time when an input arrives, less ours when it was made
	inputTime pace.Follower // shows the last tick that should have an input
	restarted time.Duration // reports on inputs made before then do not count
	heard     uint64        // the server's tick, as last told
	frameTime time.Duration
	batches   channel.Log[uint64] // the newest input of each packet
	sent      uint64              // the newest input sent
	sendAt    time.Duration       // the next packet, at a fixed SendRate
	unacked   int                 // packets accepted since the last was sent
	counts    counts              // as last told
}

// InputBuffer returns where to put an input for TakeInput.
func (c *Client) InputBuffer() schema.Ref { return c.buffer }

// TakeInput makes what is in the buffer the player's intent.
func (c *Client) TakeInput() { c.intent.Set(c.buffer, c.ViewTime) }

func (c *Client) timeFrame(elapsed time.Duration) {
	elapsed = min(elapsed, maxFrameTime)
	if elapsed > c.frameTime {
		c.frameTime += (elapsed - c.frameTime + 3) / 4
	} else {
		c.frameTime -= (c.frameTime - elapsed) / 16
	}
}

// restartClock forgets how the server's clock relates to the client's.
func (c *Client) restartClock() {
	c.restarted, c.lead, c.inputTime = c.Now, pace.Gauge{}, pace.Follower{}
}

// batching returns how long an input may wait for a packet.
func (c *Client) batching() time.Duration {
	if c.config.SendRate == 0 {
		return 0
	}
	return max(0, time.Second/time.Duration(c.config.SendRate)-c.Rate.Time(1))
}

// Lead returns the offset from Now at which the input clock has inputs arrive just
// in time. It reports false until there is some idea of that, and for a spectator.
func (c *Client) Lead() (time.Duration, bool) {
	// An input is made in the first frame after it is due, up to a frame late.
	return c.lead.High(c.Now) + c.frameTime + leadSlack, c.lead.Ready()
}

// ServerOffset returns the best guess at the server's clock, less Now, once there is a Lead.
func (c *Client) ServerOffset() time.Duration {
	return c.lead.Median(c.Now) - c.batching() - c.Link.RTT/2
}

// MakeInputs steers the input clock toward an offset from Now, gives an input to
// each tick that it has reached, and returns the match's time that it shows.
func (c *Client) MakeInputs(offset time.Duration) time.Duration {
	now, s := c.inputTime.Follow(c.Now, offset, c.Tempo.Expected(), 0), c.Source
	due := min(c.Rate.Ticks(now), c.heard+s.Horizon)
	from := s.Newest + 1
	// A client that has fallen behind the server skips ahead. One whose clock has jumped
	// leaves no gap, since the server has yet to run those ticks.
	if s.Newest == 0 || s.Newest < c.heard && due > s.Newest+c.Rate.Ticks(MaxCatchUp)+1 {
		from = max(due, 1)
	}
	for tick := from; tick <= due; tick++ {
		s.Make(tick, c.intent, c.ViewTime, c.Now)
		c.Outbox.post(c.Link, tick)
	}
	return now
}

// MakeDelayedInputs is MakeInputs for a view at an offset from Now, once there is a Lead. The input
// clock is InputDelay ahead of the view, or more if the link needs it.
func (c *Client) MakeDelayedInputs(view time.Duration) time.Duration {
	lead, _ := c.Lead()
	view = min(view, lead) // the view's clock is slower to learn that the server has lost time
	return c.MakeInputs(max(lead, view+c.Terms.InputDelay))
}

func (c *Client) acked() {
	for _, a := range c.Link.Acks {
		if newest := c.batches.Get(a.Seq); newest != nil && c.Source != nil {
			c.Source.Ack(*newest)
		}
	}
}

// transmit sends the packets that are due.
func (c *Client) transmit() {
	l, s := c.Link, c.Source
	l.Expire(c.Now)
	playing := s != nil && s.Newest != 0
	idle := playing && c.policy.SkipIdleInputs && s.Idle() && l.Backlog() == 0
	since := c.Now - l.sentAt
	due := since >= keepAlive || l.Due()
	if playing && !idle {
		due = due || s.Newest > c.sent || l.Owed() && since >= max(AckInterval, c.Rate.Time(1)/2)
	} else {
		due = due || l.Owed() && since >= c.policy.AckDelay
	}
	if rate := time.Duration(c.config.SendRate); playing && rate > 0 && due && !c.downloading() {
		// Half a frame early is as near to on time as half a frame late.
		due = c.Now+c.frameTime/2 >= c.sendAt
		if due {
			c.sendAt = max(c.sendAt, c.Now-c.frameTime) + time.Second/rate
		}
	}
	if !due && c.unacked < ackBurst || c.viewer == nil && !l.Owed() {
		return
	}
	c.sendPacket(playing, idle)
	for i := 0; i < maxExtraSends && l.Due(); i++ {
		c.sendPacket(false, false)
	}
	_ = l.Conn.Flush() // Receive reports a failure
}

// downloading reports whether a long message has partly arrived. The server learns how fast it may
// send the rest only from prompt acknowledgements. Oversize rows do not count, since they may never end.
func (c *Client) downloading() bool {
	kind, arrived := c.Link.Receiving()
	return arrived > 0 && arrived < 1 && kind != wire.OversizeRow
}

func (c *Client) sendPacket(inputs, idle bool) {
	l, room := c.Link, c.Link.StreamRoom(0)
	if inputs {
		room = min(streamShare, l.StreamRoom(c.Source.MaxBits()+TrailerBits))
	}
	l.Begin(&l.W, c.Now, room)
	if l.W.Flag(inputs) {
		var past uint64
		if life := c.policy.InputLife; life != 0 {
			past = c.heard - min(c.heard, c.Rate.Ticks(life))
		}
		c.Source.Write(&l.W, past, idle, l.Room()-TrailerBits)
		c.viewer.Trailer(&l.W)
		c.batches.Put(&l.Channel, c.Source.Newest)
		c.sent = c.Source.Newest
	}
	c.Totals.BytesOut += uint64(l.send(&c.clock))
	c.Totals.PacketsOut++
	c.unacked = 0
}
