// Package turns codes each tick's turn as its change from the tick before. It is
// what a seal carries. Replays have a format of their own.
//
//	roster changed     1 bit and, if set, three lists:
//	  left               players
//	  joined             players with identities and, if the game has them, profiles (blobs);
//	                     they start connected and neutral
//	  toggled            players who dropped or came back
//	inputs             a list of: members skipped (Uint), and an input change
//	commands           a list of: player, and a blob
//
// Each item of a list follows a 1 bit, and a 0 bit ends it. An input changes from
// the member's last one with its presses released. View times are not included.
package turns

import (
	"bytes"
	"slices"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/input"
	"github.com/entrain/entrain/internal/wire"
)

// Predict turns t into the next tick's turn if everyone kept doing the same.
func Predict(plan *schema.Plan, t *core.Turn) {
	t.Next()
	for i := range t.Members {
		plan.Input.Release(t.Input(i))
	}
}

// Same reports whether two turns of one tick would make the rules do the same,
// given the same turns before them.
func Same(a, b *core.Turn) bool {
	sameMember := func(x, y core.Member) bool { return x.Player == y.Player && x.Connected == y.Connected }
	sameCommand := func(x, y core.Command) bool { return x.Player == y.Player && bytes.Equal(x.Data, y.Data) }
	return slices.Equal(a.Inputs, b.Inputs) && slices.EqualFunc(a.Members, b.Members, sameMember) &&
		slices.EqualFunc(a.Commands, b.Commands, sameCommand)
}

// Write writes t, and makes last, which is the turn before it, the same as t.
func Write(w *bits.Writer, plan *schema.Plan, last, t *core.Turn) {
	Predict(plan, last)
	changed := len(t.Left)+len(t.Joined) > 0
	for i := 0; !changed && i < len(t.Members); i++ {
		changed = t.Members[i].Connected != last.Members[i].Connected
	}
	if w.Flag(changed) {
		writeRoster(w, plan, last, t)
	}
	next := 0
	for i := range t.Members {
		if !slices.Equal(last.Input(i), t.Input(i)) {
			w.Flag(true)
			w.Uint(uint64(i - next))
			input.WriteChange(w, last.Input(i), t.Input(i))
			next = i + 1
		}
	}
	w.Flag(false)
	for _, c := range t.Commands {
		writePlayer(w, c.Player)
		w.Blob(c.Data)
	}
	w.Flag(false)
	last.Set(t)
}

// writePlayer starts an item of a list.
func writePlayer(w *bits.Writer, p core.Player) {
	w.Flag(true)
	w.Wide(uint64(p))
}

func writeRoster(w *bits.Writer, plan *schema.Plan, last, t *core.Turn) {
	var left []core.Player
	for _, m := range t.Left {
		writePlayer(w, m.Player)
		left = append(left, m.Player)
	}
	w.Flag(false)
	last.LeaveAll(left)
	var joined []core.Member
	for _, p := range t.Joined {
		i, _ := t.Find(p)
		writePlayer(w, p)
		wire.WriteIdentity(w, t.Members[i].Identity)
		if plan.Profile != nil {
			w.Blob(t.Profile(p))
		}
		joined = append(joined, core.Member{Player: p, Connected: true})
	}
	w.Flag(false)
	last.JoinAll(joined, plan.Input.Neutral)
	for i, m := range t.Members {
		if m.Connected != last.Members[i].Connected {
			writePlayer(w, m.Player)
		}
	}
	w.Flag(false)
}

// Read turns t into the next tick's turn, from bits from anywhere. If r fails, t
// is of no use.
func Read(r *bits.Reader, plan *schema.Plan, t *core.Turn) {
	Predict(plan, t)
	if r.Flag() {
		readRoster(r, plan, t)
	}
	for i := 0; r.Flag(); i++ {
		i += r.Count(len(t.Members) - 1 - i)
		if r.Failed() {
			return
		}
		input.ReadChange(r, t.Input(i))
	}
	for r.Flag() {
		c := core.Command{Player: core.Player(r.Wide()), Data: r.Blob(nil, schema.MaxCommandBytes)}
		if m, _ := plan.Decode(c.Data, schema.Command|schema.AdminCommand); m == nil {
			r.Fail()
		}
		t.Commands = append(t.Commands, c)
	}
}

// readRoster fails unless those who leave, and those who join, are in order.
func readRoster(r *bits.Reader, plan *schema.Plan, t *core.Turn) {
	var left []core.Player
	for r.Flag() {
		if i, ok := readMember(r, t); ok && (left == nil || t.Members[i].Player > left[len(left)-1]) {
			left = append(left, t.Members[i].Player)
		} else {
			r.Fail()
		}
	}
	t.LeaveAll(left)
	var joined []core.Member
	for r.Flag() {
		if m, ok := readNewcomer(r, t); ok && len(t.Members)+len(joined) < core.MaxSeats && (joined == nil || m.Player > joined[len(joined)-1].Player) {
			joined = append(joined, m)
			readProfile(r, plan, t, m.Player)
		} else {
			r.Fail()
		}
	}
	t.JoinAll(joined, plan.Input.Neutral)
	for r.Flag() {
		if i, ok := readMember(r, t); ok {
			t.Members[i].Connected = !t.Members[i].Connected
		}
	}
}

func readProfile(r *bits.Reader, plan *schema.Plan, t *core.Turn, p core.Player) {
	if plan.Profile == nil {
		return
	}
	data := r.Blob(nil, schema.MaxProfileBytes)
	if _, ok := plan.Profile.Decode(data); !ok {
		r.Fail()
	} else if len(data) > 0 {
		t.Profiles = append(t.Profiles, core.Profile{Player: p, Data: data})
	}
}

func readMember(r *bits.Reader, t *core.Turn) (int, bool) {
	i, ok := t.Find(core.Player(r.Wide()))
	if !ok {
		r.Fail()
	}
	return i, ok
}

func readNewcomer(r *bits.Reader, t *core.Turn) (core.Member, bool) {
	m := core.Member{Player: core.Player(r.Wide()), Identity: wire.ReadIdentity(r), Connected: true}
	if _, taken := t.Find(m.Player); taken || m.Player.Seat() == 0 || len(t.Members) == core.MaxSeats {
		r.Fail()
	}
	return m, !r.Failed()
}

// WriteStart writes what Read needs of t to read the turn after it: the tick, and
// a list of the members with identity, connection and input.
func WriteStart(w *bits.Writer, plan *schema.Plan, t *core.Turn) {
	w.Wide(t.Tick)
	for i, m := range t.Members {
		writePlayer(w, m.Player)
		wire.WriteIdentity(w, m.Identity)
		w.Flag(m.Connected)
		input.WriteChange(w, plan.Input.Neutral, t.Input(i))
	}
	w.Flag(false)
}

// ReadStart undoes WriteStart, for bits from anywhere.
func ReadStart(r *bits.Reader, plan *schema.Plan) (t core.Turn) {
	t.Tick = r.Wide()
	if t.Tick > core.MaxTick {
		r.Fail()
	}
	for r.Flag() {
		if m, ok := readNewcomer(r, &t); ok {
			m.Connected = r.Flag()
			words := slices.Clone(plan.Input.Neutral)
			input.ReadChange(r, words)
			t.Seat(m, words)
		}
	}
	return t
}
