package simulator

import (
	"bytes"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/sim"
)

// commandsPerTick is the most of one player's commands that a tick may have.
const commandsPerTick = 16

// An oracle knows what happened on the server, to hold the clients to.
type oracle struct {
	cadence pace.Cadence
	hashes  []uint64 // by tick, under input sync
	moments []moment // by snapshot, from first on, under state sync
	first   uint64
	spare   []moment
	levels  map[uint64]*moment // by the tick that loaded each
	pauses  time.Duration      // the most that the match may have waited for those

	emitted   map[uint64]*happening // by ID
	announced []happening

	seats   map[core.Player]*seat
	kicked  map[core.Player]bool
	decrees [][]byte // the server's own commands, until they are applied
	words   [2][]int64
	touches touches
}

// A moment is the server's state when it took a snapshot.
type moment struct {
	world *schema.World
	turn  core.Turn
}

// A happening is an event and its audience. Of a player who had not joined, nothing is said.
type happening struct {
	rules.Event
	everyone           bool
	included, excluded []core.Player
}

// A seat is what is known of one player.
type seat struct {
	holder    *actor
	inherited [][]byte // commands that an earlier holder had got through
	applied   uint64   // commands
}

func (o *oracle) start(m *session.Match) {
	*o = oracle{
		cadence: pace.Cadence{Rate: m.Rate, SendRate: m.SendRate}, hashes: []uint64{m.World.Hash()}, first: 1, levels: map[uint64]*moment{},
		emitted: map[uint64]*happening{}, seats: map[core.Player]*seat{}, kicked: map[core.Player]bool{},
		words: [2][]int64{slices.Clone(m.Plan.Input.Neutral), slices.Clone(m.Plan.Input.Neutral)},
	}
}

// observe follows each of the server's ticks.
func (r *run) observe(w *schema.World, tick uint64, events []rules.Event) {
	m := r.match
	if tick != uint64(len(r.hashes)) || tick > m.Rate.Ticks(r.now) {
		r.failf("tick %d ran out of turn, or before its time", tick)
	}
	r.checkTouches(w)
	var hash uint64
	if m.Mode.SyncsInputs() {
		hash = w.Hash()
	} else if _, due := r.cadence.Due(tick); due || m.Ended {
		r.remember(w)
	}
	r.hashes = append(r.hashes, hash)
	if m.Loading {
		r.noteLevel(w)
	}
	for _, e := range events {
		r.witness(e)
	}
	r.checkMembers(&m.Turn)
	r.checkCommands(&m.Turn)
	for _, a := range r.actors {
		if a.screen != nil {
			a.screen.observe(schema.As[gallery](w), &m.Turn)
		}
	}
}

// noteLevel keeps the state that a level begins with.
func (r *run) noteLevel(w *schema.World) {
	m := &moment{world: w.Sibling()}
	m.world.Set(w)
	m.turn.Set(&r.match.Turn)
	r.levels[m.turn.Tick], r.pauses = m, r.pauses+r.match.MaxLoad
	r.counts[levels]++
	r.logf("the rules load a level")
}

// remember keeps the present state, and lets go of those that no client can be sent.
func (r *run) remember(w *schema.World) {
	needed := r.first + uint64(len(r.moments))
	for _, a := range r.actors {
		needed = min(needed, a.oldestSnapshot(needed))
	}
	for ; r.first < needed && len(r.moments) > 0; r.first++ {
		r.spare, r.moments = append(r.spare, r.moments[0]), r.moments[1:]
	}
	var m moment
	if n := len(r.spare); n > 0 {
		m, r.spare = r.spare[n-1], r.spare[:n-1]
	} else {
		m.world = w.Sibling()
	}
	m.world.Set(w)
	m.world.Share(w)
	m.turn.Set(&r.match.Turn)
	r.moments = append(r.moments, m)
}

// moment returns the state of a snapshot, or nil if there is no such snapshot.
func (r *run) moment(snapshot uint64) *moment {
	if r.match.Ended {
		snapshot = min(snapshot, r.first+uint64(len(r.moments))-1)
	}
	if i := snapshot - r.first; i < uint64(len(r.moments)) {
		return &r.moments[i]
	}
	return nil
}

func (r *run) witness(e rules.Event) {
	m := r.match
	var sighted *schema.World
	if !m.Mode.SyncsInputs() {
		sighted = m.World
	}
	h, value := happening{Event: e}, r.plan.Value(e.Data)
	judge := func(p core.Player) {
		if r.game.model.hears(sighted, value, sim.Player(e.Cause), sim.Player(p)) {
			h.included = append(h.included, p)
		} else {
			h.excluded = append(h.excluded, p)
		}
	}
	judge(0)
	for _, member := range m.Turn.Members {
		judge(member.Player)
	}
	h.everyone = r.game.model.public(value, sighted != nil)
	if e.Final {
		r.announced = append(r.announced, h)
	} else {
		r.emitted[e.ID()] = &h
	}
}

// checkMembers checks that each player has one input, which is one that it gave.
func (r *run) checkMembers(t *core.Turn) {
	earliest := t.Tick - min(t.Tick, r.match.Rate.Ticks(r.match.MaxRewind)+1)
	for i, m := range t.Members {
		if i > 0 && m.Player <= t.Members[i-1].Player {
			r.failf("player %d moves twice in tick %d, or out of order", m.Player, t.Tick)
		}
		if at := m.ViewTime.At; at != 0 {
			r.counts[rewinds]++
			if at < earliest*core.Subticks || at > t.Tick*core.Subticks {
				r.failf("in tick %d, player %d was allowed to look back to tick %d", t.Tick, m.Player, at/core.Subticks)
			}
		}
		copy(r.words[0], t.Input(i))
		if r.plan.Input.Clamp(r.words[0]) {
			r.failf("in tick %d, the input %v of player %d is out of bounds", t.Tick, t.Input(i), m.Player)
		}
	}
	for p := range r.match.Peers() {
		if s := r.seats[p.Player]; s != nil && p.Conn == &s.holder.line.server && !p.Gone {
			s.holder.checkInput(p.Seat, t)
		}
	}
}

// checkInput checks the input that a turn has from the actor's present connection.
func (a *actor) checkInput(s *session.Seat, t *core.Turn) {
	r, plan := a.run, a.run.plan.Input
	i, joined := t.Find(s.Player)
	if !joined || a.client.Source == nil {
		return
	}
	pressed := false
	for _, k := range plan.Presses {
		pressed, a.applied[k] = pressed || t.Input(i)[k] != 0, a.applied[k]+int(t.Input(i)[k])
		if a.applied[k] > a.presses[k] {
			a.failf("pressed %s %d times, and the rules had it more often", plan.Scalars[k].Path, a.presses[k])
		}
	}
	made, arrived := r.words[0], r.words[1]
	if _, ok := s.Inputs.Peek(t.Tick, arrived); !ok {
		return
	}
	if _, ok := a.client.Source.Peek(t.Tick, made); ok {
		plan.Release(made)
		plan.Release(arrived)
		// A late press goes first, with the rest of its own input.
		r.counts[inputsChecked]++
		if !slices.Equal(made, arrived) || !pressed && !slices.Equal(made, t.Input(i)) {
			a.failf("gave tick %d the input %v; %v arrived, and the rules had %v", t.Tick, made, arrived, t.Input(i))
		}
	}
}

// checkCommands checks that each command is the next that its sender sent.
func (r *run) checkCommands(t *core.Turn) {
	run := 0
	for i, c := range t.Commands {
		run++
		if i > 0 && c.Player != t.Commands[i-1].Player {
			run = 1
		}
		sent, s := &r.decrees, r.seats[c.Player]
		if c.Player != 0 {
			if m, _ := r.plan.Decode(c.Data, schema.Command); m == nil || s == nil || run > commandsPerTick {
				r.failf("in tick %d, player %d got a command through that is forbidden or over the cap", t.Tick, c.Player)
				return
			}
			sent, s.applied = &s.inherited, s.applied+1
			if s.holder.cheat != honest {
				continue
			} else if len(s.inherited) == 0 {
				sent = &s.holder.commands
			}
		}
		if len(*sent) == 0 || !bytes.Equal((*sent)[0], c.Data) {
			r.failf("in tick %d, the command %+v is not the next that player %d sent", t.Tick, r.plan.Value(c.Data), c.Player)
			return
		}
		*sent = (*sent)[1:]
		r.counts[commandsChecked]++
	}
}

// sit notes that the actor has been welcomed to a seat.
func (a *actor) sit() {
	r, terms := a.run, &a.client.Terms
	s := r.seats[terms.Player]
	if s == nil {
		r.seats[terms.Player] = &seat{holder: a}
		return
	}
	r.counts[resumes]++
	if s.holder != a && a.cheat == honest {
		left := slices.Concat(s.inherited, s.holder.commands)
		s.inherited = left[:min(terms.Commands-s.applied, uint64(len(left)))]
	}
	s.holder, a.pressesLost = a, true
}
