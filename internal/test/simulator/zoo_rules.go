package simulator

import (
	"math"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/sim"
)

type zooTick = sim.Tick[zoo, zooInput]

func openZoo(w *zoo, t *zooTick) {
	w.Pot, w.Level = 1, w.Habits.seed
	w.Deck.Add(card{1})
	for range w.Habits.beasts {
		w.Beasts.Add(breed(w.Habits, t.Rand()))
	}
	for i := range w.Habits.balls {
		w.Balls.Add(ball{X: float64(i)})
	}
	t.Announce(0, noted{})
}

func stepZoo(w *zoo, t *zooTick) {
	w.Wind += fixed.One / 7
	for p := range t.Joined() {
		w.Pawns.AddFor(p, pawn{Purse: math.MaxInt64 - 20, Diary: t.Identity(p).Name + "!", Fate: 1})
	}
	for p := range t.Left() {
		w.Pawns.RemoveOwned(p)
		w.Hands.RemoveOwned(p) // its beasts stay, with an owner who is gone
	}
	for p, in := range t.Inputs() {
		for _, me := range w.Pawns.Owned(p) {
			steer(w, t, p, me, in)
		}
	}
	for p, command := range t.Commands() {
		obey(w, t, p, command)
	}
	for id, b := range w.Beasts.All() {
		roam(w, id, b)
	}
	for _, b := range w.Balls.All() {
		b.X, b.Speed = b.X+b.Speed, float64(b.Speed*0.9)
	}
	if !t.Partial() {
		w.Clock++
		meddle(w, t)
	}
}

func steer(w *zoo, t *zooTick, p sim.Player, me *pawn, in zooInput) {
	me.X, me.Y, me.Facing = me.X+float32(in.DX), me.Y+float32(in.DY)/3, in.Aim
	me.Moves, me.Purse, me.Away = me.Moves+1, me.Purse+int64(in.Bluff), !t.Connected(p)
	if b := w.Beasts.Get(me.Mount); b != nil {
		me.X += float32(b.Speed[0]) / 3
	}
	for _, b := range w.Balls.All() {
		b.Speed += float64(in.DX)
	}
	if in.Fire {
		for _, b := range t.Seen(p).Beasts.All() {
			me.Hits += int16(b.At.X / fixed.One % 2)
		}
		at := fixed.Vec2{X: fixed.FromFloat(float64(me.X)), Y: fixed.FromFloat(float64(me.Y))}
		w.Beasts.AddFor(p, beast{At: at, Speed: [2]int8{in.DY, 3}, Life: uint8(1 + t.RandFor(p).IntN(12))})
		t.Emit(p, bang{me.X, me.Y})
	}
	if in.Draw {
		if w.Habits.climbs > 0 {
			me.Mount, _ = anyRow(&w.Beasts, t.RandFor(p))
		}
		if me.Moves%2 == 0 {
			w.Hands.RemoveOwned(p)
		}
		w.Hands.AddFor(p, card{uint8(t.Rand().Uint64())})
		t.Emit(p, whisper{p + sim.Player(in.Bluff)})
	}
}

func obey(w *zoo, t *zooTick, p sim.Player, command any) {
	switch c := command.(type) {
	case note:
		for _, me := range w.Pawns.Owned(p) {
			me.Diary = c.Text
		}
		t.Announce(p, noted{c.N})
	case order:
		for id, me := range w.Pawns.Owned(p) {
			me.X = float32(len(c.Path) * 10)
			w.Pawns.Teleport(id)
			t.Announce(p, bang{me.X, me.Y})
		}
	case shrug:
		t.Announce(p, whisper{p})
	case decree:
		w.Banner = c.Text
	case migrate:
		w.Level = seedOf(c.To[:])
		for id := range w.Beasts.All() {
			if t.Rand().IntN(2) == 0 {
				w.Beasts.Remove(id)
				w.Beasts.Add(breed(w.Habits, t.Rand()))
			}
		}
		t.Load(c.To[:])
	}
}

func roam(w *zoo, id sim.ID, b *beast) {
	for i, x := range [...]*fixed.Num{&b.At.X, &b.At.Y} {
		*x += fixed.Num(b.Speed[i]) * fixed.One / 3
		if max(*x, -*x) > zooSize*fixed.One {
			b.Speed[i] = -b.Speed[i]
		}
	}
	if b.Life == 1 {
		w.Beasts.Remove(id)
	}
	b.Life -= min(b.Life, 1)
}

func spot(r *sim.Rand) fixed.Vec2 {
	return fixed.V2(r.IntN(2*zooSize)-zooSize, r.IntN(2*zooSize)-zooSize)
}

func noise(r *sim.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.Uint64())
	}
	return b
}

func breed(h *habits, r *sim.Rand) beast {
	b := beast{At: spot(r), Shy: uint8(r.IntN(8) / 5), Secret: 1, Hide: noise(r, r.IntN(h.hide+1))}
	if r.IntN(h.restless) == 0 {
		b.Speed = [2]int8{int8(r.IntN(9) - 4), int8(r.IntN(9) - 4)}
	}
	return b
}

// meddle does to one beast whatever the habits call for in this tick.
func meddle(w *zoo, t *zooTick) {
	h, r := w.Habits, t.Rand()
	now := func(odds int) bool { return odds > 0 && r.IntN(odds) == 0 }
	w.Pot = r.Uint64() | 1
	if now(h.scrolls) {
		[]func(sim.Player, any){t.Emit, t.Announce}[r.IntN(2)](0, scroll{noise(r, r.IntN(3000))})
	}
	id, b := anyRow(&w.Beasts, r)
	if b == nil {
		return
	}
	if now(h.trades) {
		someone, _ := anyRow(&w.Pawns, r)
		p := w.Pawns.Owner(someone) * sim.Player(r.IntN(2))
		if r.IntN(2) == 0 {
			b.Rider = p
		} else if ball, _ := anyRow(&w.Balls, r); r.IntN(3) == 0 {
			w.Balls.SetOwner(ball, p)
		} else {
			w.Beasts.SetOwner(id, p)
		}
	}
	if now(h.climbs) {
		b.Under, b.Ball = 0, 0
		switch r.IntN(3) {
		case 0:
			b.Under, _ = anyRow(&w.Beasts, r)
		case 1:
			b.Ball, _ = anyRow(&w.Balls, r)
		}
	}
	if now(h.leaps) {
		b.At = spot(r)
		w.Beasts.Teleport(id)
	}
	if now(h.moults) {
		moult(b, h, r)
	}
	for i := 0; now(h.bangs) && i < 3; i++ {
		t.Emit(w.Beasts.Owner(id), whisper{sim.Player(i)})
	}
	if now(h.births) && b.Life == 0 {
		w.Beasts.Remove(id)
		w.Beasts.Add(breed(h, r))
	}
}

func moult(b *beast, h *habits, r *sim.Rand) {
	v := r.Uint64()
	switch r.IntN(6) {
	case 0:
		b.Genes = genes{int32(v), int(int32(v >> 8)), uint(uint32(v >> 16)), v, math.Float64frombits(v), v&1 == 0}
	case 1:
		b.Colour = colour{float32(r.Float64()), float32(r.Float64())}
	case 2:
		b.Hide = noise(r, r.IntN(h.hide+1))
	case 3:
		for i := 0; i < 3 && len(b.Hide) > 0; i++ {
			b.Hide[r.IntN(len(b.Hide))]++
		}
	default: // a queue
		b.Fleas = append(b.Fleas[len(b.Fleas)/4:], flea{"abcdefgh"[:v%9], float32(r.Float64()), 1})
	}
}

func anyRow[T any](table *sim.Table[T], r *sim.Rand) (sim.ID, *T) {
	n := r.IntN(max(1, table.Len()))
	for id, row := range table.All() {
		n--
		if n < 0 {
			return id, row
		}
	}
	return 0, nil
}
