package simulator

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/netsim"
)

// An actor is one client, and the person and machine behind it.
type actor struct {
	dice
	run    *run
	name   int
	client *session.Client
	viewer *viewer // of the last connection that was welcomed
	status session.Status
	gone   bool

	link        netsim.Link
	reliability float64 // the chance that a connection is like TCP
	line        *line
	troubled    bool // it may have been out of reach for long

	frameTime, frameAt time.Duration
	drift              float64
	local, ticked      time.Duration // what its clock showed, and when

	spectator        bool
	history          time.Duration
	restlessness     time.Duration // the mean time between its deeds
	deedAt           time.Duration
	input, was       []int64
	presses, applied []int // by input word
	pressesLost      bool  // some may rightly never reach the rules
	commands         [][]byte

	screen *screen // while the match is calm

	cheating
	witness
	convergence
}

// join adds a client. With a secret, it asks for that seat.
func (r *run) join(spectator bool, c cheat, secret wire.Secret) *actor {
	r.joins++
	d, neutral := dice{rand.New(rand.NewPCG(r.Uint64(), 0))}, r.plan.Input.Neutral
	a := &actor{
		dice: d, run: r, name: r.joins, spectator: spectator, link: r.drawLink(), reliability: pick(d, 0, 0, 0, 0.5, 1),
		frameTime: time.Second / time.Duration(max(pick(d, 1, 1, 1, 2)*r.rate-d.IntN(3), 15)), frameAt: r.now, ticked: r.now,
		restlessness: pick(d, 60*ms, 400*ms, 400*ms, 3000*ms), input: slices.Clone(neutral), was: slices.Clone(neutral),
		presses: make([]int, len(neutral)), applied: make([]int, len(neutral)), cheating: cheating{cheat: c},
	}
	if d.chance(0.1) {
		a.frameTime = time.Second / pick[time.Duration](d, 15, 60, 144)
	}
	if r.healed {
		a.link = r.goodLink()
	}
	a.troubled = dire(a.link)
	a.history = pick(d, 0, 0, 0, 2*time.Second)
	hello := wire.Hello{Instance: uint32(a.name), Spectator: spectator, Resume: secret}
	config := session.ClientConfig{Hello: hello, SendRate: pick(d, 0, 0, 0, 0, 10, 30), History: a.history}
	a.client = session.NewClient(a.fallible(r.plan), a, config, a.newViewer)
	a.client.Start()
	a.logf("joins as %v (spectator: %v), with frames of %v and SendRate %d, behind %v", c, spectator, a.frameTime, config.SendRate, a.link)
	r.actors = append(r.actors, a)
	return a
}

func (a *actor) logf(format string, args ...any) {
	if a.run.Log != nil {
		a.run.logf("client %d %s", a.name, fmt.Sprintf(format, args...))
	}
}

// failf ends the run, unless the actor cheats and so has only itself to blame.
func (a *actor) failf(format string, args ...any) {
	if a.cheat == honest {
		a.run.failf("client %d (player %d) %s", a.name, a.player(), fmt.Sprintf(format, args...))
	}
}

func (a *actor) player() core.Player { return a.client.Terms.Player }

func (a *actor) frame() {
	r, c := a.run, a.client
	elapsed := r.now - a.ticked
	a.local, a.ticked = a.local+elapsed+time.Duration(float64(elapsed)*a.drift), r.now
	a.frameAt = r.now + a.frameTime - a.frameTime/16 + time.Duration(a.Int64N(int64(a.frameTime/8)))
	if r.now >= a.deedAt && !r.healed {
		a.deedAt = r.now + a.wait(a.restlessness)
		a.act()
	}
	if a.cheat != honest {
		a.misbehave()
	}
	if a.screen != nil {
		a.screen.steer()
	}
	err := c.Update(epoch.Add(a.local))
	a.checkEvents()
	if c.Status() != a.status {
		a.status = c.Status()
		a.logf("is %s as player %d: %v", [...]string{"connecting", "loading", "playing", "reconnecting", "closed"}[a.status], a.player(), err)
	}
	if err != nil {
		a.checkEnding(err)
		a.retire()
	} else if a.screen != nil {
		a.screen.check()
	}
}

// retire stops giving the actor frames.
func (a *actor) retire() {
	r := a.run
	a.gone, r.actors = true, slices.DeleteFunc(r.actors, func(b *actor) bool { return b == a })
	r.counts[corrections] += a.client.Totals.Corrections
	r.counts[rollbacks] += a.client.Totals.Rollbacks
}

// act changes the input, and may send commands.
func (a *actor) act() {
	if a.spectator {
		return
	}
	if plan := a.run.plan.Input; a.chance(0.3) {
		plan.Clear(a.client.InputBuffer())
	} else {
		plan.Randomize(a.client.InputBuffer(), a.Rand)
	}
	a.takeInput()
	// Until it is welcomed, it is unknown what an earlier holder of the seat left undone.
	if a.viewer != nil && a.chance(0.15) {
		n := 1
		if a.chance(0.02) {
			n = pick(a.dice, 5, 20, 20, 300)
		}
		for range n {
			a.send()
		}
	}
}

func (a *actor) takeInput() {
	plan := a.run.plan.Input
	a.input, a.was = a.was, a.input
	plan.Pack(a.input, a.client.InputBuffer())
	for _, i := range plan.Presses {
		if a.input[i] > a.was[i] {
			a.presses[i]++
		}
	}
	a.pressesLost = a.pressesLost || a.pressesWaiting() >= 30
	a.client.TakeInput()
}

func (a *actor) pressesWaiting() (n int) {
	for i := range a.presses {
		n += a.presses[i] - a.applied[i]
	}
	return n
}

func (a *actor) send() {
	value, data := a.run.drawCommand(a.dice, schema.Command)
	if value == nil {
		return
	}
	if err := a.client.Send(value); err == nil {
		a.commands = append(a.commands, data)
	} else if !errors.Is(err, wire.ErrBusy) {
		a.failf("could not send %+v: %v", value, err)
	}
}

// drawCommand returns a random command and its encoding, or nils if the game has none.
func (r *run) drawCommand(d dice, use schema.Use) (any, []byte) {
	n := 0
	for n < len(r.plan.Messages) && r.plan.Messages[n].Use&use != 0 {
		n++
	}
	if n == 0 {
		return nil, nil
	}
	m := r.plan.Messages[d.IntN(n)]
	ref := m.New()
	m.Randomize(ref, d.Rand)
	for _, q := range m.Seqs {
		if q.Kind == schema.Slice && d.chance(0.1) {
			q.Resize(ref, d.IntN(min(q.Max, 600)+1))
			for i := range q.Len(ref) {
				q.Elem.Randomize(q.Index(ref, i), d.Rand)
			}
		}
	}
	value := reflect.ValueOf(m.Pointer(ref)).Elem().Interface()
	data, err := r.plan.Encode(value, use)
	if err != nil {
		return nil, nil // too large
	}
	return value, data
}

// checkEnding checks that there was cause for a client's final error.
func (a *actor) checkEnding(err error) {
	r := a.run
	switch e, _ := errors.AsType[*wire.Ending](err); {
	case e.Code == wire.Rules && e.Cause != nil: // and not just a farewell that says so
		r.failf("client %d crashed: %v", a.name, err)
	case errors.Is(err, wire.Ended) && r.match.Ended:
		a.checkLastState()
	case errors.Is(err, wire.Kicked) && r.kicked[a.player()]:
	case errors.Is(err, wire.Full) && r.config.MaxPlayers != 0:
	case errors.Is(err, wire.Connection) && (a.troubled || r.config.Grace != 0):
	default:
		a.failf("ended for no good reason: %v", err)
	}
}
