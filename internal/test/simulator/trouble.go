package simulator

import (
	"encoding/binary"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/netsim"
)

// trouble is the first act.
func (r *run) trouble() {
	for range 1 + r.IntN(r.crowd) {
		r.addClient()
	}
	for r.now < r.length && r.err == nil {
		r.play(min(r.now+r.wait(r.faultGap), r.length))
		switch n := r.IntN(20); {
		case len(r.actors) < r.crowd && (n < 8 || len(r.actors) == 0):
			r.addClient()
		case n >= 17:
			r.upsetServer()
		default:
			pick(r.dice, r.actors...).upset()
		}
		r.checkBounds()
	}
}

func (r *run) addClient() {
	c, spectator := honest, r.chance(0.15)
	if r.chance(r.cheating) {
		c = 1 + cheat(r.IntN(int(cheats)-1))
	}
	r.counts[joins]++
	if spectator {
		r.counts[spectators]++
	}
	r.join(spectator, c, wire.Secret{})
}

func (r *run) upsetServer() {
	switch r.IntN(6) {
	case 0:
		stall := pick(r.dice, 40*ms, 200*ms, 1000*ms, 4000*ms)
		r.logf("the server stalls for %v", stall)
		r.serverAt = max(r.serverAt, r.now+stall)
		r.counts[serverStalls]++
	case 1:
		value, _ := r.drawCommand(r.dice, schema.Command|schema.AdminCommand)
		r.decree(value)
	case 2:
		r.toggleBot()
	case 3:
		r.overload(pick(r.dice, 0, 0, 0.9, 1.02, 1.5, 3))
	default:
		r.changeLevel()
	}
}

// decree has the server send a command, unless it is nil.
func (r *run) decree(command any) {
	if data, err := r.plan.Encode(command, schema.Command|schema.AdminCommand); err == nil && r.server.Send(command) == nil {
		r.decrees = append(r.decrees, data)
	}
}

// overload has each tick take so many times as long as it may.
func (r *run) overload(periods float64) {
	r.tickCost = time.Duration(periods * float64(time.Second) / float64(r.rate))
	r.logf("a tick takes %v", r.tickCost)
	if periods > 1 {
		r.counts[overloads]++
	}
}

// changeLevel has the zoo migrate, which no client can foresee. Other games load their level again
// in a tick that none has run yet.
func (r *run) changeLevel() {
	switch {
	case !r.match.Started:
	case r.game == zooGame:
		var to migrate
		binary.LittleEndian.PutUint64(to.To[:], r.Uint64())
		r.decree(to)
	default:
		r.lastLoad = max(r.lastLoad+1, r.match.Rate.Ticks(r.match.Time()+r.between(1200*ms, 1500*ms)))
		r.loadTicks[r.lastLoad] = true
	}
}

// spread is the Spread of a server that is short of time.
func (r *run) spread(n, _ int, until time.Time, job func(worker, i int)) int {
	for i := range n {
		if !until.IsZero() && r.chance(r.busy) {
			r.counts[postponements]++
			return i
		}
		job(0, i)
	}
	return n
}

func (r *run) toggleBot() {
	if len(r.bots) > 0 {
		r.server.Kick(r.bots[0], "")
		r.bots = r.bots[1:]
		return
	}
	r.addBot()
}

// addBot seats a bot, if there is room.
func (r *run) addBot() {
	think, in := r.game.bot, r.plan.Input.New()
	if think == nil {
		think = func(*schema.World, core.Player) schema.Ref {
			if r.chance(0.05) {
				r.plan.Input.Randomize(in, r.Rand)
			}
			return in
		}
	}
	if p, err := r.server.AddBot(core.Identity{Name: "bot"}, think); err == nil {
		r.bots = append(r.bots, p)
	}
}

// faults are what can happen to a client, each with its weight.
var faults = []struct {
	weight int
	do     func(*actor)
}{
	{10, (*actor).reroute}, {4, (*actor).recover}, {3, (*actor).cut}, {3, (*actor).freeze}, {2, (*actor).skew},
	{2, (*actor).disconnect}, {1, (*actor).reload}, {2, (*actor).depart}, {2, (*actor).flipBit},
}

func (a *actor) upset() {
	if l := a.link; max(l.Loss, l.LossUp, l.LossDown) == 1 && a.chance(0.6) {
		a.reroute()
		return
	}
	for {
		if f := pick(a.dice, faults...); a.IntN(10) < f.weight {
			f.do(a)
			return
		}
	}
}

// dire reports whether a link may carry nothing for many seconds.
func dire(l netsim.Link) bool {
	return max(l.Loss, l.LossUp, l.LossDown) >= 0.5 || l.Burst > 0 || l.Rate > 0 && l.Rate <= 3000
}

func (a *actor) setLink(l netsim.Link) {
	if err := a.line.client.SetLink(l); err != nil {
		a.run.failf("%v", err)
	}
	a.link, a.troubled = l, a.troubled || dire(l)
	a.logf("is behind %v", l)
}

func (a *actor) reroute() { a.setLink(a.run.drawLink()) }

func (a *actor) recover() { a.setLink(a.run.goodLink()) }

func (a *actor) cut() {
	l, kind := a.link, oneWayOutages
	switch a.IntN(3) {
	case 0:
		l.Loss, kind = 1, outages
	case 1:
		l.LossUp = 1
	default:
		l.LossDown = 1
	}
	a.run.counts[kind]++
	a.setLink(l)
}

func (a *actor) freeze() {
	d := pick(a.dice, 100*ms, 400*ms, 1000*ms, 2000*ms, 5000*ms, 20_000*ms)
	a.logf("freezes for %v", d)
	a.frameAt, a.troubled = max(a.frameAt, a.run.now+d), a.troubled || d > time.Second
	a.run.counts[freezes]++
}

func (a *actor) skew() {
	if a.chance(0.5) {
		a.drift = pick(a.dice, -0.02, -0.01, -0.001, 0.001, 0.01, 0.02)
		a.logf("drifts by %v", a.drift)
		a.run.counts[drifts]++
		return
	}
	jump := pick(a.dice, 100*ms, 1000*ms, 5000*ms, time.Hour) * pick[time.Duration](a.dice, -1, 1)
	a.logf("has its clock jump by %v", jump)
	a.local, a.troubled = a.local+jump, a.troubled || jump > time.Second
	a.run.counts[clockJumps]++
}

func (a *actor) disconnect() {
	a.logf("loses its connection")
	_ = pick(a.dice, a.line.client, a.line.server).Conn.Close()
	a.run.counts[disconnects]++
}

// reload replaces the client with one that has nothing but its secret.
func (a *actor) reload() {
	if a.player() == 0 {
		return
	}
	a.logf("reloads")
	a.abandon()
	heir := a.run.join(false, a.cheat, a.client.Terms.Secret)
	heir.troubled = heir.troubled || a.troubled
	a.run.counts[reloads]++
}

// abandon stops the client without a word. The server hears of it from the transport,
// at once or after a timeout.
func (a *actor) abandon() {
	if a.chance(0.5) {
		a.setLink(netsim.Link{Loss: 1})
	}
	_ = a.line.client.Close()
	a.retire()
}

func (a *actor) depart() {
	r := a.run
	switch n := a.IntN(3); {
	case n == 0 && a.player() != 0:
		a.logf("is kicked")
		r.kicked[a.player()] = true
		r.server.Kick(a.player(), "by the simulator")
		r.counts[kicks]++
	case n == 1:
		a.logf("vanishes")
		a.abandon()
		r.counts[vanishings]++
	default:
		a.logf("leaves")
		_ = a.client.Close()
		a.retire()
		r.counts[leaves]++
	}
}

// flipBit has the client's rules go wrong in a tick to come, under input sync.
func (a *actor) flipBit() {
	if r := a.run; r.match.Mode.SyncsInputs() && a.client.Status() == session.Playing && !a.astray() && a.strayTick <= a.client.Known {
		a.strayTick = r.match.Tick() + r.match.Rate.Ticks(1500*ms)
		a.logf("will flip a bit in tick %d", a.strayTick)
		a.flips++
		r.counts[flippedBits]++
	}
}

// fallible returns a plan whose rules flip a bit in the actor's strayTick.
func (a *actor) fallible(game *schema.Plan) *schema.Plan {
	plan := *game
	plan.Step = func(w *schema.World, t *core.Tick) {
		game.Step(w, t)
		for k := 0; core.StepOf(t).Tick == a.strayTick && k < len(w.Tables); k++ {
			if rows := &w.Tables[k]; len(rows.IDs) > 0 && len(rows.Scalars) > 0 {
				s := rows.Scalars[0]
				s.Store(rows.Row(0), s.Load(rows.Row(0))^1)
				rows.Note(rows.IDs[0])
				return
			}
		}
	}
	return &plan
}
