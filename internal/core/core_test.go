package core

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIDsSplitBackAndSortByAge(t *testing.T) {
	var last ID
	for _, birth := range []uint64{0, 1<<32 - 1, 1 << 32, MaxTick} {
		for _, c := range [][2]int{{0, 1}, {0, MaxRows}, {1, 1}, {1, MaxPlayerAdds}, {MaxSeats, MaxPlayerAdds}} {
			id := NewID(birth, c[0], c[1])
			if b, seat, place := id.Split(); b != birth || seat != c[0] || place != c[1] || id <= last {
				t.Errorf("%d, %v gave %x, which splits into %d, %d, %d", birth, c, id, b, seat, place)
			}
			last = id
		}
	}
	if p := NewPlayer(MaxSeats, MaxGeneration); p.Seat() != MaxSeats || p.Generation() != MaxGeneration {
		t.Errorf("the last player is %x", p)
	}
	if m := (Meta{Owner: 1<<32 - 1, Warps: 255}); MetaOf(m.Word()) != m {
		t.Errorf("%+v came back as %+v", m, MetaOf(m.Word()))
	}
}

func TestATurnKeepsEachInputWithItsMember(t *testing.T) {
	var turn, copied Turn
	for _, p := range []Player{5, 2, 9} {
		turn.Join(Member{Player: p}, []int64{int64(p), -int64(p)})
	}
	if !slices.Equal(turn.Joined, []Player{2, 5, 9}) {
		t.Errorf("joined: %v", turn.Joined)
	}
	turn.Next()
	turn.Leave(1)
	copied.Set(&turn)
	turn.Input(1)[0] = 0
	if got := fmt.Sprint(copied.Tick, copied.Joined, copied.Left[0].Player, copied.Members[1].Player, copied.Inputs); got != "1 [] 5 9 [2 -2 9 -9]" {
		t.Error(got)
	}
}

func TestAlignKeepsTheRowsThatStayAndUnmarksNewOnes(t *testing.T) {
	table := Table[ID]{Index: Index{Marks: []Mark{}}}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var ids []ID
		for id, odds := ID(1), 1+rng.IntN(4); id < 12; id++ {
			if rng.IntN(odds) == 0 {
				ids = append(ids, id)
			}
		}
		before := slices.Clone(table.IDs)
		table.Align(&RowSet{All: true}, ids)
		if !slices.Equal(table.IDs, ids) {
			t.Fatalf("aligning %v to %v gave %v", before, ids, table.IDs)
		}
		for i, id := range ids {
			if stays := slices.Contains(before, id); stays && (table.Rows[i] != id || table.Revision(id) != uint64(id)) || !stays && table.Revision(id) != 0 {
				t.Fatalf("aligning %v to %v gave row %d as %d, %+v", before, ids, id, table.Rows[i], table.Marks[i])
			}
			table.Rows[i], table.Marks[i].Revision = id, uint64(id)
		}
	}
}

func TestAnEngineSeesAStepInProgress(t *testing.T) {
	var table Table[int]
	for i := range 3 {
		table.Add(Player(i/2), i)
	}
	table.Settle(0)
	table.Begin(1)
	table.Remove(1)
	table.Add(2, 20)
	table.Remove(table.Add(1, 10))
	last := table.Add(1, 11)
	if ids := table.AppendIDs(nil); !slices.Equal(ids, []ID{2, NewID(0, 1, 1), NewID(1, 1, 2), NewID(1, 2, 1)}) {
		t.Errorf("the live rows are %v", ids)
	}
	if ids := table.AppendOwned(nil, 1); !slices.Equal(ids, []ID{NewID(0, 1, 1), last}) {
		t.Errorf("player 1 owns %v", ids)
	}
	gone, _ := table.Peek(1)
	if row, meta := table.Peek(last); gone != nil || *row.(*int) != 11 || meta.Owner != 1 {
		t.Errorf("got %v, and %v of %v", gone, row, meta)
	}
}
