package simulator

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/wire"
)

// A cheat is a way for a client to misbehave. It must harm no one else.
type cheat int

const (
	honest  cheat = iota
	hoarder       // holds its packets back, and sends them all at once
	hurrier       // runs its clock at double speed
	bluffer       // acknowledges what it never got, or never read
	liar          // claims to have seen other moments than it did
	flooder       // sends commands beyond every limit
	garbler       // flips bits in its packets
	dupe          // has bits flipped in the packets that it gets, as if by a hostile server
	cheats
)

func (c cheat) String() string {
	return [...]string{"honest", "a hoarder", "a hurrier", "a bluffer", "a liar", "a flooder", "a garbler", "a dupe"}[c]
}

// cheating is the state of an actor's misbehaviour.
type cheating struct {
	cheat   cheat
	trickAt time.Duration
	hoard   [][]byte
}

// trickDue reports whether it is time for another trick.
func (a *actor) trickDue(mean time.Duration) bool {
	if a.run.now < a.trickAt {
		return false
	}
	a.trickAt = a.run.now + a.wait(mean)
	return true
}

// misbehave comes before each of a cheat's frames.
func (a *actor) misbehave() {
	c, counts := a.client, &a.run.counts
	switch {
	case c.Source == nil:
	case a.cheat == hurrier && a.drift != 1:
		a.drift = 1
		counts[hurries]++
	case a.cheat == liar:
		at := pick(a.dice, 1, a.Uint64(), a.Uint64N((a.run.match.Tick()+100)*core.Subticks))
		c.ViewTime = core.ViewTime{At: at, Behind: uint8(a.Uint32()), Ahead: uint8(a.Uint32()), Dry: a.chance(0.5)}
		counts[falseViews]++
	case a.cheat == flooder && c.Link.Backlog() < 1<<16 && a.trickDue(15*time.Second):
		a.flood()
	}
}

// flood posts commands without asking the outbox, some of them for the server alone to send.
func (a *actor) flood() {
	l := a.client.Link
	_, data := a.run.drawCommand(a.dice, schema.Command|schema.AdminCommand)
	l.W.Reset()
	l.W.Wide(pick(a.dice, 0, a.run.match.Tick()+5, a.Uint64()))
	l.W.Blob(data)
	for range pick(a.dice, 40, 40, 600) {
		l.Post(wire.Command, l.W.Bytes())
	}
	a.run.counts[floods]++
}

// tamper returns the packets that a cheat sends in place of its client's.
func (a *actor) tamper(packets [][]byte) [][]byte {
	counts := &a.run.counts
	switch {
	case a.cheat == hoarder:
		for _, p := range packets {
			a.hoard = append(a.hoard, slices.Clone(p))
		}
		packets = nil
		if a.trickDue(700 * ms) {
			packets, a.hoard = a.hoard, nil
			counts[hoards]++
		}
	case a.cheat == bluffer && a.trickDue(300*ms):
		counts[falseAcks]++
		return [][]byte{a.bluff(packets[0])}
	case a.cheat == garbler && a.trickDue(300*ms):
		return [][]byte{a.garble(slices.Clone(packets[0]))}
	}
	return packets
}

// garble flips some bits of p, and returns it.
func (a *actor) garble(p []byte) []byte {
	for range pick(a.dice, 1, 1, 2, 8) {
		p[a.IntN(len(p))] ^= 1 << a.IntN(8)
	}
	a.run.counts[garbledPackets]++
	return p
}

// deceive garbles some of the packets that a dupe gets once it has been welcomed. The
// examples are spared, since their rules may rightly panic in a world that makes no sense.
func (a *actor) deceive(p []byte) {
	if a.cheat == dupe && a.client.Viewer() != nil && a.run.game.anyRate && a.trickDue(150*ms) {
		a.garble(p)
	}
}

// bluff returns a packet, numbered as p is, that acknowledges all that the server
// has sent, and perhaps more.
func (a *actor) bluff(p []byte) []byte {
	var w bits.Writer
	r, sent := bits.NewReader(p), a.line.server.Stats().Sent
	w.Write(r.Read(17), 17)
	w.Flag(true)
	w.Low(sent+pick[uint64](a.dice, 0, 0, 0, 1, 1000), 16)
	w.Write(a.Uint64N(128), 7)
	w.Uint(min(max(sent, 1)-1, 100))
	w.Write(1, 3) // all came; no stream; no body
	return w.Bytes()
}
