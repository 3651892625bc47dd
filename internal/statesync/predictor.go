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

	known    uint64  // the tick of the last snapshot that was reconciled with
	tick     uint64  // the last tick predicted, or 0 before there is a start
	fraction float64 // how far the view is from the tick before to that one
	// The predicted rows after those two ticks.
	before, after *schema.World
	fork          *schema.World
	isPredicted   core.Filter
	groupLanes    [][]*history.Lane // by table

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
		base: present.NewInterpolator(store, like), world: like.Sibling(), before: like.Sibling(), after: like.Sibling(), fork: like.Sibling(),
		groupLanes: make([][]*history.Lane, len(like.Tables)), predictions: make([]prediction, c.Terms.SendRate+2),
		own: slices.Clone(c.Plan.Input.Neutral),
	}
	p.runner.Rewind, p.isPredicted = present.NewRewinder(store, like, true).Rewind, p.predicts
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
		if r := l.Find(id); r != nil && r.Present&1 != 0 {
			return true
		}
	}
	return false
}

// reconcile takes in a snapshot whose group is whole. If the prediction for it was
// wrong, or there was none, it starts again from there and reports true.
func (p *predictor) reconcile(snapshot uint64, exact bool) (corrected bool, err error) {
	c, head := p.c, p.tick
	p.known = p.store.Cadence.Tick(snapshot)
	p.seat(snapshot)
	frame := present.Frame{ViewTime: core.ViewTime{At: p.known * core.Subticks, Dry: true}, Still: true}
	g := &p.predictions[snapshot%uint64(len(p.predictions))]
	predicted := g.snapshot == snapshot && head >= p.known
	if predicted && g.group.matches(p.receive(snapshot), p.store.Lanes, exact) && !c.Hooks.Lesson.NoReconciliation {
		frame.Over = present.Tween{From: p.after, To: p.after, F: 1}
		p.base.Show(frame)
		p.world.Set(p.base.World)
		return false, nil
	}
	p.base.Show(frame)
	p.world.Set(p.base.World)
	p.tick = p.known
	if c.Hooks.Lesson.NoReconciliation {
		p.tick = max(head, p.known)
	}
	p.keep()
	p.before.Set(p.after)
	if predicted {
		c.Totals.Corrections++
		c.Totals.Replayed += head - p.tick
	}
	return true, p.run(head)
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
	switch {
	case p.tick < tick:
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
	p.fork.Fork(p.world, p.isPredicted)
	p.before, p.after = p.after, p.before
	p.after.Set(p.fork)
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
