package session

import (
	"errors"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/wire"
)

// When the rules call Load, the match's clock stops and each peer is sent one message:
//
//	the tick of the call, and that of the stopped clock    Wide
//	the setup                                              a blob
//	1 bit and, if the peer has a feed, whatever that adds
//
// A client prepares, and answers Ready with that tick. Until then its peer is Preparing.

// maxLevelBacklog is how much of earlier levels a peer may lack when another comes. Beyond it
// the connection is closed, so that the client dials again and is sent only the last.
const maxLevelBacklog = 1 << 20

// load has the server prepare the level that the last step asked for, and reports whether it did ask.
func (m *Match) load() (bool, error) {
	setup, loads := m.runner.Loaded()
	if !loads {
		return false, nil
	}
	m.Setup, m.loaded, m.level = setup, true, m.Turn.Tick
	return true, rules.Load(m.World, m.level, setup)
}

// sendLevel tells the peers of the level, after the tick that loaded it.
func (m *Match) sendLevel() {
	for _, p := range m.peers {
		if p.Preparing && p.Backlog() > maxLevelBacklog {
			p.drop(nil)
		}
	}
	m.loadingSince = m.Now
	m.engine.Load()
	for _, p := range m.peers {
		if p.Gone {
			continue
		}
		var w bits.Writer // it may grow too large to keep
		w.Wide(m.level)
		w.Wide(m.Rate.Ticks(m.Time()))
		w.Blob(m.Setup)
		if w.Flag(p.feed != nil) {
			p.feed.WriteLevel(&w)
		}
		p.Post(wire.Level, w.Bytes())
		p.Preparing, p.since = true, m.Now
	}
}

// levelLoaded reports whether the match may go on: all its players have the level, or their time is up.
func (m *Match) levelLoaded() bool {
	for _, s := range m.seats {
		if s.Joined && s.Peer != nil && s.Peer.Preparing && m.Now-m.loadingSince < m.MaxLoad {
			return false
		}
	}
	return true
}

// ready takes in a Ready message.
func (p *Peer) ready(r *bits.Reader) {
	level, announced := r.Wide(), r.Wide()
	p.Preparing = level != p.m.level
	if p.feed == nil {
		p.announced, p.feed = announced, p.m.engine.Attach(p)
	}
}

// loading is the state of a client that is being sent a level.
type loading struct {
	levelComing bool // it is the stream's next message
	// mayPrepare says that a frame has shown Loading, since Prepare may take long.
	mayPrepare bool
	// The server's clock when the last level came. What was told of it before then is of no
	// use, since it has stood still.
	loadedTick uint64
}

// holdsLevel reports whether the stream's next message is a level that must wait for another frame.
func (c *Client) holdsLevel() bool {
	kind, progress := c.Link.Receiving()
	if kind != wire.Level || c.viewer == nil {
		return false
	}
	c.levelComing, c.Progress = true, min(progress, 0.99)
	if c.status == Playing {
		c.status = Loading
	}
	return !c.mayPrepare
}

// readLevel takes in a Level message.
func (c *Client) readLevel(r *bits.Reader) {
	level, clock, setup := r.Wide(), r.Wide(), r.Blob(nil, wire.MaxSetup)
	if r.Failed() || level > clock || clock > core.MaxTick {
		r.Fail()
		return
	}
	c.Terms.Level, c.Terms.Setup, c.levelComing, c.Progress = level, setup, false, 0
	c.loadedTick = clock
	c.restartClock()
	prepared := c.Plan.NewWorld()
	err := rules.Load(prepared, level, setup)
	if err == nil {
		c.Prepared, c.view = prepared, prepared
		if !r.Flag() {
			r = nil
		}
		err = c.viewer.Load(level, r)
	}
	if e, failed := errors.AsType[*wire.Ending](err); failed {
		c.leave(e)
		return
	}
	c.resetArchive()
	c.postReady()
}

func (c *Client) postReady() {
	l := c.Link
	l.W.Reset()
	l.W.Wide(c.Terms.Level)
	l.W.Wide(c.Events.Announced)
	l.Post(wire.Ready, l.W.Bytes())
}
