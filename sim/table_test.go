package sim_test

import (
	"cmp"
	"encoding/json"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

type world struct{ Rows sim.Table[int] }

func newWorld(t testing.TB) (*schema.World, *sim.Table[int]) {
	plan, err := schema.Compile(sim.Game[world, struct{}]{Name: "rows", Step: func(*world, *sim.Tick[world, struct{}]) {}})
	if err != nil {
		t.Fatal(err)
	}
	w := plan.NewWorld()
	return w, &schema.As[world](w).Rows
}

// A model is a table written as plainly as can be, beside the real one.
type model struct {
	*testing.T
	rng    *rand.Rand
	table  *sim.Table[int]
	tick   uint64
	rows   []*modelRow // in ID order
	gone   []sim.ID
	places map[int]int // by seat, in this tick
}

type modelRow struct {
	id      sim.ID
	owner   sim.Player
	value   int
	pointer *int // as first seen in this step
}

func (m *model) player() sim.Player {
	return []sim.Player{0, 1, 2, 9, sim.Player(core.NewPlayer(2, 1))}[m.rng.IntN(5)]
}

func (m *model) add() {
	r := &modelRow{owner: m.player(), value: m.rng.Int()}
	seat := core.Player(r.owner).Seat()
	m.places[seat]++
	r.id = m.table.AddFor(r.owner, r.value)
	if r.id != sim.ID(core.NewID(m.tick, seat, m.places[seat])) {
		m.Fatalf("row %d of seat %d in tick %d got the ID %x", m.places[seat], seat, m.tick, r.id)
	}
	m.rows = append(m.rows, r)
	slices.SortFunc(m.rows, func(a, b *modelRow) int { return cmp.Compare(a.id, b.id) })
}

func (m *model) remove(gone func(*modelRow) bool) {
	m.rows = slices.DeleteFunc(m.rows, func(r *modelRow) bool {
		if gone(r) {
			m.gone = append(m.gone, r.id)
		}
		return gone(r)
	})
}

func (m *model) check(r *modelRow, p *int) {
	r.pointer = cmp.Or(r.pointer, p)
	if p == nil || p != r.pointer || *p != r.value || m.table.Owner(r.id) != r.owner {
		m.Fatalf("tick %d: row %x is not %+v", m.tick, r.id, r)
	}
}

// act does something at random, which within a loop may be another loop.
func (m *model) act(depth int) {
	if len(m.rows) == 0 {
		m.add()
	}
	r, p := m.rows[m.rng.IntN(len(m.rows))], m.player()
	switch n := m.rng.IntN(400); {
	case n < 100 && len(m.rows) < 90:
		m.add()
	case n < 150:
		m.table.Remove(r.id)
		m.remove(func(x *modelRow) bool { return x == r })
	case n < 170:
		m.table.SetOwner(r.id, p)
		r.owner = p
	case n < 172:
		m.table.RemoveOwned(p)
		m.remove(func(x *modelRow) bool { return x.owner == p })
	case n < 173 && depth == 0:
		m.table.Clear()
		m.remove(func(*modelRow) bool { return true })
	case n < 200 && depth < 2:
		m.loop(m.table.All(), depth, func(*modelRow) bool { return true })
	case n < 260 && depth < 2:
		m.loop(m.table.Owned(p), depth, func(x *modelRow) bool { return x.owner == p })
	case n < 300 && len(m.gone) > 0:
		id := m.gone[len(m.gone)-1-m.rng.IntN(min(len(m.gone), 20))]
		m.table.Remove(id)
		m.table.SetOwner(id, 1)
		m.table.Teleport(id)
		if m.table.Get(id) != nil || m.table.Owner(id) != 0 {
			m.Fatalf("row %x is back", id)
		}
	default:
		m.check(r, m.table.Get(r.id))
		r.value++
		*r.pointer++
	}
	if m.table.Len() != len(m.rows) {
		m.Fatalf("Len is %d, want %d", m.table.Len(), len(m.rows))
	}
}

// loop expects the rows that were there at the start, and still are and match at their turn.
func (m *model) loop(rows iter.Seq2[sim.ID, *int], depth int, match func(*modelRow) bool) {
	todo := slices.Clone(m.rows)
	next := func() *modelRow {
		for len(todo) > 0 {
			r := todo[0]
			todo = todo[1:]
			if slices.Contains(m.rows, r) && match(r) {
				return r
			}
		}
		return nil
	}
	for id, p := range rows {
		r := next()
		if r == nil || r.id != id {
			m.Fatalf("tick %d: a loop gave %x, want %+v", m.tick, id, r)
		}
		m.check(r, p)
		if n := m.rng.IntN(80); n == 0 {
			return
		} else if n < 12 {
			m.act(depth + 1)
		}
	}
	if r := next(); r != nil {
		m.Fatalf("tick %d: a loop missed %+v", m.tick, r)
	}
}

func TestATableAgreesWithAPlainModel(t *testing.T) {
	for seed := range uint64(8) {
		w, table := newWorld(t)
		m := &model{T: t, rng: rand.New(rand.NewPCG(seed, 0)), table: table}
		for m.tick = 1<<32 - 100; m.tick < 1<<32+100; m.tick++ {
			m.places = map[int]int{}
			w.Begin(m.tick)
			for range m.rng.IntN(25) {
				m.act(0)
			}
			if err := w.Settle(m.tick); err != nil {
				t.Fatal(err)
			}
			for _, r := range m.rows {
				r.pointer = nil
			}
			if m.rng.IntN(10) == 0 { // go on in a copy, as after a rollback
				copied := w.Sibling()
				copied.Set(w)
				w, m.table = copied, &schema.As[world](copied).Rows
			}
		}
	}
}

func TestAPlayersRowsGetTheSameIDsWhateverOthersAdd(t *testing.T) {
	var server, client sim.Table[int]
	server.Add(0)
	server.AddFor(1, 0)
	for range 2 {
		server.AddFor(3, 0)
		if a, b := server.AddFor(2, 0), client.AddFor(2, 0); a != b {
			t.Errorf("the server gave %x and the client %x", a, b)
		}
	}
}

func TestABurstOfRowsKeepsItsPointersAndItsLimit(t *testing.T) {
	w, table := newWorld(t)
	first := table.Get(table.AddFor(1, 7))
	for i := 1; i < core.MaxPlayerAdds; i++ {
		table.AddFor(1, i)
	}
	*first++
	func() {
		defer func() {
			if text, _ := recover().(string); !strings.Contains(text, "32767 rows for one player") {
				t.Errorf("one more row gave %q", text)
			}
		}()
		table.AddFor(1, 0)
	}()
	if err := w.Settle(0); err != nil || table.Len() != core.MaxPlayerAdds || *table.Get(sim.ID(core.NewID(0, 1, 1))) != 8 {
		t.Errorf("%d rows, %v", table.Len(), err)
	}
}

func TestOverwritingATableAndAddingToItIsAnError(t *testing.T) {
	w, table := newWorld(t)
	w.Begin(4)
	*table = sim.Table[int]{}
	table.Add(1)
	if err := w.Settle(4); err == nil || !strings.Contains(err.Error(), "table Rows was overwritten") {
		t.Error(err)
	}
}

func TestSteadyChurnAllocatesNothing(t *testing.T) {
	w, table := newWorld(t)
	var tick uint64
	step := func() {
		tick++
		w.Begin(tick)
		for p := range sim.Player(4) {
			for id := range table.Owned(p) {
				if table.Len() > 100 {
					table.Remove(id)
				}
			}
			table.AddFor(p, 1)
		}
		_ = w.Settle(tick)
	}
	for range 100 {
		step()
	}
	if n := testing.AllocsPerRun(100, step); n != 0 {
		t.Errorf("%v allocations in a step", n)
	}
}

func TestATableIsJSONInIDOrder(t *testing.T) {
	var w world
	w.Rows.AddFor(1, 5)
	w.Rows.Remove(w.Rows.Add(6))
	w.Rows.Add(7)
	got, err := json.Marshal([]world{w, {}})
	if want := `[{"Rows":[{"id":"2","owner":0,"row":7},{"id":"134250497","owner":1,"row":5}]},{"Rows":[]}]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

// Each player is given a row in the tick that they all join in, and then looks for it.
func BenchmarkPlayersWhoJoinTogether(b *testing.B) {
	for _, players := range []int{400, 3990} {
		b.Run(strconv.Itoa(players), func(b *testing.B) {
			for b.Loop() {
				w, table := newWorld(b)
				w.Begin(1)
				for p := range sim.Player(players) {
					table.SetOwner(table.Add(0), 1+p)
				}
				for p := range sim.Player(players) {
					for _, row := range table.Owned(1 + p) {
						*row++
					}
				}
				if err := w.Settle(1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
