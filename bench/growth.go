package main

import (
	"io"
	"runtime"
	"slices"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/sim"
)

// These workloads grow a part of the world that the rules hardly touch, or that a player
// cannot see. Unlike the others, they count the time of the rules, and take the mean and not
// a median, so that seldom work such as a key frame counts too.

func growthWorkloads() []workload {
	predicted, rollback := entrain.ServerConfig{}, entrain.ServerConfig{Mode: entrain.Rollback}
	recorded := entrain.ServerConfig{Record: io.Discard}
	rest := func(c entrain.ServerConfig) func(*trial) {
		return func(t *trial) { t.noteGrowth(steadyCost(t, restGame(1000), c), steadyCost(t, restGame(100_000), c), 3) }
	}
	plain := chunkGame(func(w *plainChunks) (*sim.Table[walker], *sim.Table[chunk]) { return &w.Moving, &w.Chunks })
	tagged := chunkGame(func(w *predictedChunks) (*sim.Table[walker], *sim.Table[chunk]) { return &w.Moving, &w.Chunks })
	return []workload{
		{"scale/rest-predicted", rest(predicted)},
		{"scale/rest-rollback", rest(rollback)},
		{"scale/rest-recorded", rest(recorded)},
		{"scale/chunks-predicted", func(t *trial) { t.noteGrowth(steadyCost(t, plain, predicted), steadyCost(t, tagged, predicted), 1.5) }},
		{"scale/chunks-recorded", func(t *trial) { t.noteGrowth(steadyCost(t, plain, predicted), steadyCost(t, plain, recorded), 1.5) }},
		{"scale/players", func(t *trial) { t.noteGrowth(playersCost(t, 200), playersCost(t, 2000), 12) }},
		{"scale/seen", func(t *trial) { t.note("a call of Seen", seenTime(t, 10_000)/seenTime(t, 1000), "×").atMost(2) }},
	}
}

func (t *trial) noteGrowth(small, large cost, mark float64) {
	t.note("server", (large.server+large.rules)/(small.server+small.rules), "×").atMost(mark)
	t.note("client", large.client/small.client, "×").atMost(mark)
}

// measured returns how many snapshots to time: a minute's, since key frames may be that far apart.
func (t *trial) measured() int {
	if t.short {
		return 40
	}
	return 1200
}

// steadyCost returns the mean cost of a snapshot once the client has loaded. It fails unless
// the client then holds the server's rows.
func steadyCost[W any](t *trial, g sim.Game[W, pad], c entrain.ServerConfig) cost {
	return newRig(t, g, c, 1, microseconds).steady()
}

func (r *rig[W]) load() {
	for seconds := 0; r.clients[0].Status() != session.Playing; seconds++ {
		if seconds == 60 {
			r.t.Fatalf("the client has not loaded in a minute")
		}
		r.run(20)
	}
	r.run(60)
}

func (r *rig[W]) steady() (mean cost) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that no other thread's time is counted on the wrong side
	r.load()
	costs := r.run(r.t.measured())
	for _, c := range costs {
		for part, total := range mean.parts() {
			*total += *c.parts()[part] / float64(len(costs))
		}
	}
	states := map[uint64]*schema.World{}
	(*driver.Server)(r.server).OnTick(func(w *schema.World, tick uint64, _ []rules.Event) {
		states[tick] = w.Sibling()
		states[tick].Set(w)
	})
	r.run(10)
	if got, tick := r.clients[0].Certain(); states[tick] == nil || !sameRows(states[tick], got) {
		r.t.Fatalf("the client does not hold the server's rows of tick %d", tick)
	}
	return mean
}

func sameRows(a, b *schema.World) bool {
	for k := range a.Tables {
		x, y := &a.Tables[k], &b.Tables[k]
		if x.Single {
			continue
		}
		if !slices.Equal(x.IDs, y.IDs) {
			return false
		}
		for i := range x.IDs {
			if !x.Equal(x.Row(i), y.Row(i)) {
				return false
			}
		}
	}
	return true
}

const movingRows = 100

// walk moves a table's rows, each of which turns now and then.
func walk(rows *sim.Table[walker], tick uint64) {
	for rows.Len() < movingRows {
		rows.Add(walker{})
	}
	for id, w := range rows.All() {
		heading := (tick + 7*uint64(id)) / 50
		w.X, w.Y = w.X+int32(heading%5)-2, w.Y+int32(heading%7)-3
	}
}

type restWorld struct{ Moving, Resting sim.Table[walker] }

// restGame changes one resting row in each tick.
func restGame(resting int) sim.Game[restWorld, pad] {
	var ids []sim.ID
	return sim.Game[restWorld, pad]{
		Name: "rest",
		Init: func(w *restWorld, _ *sim.Tick[restWorld, pad]) {
			for i := range int32(resting) {
				ids = append(ids, w.Resting.Add(walker{i % 1000, i / 1000}))
			}
		},
		Step: func(w *restWorld, t *sim.Tick[restWorld, pad]) {
			walk(&w.Moving, t.Number())
			if row := w.Resting.Get(ids[t.Number()*7919%uint64(resting)]); row != nil {
				row.X++
			}
		},
	}
}

type (
	chunk       struct{ Voxels [4096]uint8 }
	plainChunks struct {
		Moving sim.Table[walker]
		Chunks sim.Table[chunk]
	}
	predictedChunks struct {
		Moving sim.Table[walker]
		Chunks sim.Table[chunk] `net:"predict"`
	}
)

// ground returns a chunk with ground of some height in each column, and air above.
func ground(random *sim.Rand) (c chunk) {
	for column := range 256 {
		for y := range 4 + random.IntN(8) {
			c.Voxels[16*column+y] = uint8(1 + y/4)
		}
	}
	return c
}

// chunkGame has 256 chunks that never change.
func chunkGame[W any](tables func(*W) (*sim.Table[walker], *sim.Table[chunk])) sim.Game[W, pad] {
	return sim.Game[W, pad]{
		Name: "chunks",
		Init: func(w *W, t *sim.Tick[W, pad]) {
			_, chunks := tables(w)
			for chunks.Len() < 256 {
				chunks.Add(ground(t.Rand()))
			}
		},
		Step: func(w *W, t *sim.Tick[W, pad]) {
			moving, _ := tables(w)
			walk(moving, t.Number())
		},
	}
}

// playersCost seats one client, and bots for the rest. In each tick each player's row is replaced.
func playersCost(t *trial, players int) cost {
	g := sim.Game[stage[walker], pad]{Name: "players", Step: func(w *stage[walker], t *sim.Tick[stage[walker], pad]) {
		for p := range t.Inputs() {
			var last walker
			for id, row := range w.Rows.Owned(p) {
				last = *row
				w.Rows.Remove(id)
			}
			w.Rows.SetOwner(w.Rows.Add(walker{last.X + 1, last.Y}), p)
		}
	}}
	r := newRig(t, g, entrain.ServerConfig{MaxPlayers: players}, 1, microseconds)
	for range players - 1 {
		_, err := r.server.AddBot(sim.Identity{}, func(*stage[walker], sim.Player) pad { return pad{} })
		t.check(err)
	}
	return r.steady()
}

type marker struct {
	X, Y float32 `net:"position,step=0.01"`
}

// seenTime returns the microseconds of a call of Seen, for a shooter with movingRows in its
// sight and so many more outside.
func seenTime(t *trial, outside int) float64 {
	var calls mean
	inSight := 0
	g := sim.Game[stage[marker], pad]{
		Name:  "seen",
		Sight: func(*stage[marker], sim.Player) sim.Sight { return sim.Sight{Radius: 500} },
		Init: func(w *stage[marker], _ *sim.Tick[stage[marker], pad]) {
			for i := range movingRows + outside {
				w.Rows.Add(marker{X: float32(i + 1000*min(i/movingRows, 1))})
			}
		},
		Step: func(w *stage[marker], t *sim.Tick[stage[marker], pad]) {
			if t.Partial() {
				return
			}
			for _, m := range w.Rows.All() {
				m.Y = float32(t.Number() % 100)
			}
			for p := range t.Inputs() {
				from := microseconds()
				seen := t.Seen(p)
				calls.add(microseconds() - from)
				inSight = 0
				for _, m := range seen.Rows.All() {
					if m.X < movingRows && m.Y != float32(t.Number()%100) {
						inSight++
					}
				}
			}
		},
	}
	r := newRig(t, g, entrain.ServerConfig{}, 1, microseconds)
	r.load()
	calls = mean{}
	r.run(t.measured())
	if inSight != movingRows {
		t.Fatalf("Seen gave the past of %d rows in sight, not %d", inSight, movingRows)
	}
	return calls.value()
}
