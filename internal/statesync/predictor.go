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
	hasher      *schema.Hasher
	image       history.Version
	strayed     []core.RowSet // by table; scratch
	own         []int64
}

func newPredictor(c *session.Client, store *history.Store) *predictor {
	like := c.Prepared
	p := &predictor{
		c: c, store: store, runner: rules.NewPartialRunner(c.Plan, c.Terms.Player, c.Terms.Key),
		base: present.NewInterpolator(store, like), world: like.Sibling(), before: like.Sibling(),
		groupLanes: make([][]*history.Lane, len(like.Tables)), predictions: make([]prediction, c.Terms.SendRate+2),
		own: slices.Clone(c.Plan.Input.Neutral), strayed: make([]core.RowSet, len(like.Tables)),
	}
	p.runner.Rewind, p.simulated = present.NewRewinder(store, nil, like, true).Rewind, present.NewSimulated(like, p.predicts, nil)
	p.after, p.hasher = p.simulated.World, schema.NewHasher(c.Plan, p.hashRow)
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

// predicts chooses the rows that the server has in this client's group, or is going to.
func (p *predictor) predicts(rows *core.RowSet, w *schema.World, table int) {
	switch t := &w.Tables[table]; {
	case t.Tag.Has(schema.Predict):
		rows.All = true
	case !t.Tag.Has(schema.Server):
		rows.IDs = t.AppendOwned(rows.IDs, p.c.Terms.Player)
		for _, l := range p.groupLanes[table] {
			for _, r := range l.Rows {
				if p.grouped(r) {
					rows.Add(r.ID)
				}
			}
		}
	}
}

// grouped reports whether a row of a group's lane, which may be nil, is in the snapshot.
func (p *predictor) grouped(r *history.Row) bool {
	return r != nil && (r.Asleep() || r.LastPresent(p.snapshot) == p.snapshot)
}

// reconcile takes in a snapshot whose group is whole. If the prediction for it was
// wrong, or there was none, it starts again from there and reports true.
func (p *predictor) reconcile(snapshot uint64, exact bool) (corrected bool, err error) {
	c, head := p.c, p.tick
	p.snapshot, p.known = snapshot, p.store.Cadence.Tick(snapshot)
	p.seat(snapshot)
	pr := &p.predictions[snapshot%uint64(len(p.predictions))]
	predicted := pr.snapshot == snapshot && head >= p.known
	p.base.Show(present.Frame{ViewTime: core.ViewTime{At: p.known * core.Subticks, Dry: true}, Still: true})
	p.base.Commit()
	holds := predicted && pr.holds(p.store, exact) && !c.Hooks.Lesson.NoReconciliation
	if c.Hooks.Auditor != nil {
		c.Hooks.Auditor.Reconciled(snapshot, p.store, predicted && !holds)
	}
	if holds {
		p.rebase()
		p.lagging = true
		return false, nil
	}
	if predicted {
		c.Totals.Corrections++
	}
	p.simulated.Reset()
	return true, p.replay(head, predicted)
}

// rebase makes the world that of the snapshot, but keeps what has been predicted.
func (p *predictor) rebase() {
	for k := range p.strayed {
		base, after, rows := &p.base.Tables[k], &p.after.Tables[k], p.stray(k)
		rows.IDs = slices.DeleteFunc(rows.IDs, func(id core.ID) bool {
			i, j := after.Find(id), base.Find(id)
			if i < 0 {
				return j < 0 || !slices.ContainsFunc(p.groupLanes[k], func(l *history.Lane) bool { return p.grouped(l.Find(id)) })
			}
			return j >= 0 && after.Metas[i] == base.Metas[j] && after.Equal(after.Row(i), base.Row(j))
		})
	}
	p.world.Set(p.base.World)
	for k := range p.strayed {
		p.world.Overlay(p.after, k, &p.strayed[k])
	}
}

// stray lists the rows of table k that may be predicted otherwise than the snapshot has them.
func (p *predictor) stray(k int) *core.RowSet {
	rows := &p.strayed[k]
	rows.Reset()
	p.world.Tables[k].Differences(rows, p.base.Tables[k].Index)
	if rows.All {
		rows.Reset()
		rows.Add(p.after.Tables[k].IDs...)
		for _, l := range p.groupLanes[k] {
			rows.Add(l.IDs()...)
		}
	}
	rows.Sort()
	return rows
}

// replay starts again from the snapshot, and runs up to a tick.
func (p *predictor) replay(to uint64, counted bool) error {
	p.world.Set(p.base.World)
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

// seat makes the turn's members the local player, and those whose inputs it is told.
func (p *predictor) seat(snapshot uint64) {
	t, me := &p.turn, p.c.Terms.Player
	t.Members, t.Inputs = t.Members[:0], t.Inputs[:0]
	t.Seat(core.Member{Player: me, Identity: p.c.Terms.Identity, Connected: true}, p.own)
	for _, l := range p.store.Lanes[:p.store.Group] {
		for i := 0; l.Audience == history.Inputs && i < len(l.Rows); i++ {
			r := l.Rows[i]
			r.CatchUp()
			if _, seated := t.Find(core.Player(r.ID)); !seated && r.Has(snapshot) {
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
	p.before.Set(p.after)
	p.boarded = p.simulated.Take(p.world) && p.lagging || p.boarded
	snapshot, due := p.store.Cadence.Due(p.tick)
	if !due {
		return
	}
	if auditor := p.c.Hooks.Auditor; auditor != nil {
		auditor.Predicted(snapshot, p.after)
	}
	pr := &p.predictions[snapshot%uint64(len(p.predictions))]
	pr.reset(snapshot, p.hasher.Sum(p.after))
	for k := range p.after.Tables {
		t := &p.after.Tables[k]
		for i := range p.stray(k).In(t.IDs) {
			if l := p.pack(k, i); l != nil {
				pr.add(l, t.IDs[i], p.image)
			}
		}
	}
}

// pack makes image that of the ith predicted row of table k, and returns its lane, or nil if it has none.
func (p *predictor) pack(k, i int) *history.Lane {
	t := &p.after.Tables[k]
	for _, l := range p.groupLanes[k] {
		if owned := t.Metas[i].Owner == p.c.Terms.Player; owned == (l.Audience == history.Owner) {
			p.image.Pack(l, t, i)
			return l
		}
	}
	return nil
}

func (p *predictor) hashRow(w *schema.World, k, i int) uint64 {
	if l := p.pack(k, i); l != nil {
		return l.HashOf(w.Tables[k].IDs[i], p.image)
	}
	return 0
}

// predictionHash returns that for the newest snapshot predicted, if there is one. p may be nil.
func (p *predictor) predictionHash() predictionHash {
	if p == nil || p.tick == 0 {
		return predictionHash{}
	}
	snapshot := p.store.Cadence.Snapshot(p.tick)
	if pr := &p.predictions[snapshot%uint64(len(p.predictions))]; pr.snapshot == snapshot {
		return predictionHash{snapshot, uint16(pr.hash)}
	}
	return predictionHash{}
}
