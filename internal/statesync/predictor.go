package statesync

import (
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/view/present"
)

// maxPrediction is how far past the last snapshot a client predicts, and so the
// most that one frame replays. Beyond it the local player holds still.
const maxPrediction = time.Second

// A predictor runs the game's Step ahead of the server, on the part of the world
// that the client knows.
type predictor struct {
	c      *session.Client
	store  *history.Store
	runner *rules.Runner
	base   *present.Interpolator // the latest snapshot
	world  *schema.World
	turn   core.Turn

	snapshot uint64  // the last that was reconciled with
	known    uint64  // its tick
	tick     uint64  // the last tick predicted, or 0 before there is a start
	held     bool    // it could not go as far as it was asked to
	fraction float64 // how far the view is from the tick before to that one
	// The predicted rows after those two ticks.
	before, after *schema.World
	simulated     *present.Simulated
	steered       core.Filter
	groupLanes    [][]*history.Lane // by table
	// While predictions hold, the other rows of the world are only reset to each snapshot, and so lag.
	// boarded says that a predicted row has got on such a one.
	lagging, boarded bool

	predictions []prediction // by snapshot
	received    group
	image       history.Version
	own         []int64
}

// A prediction is what was predicted for a snapshot.
type prediction struct {
	predictionHash
	group group
}

func newPredictor(c *session.Client, store *history.Store) *predictor {
	like := c.Prepared
	p := &predictor{
		c: c, store: store, runner: rules.NewPartialRunner(c.Plan, c.Terms.Player, c.Terms.Key),
		base: present.NewInterpolator(store, like), world: like.Sibling(), before: like.Sibling(), after: like.Sibling(),
		groupLanes: make([][]*history.Lane, len(like.Tables)), predictions: make([]prediction, c.Terms.SendRate+2),
		own: slices.Clone(c.Plan.Input.Neutral),
	}
	p.runner.Rewind, p.simulated = present.NewRewinder(store, like, true).Rewind, present.NewSimulated(like, p.predicts, nil)
	p.steered = func(k int, _ core.ID, m core.Meta, row any) bool {
		return present.Steered(p.world, c.Terms.Player, k, m, row)
	}
	for _, l := range store.Lanes[:store.Group] {
		if l.Table >= 0 {
			p.groupLanes[l.Table] = append(p.groupLanes[l.Table], l)
		}
	}
	return p
}

func (p *predictor) tween() present.Tween {
	return present.Tween{From: p.before, To: p.after, F: p.fraction}
}

// predicts reports whether a row is one that the server has in this client's group,
// or is going to.
func (p *predictor) predicts(table int, id core.ID, m core.Meta, _ any) bool {
	t := p.c.Plan.Tables[table]
	if t.Tag.Has(schema.Predict) || m.Owner == p.c.Terms.Player && !t.Tag.Has(schema.Server) {
		return true
	}
	for _, l := range p.groupLanes[table] {
		if r := l.Find(id); r != nil && r.LastPresent(p.snapshot) == p.snapshot {
			return true
		}
	}
	return false
}

// reconcile takes in a snapshot whose group is whole. If the prediction for it was
// wrong, or there was none, it starts again from there and reports true.
func (p *predictor) reconcile(snapshot uint64, exact bool) (corrected bool, err error) {
	c, head := p.c, p.tick
	p.snapshot, p.known = snapshot, p.store.Cadence.Tick(snapshot)
	p.seat(snapshot)
	g := &p.predictions[snapshot%uint64(len(p.predictions))]
	predicted := g.snapshot == snapshot && head >= p.known
	if predicted && g.group.matches(p.receive(snapshot), p.store.Lanes, exact) && !c.Hooks.Lesson.NoReconciliation {
		p.reset(present.Tween{From: p.after, To: p.after, F: 1})
		p.lagging = true
		return false, nil
	}
	if predicted {
		c.Totals.Corrections++
	}
	p.simulated.Reset()
	return true, p.replay(head, predicted)
}

// reset makes the world that of the snapshot, with the rows of over in place of its own.
func (p *predictor) reset(over present.Tween) {
	p.base.Show(present.Frame{ViewTime: core.ViewTime{At: p.known * core.Subticks, Dry: true}, Still: true, Over: over, Known: p.snapshot})
	p.world.Set(p.base.World)
}

// replay starts again from the snapshot, and runs up to a tick.
func (p *predictor) replay(to uint64, counted bool) error {
	p.reset(present.Tween{})
	p.tick, p.lagging, p.boarded = p.known, false, false
	if p.c.Hooks.Lesson.NoReconciliation {
		p.tick = max(to, p.known)
	}
	p.keep()
	p.before.Set(p.after)
	if counted {
		p.c.Totals.Replayed += to - min(to, p.tick)
	}
	return p.run(to)
}

// receive returns the group that a snapshot holds.
func (p *predictor) receive(snapshot uint64) *group {
	p.received.reset()
	for lane, l := range p.store.Lanes[:p.store.Group] {
		for _, r := range l.Rows {
			if l.Audience != history.Inputs && r.Has(snapshot) {
				p.received.add(lane, r.ID, r.Version(snapshot))
			}
		}
	}
	return &p.received
}

// seat makes the turn's members the local player, and those whose inputs it is told.
func (p *predictor) seat(snapshot uint64) {
	t, me := &p.turn, p.c.Terms.Player
	t.Members, t.Inputs = t.Members[:0], t.Inputs[:0]
	t.Seat(core.Member{Player: me, Identity: p.c.Terms.Identity, Connected: true}, p.own)
	for _, l := range p.store.Lanes[:p.store.Group] {
		for _, r := range l.Rows {
			if _, seated := t.Find(core.Player(r.ID)); l.Audience == history.Inputs && !seated && r.Has(snapshot) {
				t.Seat(core.Member{Player: core.Player(r.ID), Connected: true}, r.Version(snapshot).Words[:len(p.own)])
			}
		}
	}
}

// advance predicts up to a tick, and puts the view a fraction of the way into it.
func (p *predictor) advance(tick uint64, fraction float64) error {
	if p.tick == 0 {
		return nil
	}
	shown := p.tick
	err := p.run(min(tick, p.c.Source.Newest, p.known+max(2, p.c.Rate.Ticks(maxPrediction))))
	p.held = p.tick < tick
	switch {
	case p.held:
		p.fraction = 1
	case p.tick == tick && (p.tick > shown || fraction > p.fraction):
		p.fraction = fraction
	}
	return err
}

func (p *predictor) run(to uint64) error {
	c, t := p.c, &p.turn
	i, _ := t.Find(c.Terms.Player)
	for p.tick < to {
		p.tick++
		viewTime, ok := c.Source.Peek(p.tick, p.own)
		if !ok {
			c.Plan.Input.Relax(p.own)
		}
		copy(t.Input(i), p.own)
		t.Tick, t.Members[i].ViewTime = p.tick, present.Bound(viewTime, p.tick, p.store.Cadence, c.Terms.MaxRewind)
		t.Commands = c.Outbox.Predict(t.Commands[:0], c.Terms.Player, p.tick, p.known)
		if err := p.runner.Step(p.world, t); err != nil {
			return err
		}
		for _, e := range p.runner.Events {
			if audience := rules.AudienceOf(c.Plan, e, false); audience.Includes(p.world, c.Terms.Player) {
				c.Events.Guess(e)
			}
		}
		if _, due := p.store.Cadence.Due(p.tick); due || p.tick+1 >= to {
			p.keep()
		}
	}
	return nil
}

// keep copies the predicted rows out of the world, for the view and for the
// snapshot of this tick if there is one.
func (p *predictor) keep() {
	p.boarded = p.simulated.Take(p.world) && p.lagging || p.boarded
	p.before, p.after = p.after, p.before
	p.after.Set(p.simulated.World)
	snapshot, due := p.store.Cadence.Due(p.tick)
	if !due {
		return
	}
	g := &p.predictions[snapshot%uint64(len(p.predictions))]
	g.group.reset()
	for lane, l := range p.store.Lanes[:p.store.Group] {
		if l.Audience != history.Inputs {
			p.pack(&g.group, lane, l)
		}
	}
	g.predictionHash = predictionHash{snapshot, g.group.hash()}
}

func (p *predictor) pack(g *group, lane int, l *history.Lane) {
	t, v := &p.after.Tables[l.Table], &p.image
	v.Words = slices.Grow(v.Words[:0], l.Width())[:l.Width()]
	for i, id := range t.IDs {
		if owned := t.Metas[i].Owner == p.c.Terms.Player; owned == (l.Audience == history.Owner) {
			v.Tail = l.Form.Pack(v.Words, v.Tail[:0], t.Row(i))
			v.Words[len(v.Words)-1] = t.Metas[i].Word()
			g.add(lane, id, *v)
		}
	}
}

// predictionHash returns that for the newest snapshot predicted, if there is one. p may be nil.
func (p *predictor) predictionHash() predictionHash {
	if p == nil || p.tick == 0 {
		return predictionHash{}
	}
	snapshot := p.store.Cadence.Snapshot(p.tick)
	if g := &p.predictions[snapshot%uint64(len(p.predictions))]; g.snapshot == snapshot {
		return g.predictionHash
	}
	return predictionHash{}
}
