package simulator

import (
	"fmt"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
)

const (
	// convergeTime is how long a client has to converge, from when it is connected by
	// a good link, beyond the time that its link needs for a full state.
	convergeTime = 2 * time.Second
	// connectTime bounds what comes before that: a transport's timeout, and a new dial.
	connectTime = 40 * time.Second
	// recoverTime is how long a match may take to be back at full speed.
	recoverTime = 6 * time.Second
)

// convergence is how far an actor is with that.
type convergence struct {
	clearLine *line
	clearAt   time.Duration // since when that has been clear
	clearTick uint64
	allowance time.Duration
	backlog   time.Duration // for what it and the server have queued
	converged bool          // its state
	settled   bool          // its inputs, commands and events too
}

// heal is the second act. Cheats go on cheating.
func (r *run) heal() {
	r.healed, r.serverAt = true, min(r.serverAt, r.now+r.match.Rate.Time(1))
	r.logf("the links heal")
	r.overload(0)
	for _, a := range r.actors {
		a.setLink(r.goodLink())
		a.line.heal()
		a.frameAt = min(a.frameAt, r.now+a.frameTime)
		if !a.spectator {
			r.plan.Input.Randomize(a.client.InputBuffer(), a.Rand)
			a.takeInput()
		}
	}
	r.pauses = 0
	if r.match.Loading {
		r.pauses = r.match.MaxLoad
	}
	for end := r.now + connectTime; r.err == nil; {
		if !r.match.Started && len(r.bots) < r.match.MinPlayers {
			r.addBot()
		}
		r.play(r.now + 50*ms)
		waiting := !r.steady() && r.match.Started
		if speed := r.server.Stats().Speed; speed < 1 && r.now > end-connectTime+recoverTime+r.pauses {
			r.failf("the match is still at %.2f of its speed", speed)
		}
		for _, a := range r.actors {
			if l := a.line; l.client.received < l.client.owed || l.server.received < l.server.owed {
				a.giveUpLine(r.now - end + connectTime)
			}
			if a.cheat == honest && !a.settled && !a.settle() {
				waiting = true
				if r.now > end && r.match.Started && a.clearLine == nil {
					a.failf("is not connected %v after its link healed", connectTime)
				}
			}
		}
		if !waiting || r.now > end && !r.match.Started { // cheats hold the seats
			return
		}
	}
}

// steady reports whether the match runs at full speed, with no change of level to come.
func (r *run) steady() bool {
	m := r.match
	return m.Started && !m.Loading && m.Tick() > r.lastLoad && len(r.decrees) == 0 && r.server.Stats().Speed == 1
}

// giveUpLine breaks a link like TCP that has been backed up for too long, as its
// transport would.
func (a *actor) giveUpLine(waited time.Duration) {
	if waited > 10*time.Second {
		a.troubled, a.line.client.owed, a.line.server.owed = true, 0, 0
		_, _ = a.line.client.Conn.Close(), a.line.server.Conn.Close()
	}
}

// settle reports whether the actor has converged, and fails if it is overdue.
func (a *actor) settle() bool {
	r := a.run
	if a.viewer == nil || a.viewer.line != a.line || !a.line.clear() || !r.steady() {
		a.convergence = convergence{}
		return false
	}
	if a.clearLine != a.line {
		a.startClock()
	}
	deadline, fault := a.clearAt+convergeTime+a.allowance, ""
	if !a.converged {
		fault = a.stateFault()
	}
	a.converged = fault == ""
	if a.converged {
		deadline, fault = deadline+a.backlog, a.flowFault()
	}
	switch {
	case fault == "":
		a.settled = true
		a.logf("has converged")
		r.counts[convergences]++
	case r.now > deadline:
		a.failf("has had a good link for %v, and %s", (r.now - a.clearAt).Round(ms), fault)
	}
	return a.settled
}

func (a *actor) startClock() {
	r, m := a.run, a.run.match
	carry := func(bytes int) time.Duration { // in the half of the bandwidth that play leaves free
		return time.Duration(2*bytes) * time.Second / time.Duration(m.Bandwidth)
	}
	state := carry(len(m.World.AppendState(nil)))
	a.convergence = convergence{clearLine: a.line, clearAt: r.now, clearTick: m.Tick(), allowance: state}
	if a.strayTick > a.client.Known { // that trouble is still to come
		a.allowance += m.Rate.Time(a.strayTick - min(a.strayTick, m.Tick()))
		a.allowance += state // the evidence of a desync is a second one
	}
	if m.Mode == wire.Lockstep && slices.ContainsFunc(r.actors, func(b *actor) bool { return b.cheat == hoarder }) {
		a.allowance += m.MaxWait // it may hold a tick for so long, on any link
	}
	queued := 0
	for _, h := range r.announced[a.next:] {
		queued += len(h.Data) + 16
	}
	if p := a.peer(); p != nil {
		queued += p.Backlog()
	}
	a.allowance += carry(queued)
	ticks := a.pressesWaiting()
	if s := r.seats[a.player()]; s != nil {
		ticks += (len(s.inherited) + len(a.commands)) / 4
	}
	a.backlog = m.InputDelay + m.Rate.Time(uint64(min(ticks, 128)))
}

// stateFault says how the actor's state is not yet the server's, or returns "".
func (a *actor) stateFault() string {
	r, m, c, v := a.run, a.run.match, a.client, a.viewer
	slack := float64(m.Rate.Ticks(a.link.RTT + 2*r.cadence.Interval() + 350*ms))
	lead := float64(m.Rate.Ticks(m.Time())) + slack
	switch {
	case c.Status() != session.Playing:
		return "is not playing"
	case c.Known <= a.clearTick || float64(c.Known)+slack < float64(m.Tick()):
		return fmt.Sprintf("knows only tick %d of %d", c.Known, m.Tick())
	case c.Tick()+slack < float64(m.Tick()) || c.Tick() > lead:
		return fmt.Sprintf("shows tick %.1f when the server is at %d", c.Tick(), m.Tick())
	case v.state == nil:
		if a.strayTick > c.Known || c.Authoritative().Hash() != r.hashes[c.Known] {
			return "has another state than the server"
		}
		return ""
	}
	_, since := v.state.Received()
	if r.config.Bandwidth != 0 || r.counts[oversizeRows] > 0 { // some row may always be waiting its turn
		since = r.cadence.Snapshot(a.clearTick)
	}
	if row := v.missingRow(since); row != "" {
		return "lacks " + row
	}
	return ""
}

// flowFault says what the actor has not yet got through or been told, or returns "".
func (a *actor) flowFault() string {
	r, t := a.run, &a.run.match.Turn
	if h := a.missedBefore(rules.EndOf(a.clearTick)); h != nil {
		return "has not been shown " + r.describe(h.Event)
	}
	if a.spectator {
		return ""
	}
	want := slices.Clone(a.input)
	r.plan.Input.Release(want)
	switch i, joined := t.Find(a.player()); {
	case !joined || !t.Members[i].Connected:
		return "is not connected in the eyes of the rules"
	case !slices.Equal(t.Input(i), want):
		return fmt.Sprintf("the rules have the input %v for its %v", t.Input(i), want)
	case len(a.commands) > 0:
		return fmt.Sprintf("%d of its commands have not been applied", len(a.commands))
	case !a.pressesLost && a.pressesWaiting() > 0:
		return fmt.Sprintf("%d of its presses have not been applied", a.pressesWaiting())
	}
	for range a.client.Outbox.Pending {
		return "a command is still pending"
	}
	return ""
}

// checkLastState checks what a client that had converged shows once the rules have ended the match.
func (a *actor) checkLastState() {
	r, c := a.run, a.client
	if !a.settled || a.viewer.line != a.clearLine {
		return
	}
	r.counts[endings]++
	if h := a.missedBefore(rules.EndOf(r.endTick)); h != nil {
		a.failf("has not been shown %s by the end", r.describe(h.Event))
	}
	if r.match.Mode.SyncsInputs() {
		if c.View().Hash() != r.hashes[r.endTick] {
			a.failf("shows another state than the last")
		}
	} else if row := a.viewer.missingRow(r.cadence.Snapshot(r.endTick-1) + 1); row != "" {
		a.failf("lacks the last state of %s", row)
	}
}
