package record

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/view/interest"
	"github.com/entrain/entrain/internal/view/present"
	"github.com/entrain/entrain/internal/wire"
)

// maxStateBytes bounds what one state may inflate to.
const maxStateBytes = 256 << 20

// A Playback is a position in a replay.
//
// A move that returns a [*Mismatch] has been made, but to a world that is not the
// recorded one, as it will be again from the next key frame. After any other error
// World is of no use until a Seek succeeds.
type Playback struct {
	*File
	// World is the state after Tick. It must not be changed.
	World *schema.World

	now    shapes
	runner *rules.Runner
	turns  turnCoder
	next   int // where the next record starts
	events []rules.Event
	broken bool

	level   int              // how many of the file's loads World has had
	origin  int              // the key frame that play started from
	past    *history.Store   // nil if the rules never look back
	horizon uint64           // the first snapshot in past, or 0 if it has all that the server had
	survey  *interest.Survey // likewise nil, and for format 1

	states   [2]*schema.World // that key frames are read into
	whole    *schema.World    // the first state of a key frame that others are coded against, or nil
	wholeKey int
	inflate  func(io.Reader) io.ReadCloser
	buf      bytes.Buffer
	state    []byte
	hasher   *stored.WorldHasher

	canvas   *present.Canvas
	before   *schema.World // for View
	beforeAt uint64        // the tick that it is the state before
}

// Open returns a playback at f.First, if plan is the game that f was recorded with.
//
// Inflate is flate.NewReader, passed in so that browser clients do not link its package.
func Open(f *File, plan *schema.Plan, inflate func(io.Reader) io.ReadCloser) (*Playback, error) {
	p := &Playback{File: f, inflate: inflate, now: shapesOf(plan), runner: rules.NewRunner(plan, core.KeyOf(f.Seed))}
	err := f.check(plan, p.now)
	if err != nil {
		return nil, err
	}
	p.World, err = rules.Prepare(plan, f.Setup)
	if err != nil {
		return nil, err
	}
	p.turns = turnCoder{plan: plan, commands: p.now.commands}
	p.hasher = stored.NewWorldHasher(plan, p.now.world)
	p.states = [2]*schema.World{plan.NewWorld(), plan.NewWorld()}
	if err := p.load(0); err != nil {
		return nil, err
	}
	return p, nil
}

// Tick returns the tick that World is the state after.
func (p *Playback) Tick() uint64 { return p.turns.turn.Tick }

// Events returns the events of that tick, which are valid until the next move.
// There are none at First.
func (p *Playback) Events() []rules.Event { return p.events }

// Next moves on by one tick. At Last it returns io.EOF.
func (p *Playback) Next() error {
	if p.Tick() == p.Last && !p.broken {
		return io.EOF
	}
	return p.Seek(min(p.Tick()+1, p.Last))
}

// errHorizon says that a tick looks back beyond the key frame that play started from.
var errHorizon = errors.New("beyond the horizon")

// Seek moves to a tick from First to Last, from the nearest key frame or from here.
func (p *Playback) Seek(tick uint64) (err error) {
	if tick < p.First || tick > p.Last {
		return fmt.Errorf("replay: there is no tick %d: the recording runs from %d to %d", tick, p.First, p.Last)
	}
	k, _ := p.keyAt(tick)
	k = max(k-1, 0)
	if p.broken || tick < p.Tick() || p.keys[k].tick > p.Tick() {
		err = p.load(k)
	}
	for p.Tick() < tick && usable(err) {
		err = p.step()
		if errors.Is(err, errHorizon) {
			err = p.load(p.origin - 1)
		}
	}
	p.broken = !usable(err)
	return err
}

// usable reports whether there is a world to go on from after err.
func usable(err error) bool { return err == nil || errors.Is(err, ErrMismatch) }

// keyAt returns the first key frame that is not before a tick, and whether it is at it.
func (f *File) keyAt(tick uint64) (int, bool) {
	return slices.BinarySearchFunc(f.keys, tick, func(k keyFrame, tick uint64) int { return cmp.Compare(k.tick, tick) })
}

// View moves to the first tick that is not before a moment, which it holds within
// the recording, and returns the world as it is to be drawn then.
func (p *Playback) View(at float64) (*schema.World, error) {
	if p.canvas == nil {
		p.canvas, p.before = present.NewCanvas(p.World), p.World.Sibling()
	}
	if math.IsNaN(at) {
		at = 0
	}
	at = min(max(at, float64(p.First)), float64(p.Last))
	tick := uint64(math.Ceil(at))
	if float64(tick) != at && p.beforeAt != tick {
		if err := p.Seek(tick - 1); !usable(err) {
			return p.canvas.World, err
		}
		p.before.Set(p.World)
		p.beforeAt = tick
	}
	err := p.Seek(tick)
	if usable(err) {
		p.canvas.Draw(present.Tween{From: p.before, To: p.World, F: 1 - (float64(tick) - at)})
	}
	return p.canvas.World, err
}

// load starts afresh from a key frame.
func (p *Playback) load(k int) error {
	p.origin, p.horizon, p.next, p.events = k, 0, p.keys[k].next, nil
	if k > 0 {
		p.horizon = p.Snapshot(p.keys[k].states[0].tick-1) + 1
	}
	if p.viewTimes {
		predicting := p.Mode == wire.Predicted
		p.past = history.NewStore(p.World.Plan, p.Cadence, predicting)
		p.survey = interest.NewSurvey(p.World.Plan, p.depth)
		rewinder := present.NewRewinder(p.past, p.survey, p.World, predicting)
		if p.format == 1 {
			p.survey, rewinder = nil, present.NewRewinder(p.past, nil, p.World, predicting)
			rewinder.BySnapshots()
		}
		p.runner.Rewind = rewinder.Rewind
	}
	w, err := p.readKey(k, &p.turns, k > 0)
	if err != nil {
		return err
	}
	p.World.Set(w)
	return p.prepare()
}

// prepare gives World the static data that it had after its tick.
func (p *Playback) prepare() error {
	level, _ := slices.BinarySearchFunc(p.loads, p.Tick()+1, func(l load, tick uint64) int { return cmp.Compare(l.tick, tick) })
	if level == p.level {
		return nil
	}
	l := load{p.First, p.Setup}
	if level > 0 {
		l = p.loads[level-1]
	}
	if err := rules.Load(p.World, l.tick, l.setup); err != nil {
		return fmt.Errorf("replay: %w", err)
	}
	p.level = level
	return nil
}

// loadedAsRecorded reports whether the last step called Load as the recorded one did.
func (p *Playback) loadedAsRecorded() bool {
	setup, loads := p.runner.Loaded()
	if p.level > 0 && p.loads[p.level-1].tick == p.Tick() {
		return loads && bytes.Equal(setup, p.loads[p.level-1].setup)
	}
	return !loads
}

// readKey returns the state of a key frame, and gives turns its members and inputs.
func (p *Playback) readKey(k int, turns *turnCoder, remember bool) (w *schema.World, err error) {
	base, err := p.baseOf(k, turns)
	if err != nil {
		return nil, err
	}
	for i, s := range p.keys[k].states {
		before := w
		w = p.states[i%2]
		if err := p.readState(w, s, cmp.Or(before, base), turns); err != nil {
			return nil, err
		}
		if remember {
			listRemoved(w, before)
			p.remember(w, turns.turn.Members, s.tick)
		}
	}
	return w, nil
}

// baseOf returns the state that a key frame's first is coded against, or nil. It may change turns.
func (p *Playback) baseOf(k int, turns *turnCoder) (*schema.World, error) {
	whole := p.keys[k].whole
	if whole == k {
		return nil, nil
	}
	if p.whole == nil || p.wholeKey != whole {
		w := p.World.Plan.NewWorld()
		if err := p.readState(w, p.keys[whole].states[0], nil, turns); err != nil {
			return nil, err
		}
		p.whole, p.wholeKey = w, whole
	}
	return p.whole, nil
}

func (p *Playback) readState(w *schema.World, s state, base *schema.World, turns *turnCoder) error {
	p.buf.Reset()
	if _, err := p.buf.ReadFrom(io.LimitReader(p.inflate(bytes.NewReader(s.compressed)), maxStateBytes)); err != nil {
		return formatError("the key frame of tick %d: %v", s.tick, err)
	}
	src := stored.Source{Reader: stored.NewReader(p.buf.Bytes()), Shape: p.now.world, Tick: s.tick, Base: base}
	turns.turn.Set(&core.Turn{})
	turns.read(src.Reader, s.tick, p.Players)
	if err := p.now.world.ReadWorld(w, src); err != nil || !src.Done() {
		return formatError("the key frame of tick %d: %v", s.tick, cmp.Or(err, stored.ErrMalformed))
	}
	return nil
}

// listRemoved sets w's Removed, as a step from an earlier world would have, which may be nil.
func listRemoved(w, before *schema.World) {
	for k := range w.Tables {
		t := &w.Tables[k]
		t.Removed = t.Removed[:0]
		for i := 0; before != nil && i < len(before.Tables[k].IDs); i++ {
			if id := before.Tables[k].IDs[i]; t.Find(id) < 0 {
				t.Removed = append(t.Removed, id)
			}
		}
	}
}

// remember keeps what Seen needs of the state after a tick.
func (p *Playback) remember(w *schema.World, members []core.Member, tick uint64) {
	if p.past == nil {
		return
	}
	p.past.NoteTick(w, tick)
	if snapshot, due := p.Due(tick); due {
		for _, l := range p.past.Lanes[p.past.Group:] {
			p.past.CaptureTable(l, w, snapshot, snapshot-min(snapshot, p.depth))
		}
		if p.survey != nil {
			p.survey.Take(w, members, false, snapshot)
		}
	}
}

// step runs the next tick, and checks it as far as the file allows.
func (p *Playback) step() error {
	var kind uint64
	var body []byte
	for kind != tickRecord { // Parse has seen that there is one
		kind, body, p.next = p.recordAt(p.next)
	}
	r, tick := stored.NewReader(body), p.Tick()+1
	hash := p.turns.read(r, tick, p.Players)
	if !r.Done() {
		return formatError("tick %d: %v", tick, stored.ErrMalformed)
	}
	if p.horizon > 0 && slices.ContainsFunc(p.turns.turn.Members, p.beyondHorizon) {
		return errHorizon
	}
	if err := p.runner.Step(p.World, &p.turns.turn); err != nil {
		return fmt.Errorf("replay: tick %d: %w", tick, err)
	}
	p.events = p.runner.Events
	p.remember(p.World, p.turns.turn.Members, tick)
	if err := p.prepare(); err != nil {
		return err
	}
	if !p.loadedAsRecorded() {
		return &Mismatch{Tick: tick, Field: &Difference{tick, schema.Difference{Path: "(Load)", A: "one level", B: "another"}}}
	}
	if k, ok := p.keyAt(tick); ok {
		return p.compare(k)
	}
	if hash != nil && uint16(p.hash()) != binary.LittleEndian.Uint16(hash) {
		return &Mismatch{Tick: tick}
	}
	return nil
}

// hash returns that of World, as the file's format has it.
func (p *Playback) hash() uint64 {
	if p.format > 1 {
		return p.hasher.Sum(p.World)
	}
	p.state = p.now.world.AppendWorld(p.state[:0], p.World, nil)
	return xxh3.Hash(p.state)
}

// beyondHorizon reports whether m's view time may need a snapshot that past lacks.
// One that finds nothing after it goes on from the two before.
func (p *Playback) beyondHorizon(m core.Member) bool {
	return m.ViewTime != (core.ViewTime{}) && p.Snapshot(m.ViewTime.At/core.Subticks) < p.horizon+uint64(m.ViewTime.Behind)+2
}

// compare holds World against a key frame, and takes the file's word if they differ.
func (p *Playback) compare(k int) error {
	w, err := p.readKey(k, &turnCoder{plan: p.turns.plan, commands: p.now.commands}, false)
	if err != nil {
		return err
	}
	d := schema.Diff(w, p.World)
	if d == nil {
		return nil
	}
	events := p.events
	if err := p.load(k); err != nil {
		return err
	}
	p.events, p.horizon = events, 0 // starting earlier would only go astray again
	return &Mismatch{Tick: p.Tick(), Field: &Difference{p.Tick(), *d}}
}
