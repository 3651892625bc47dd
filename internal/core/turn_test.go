package core

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestManyMayLeaveAndJoinATurnAtOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var turn Turn
	seated := map[Player]bool{}
	for range 500 {
		var left, joined, members []Player
		var joining []Member
		var inputs []int64
		for p, share := Player(1), rng.Float64(); p <= 12; p++ {
			switch changes := rng.Float64() < share; {
			case changes && seated[p]:
				left, seated[p] = append(left, p), false
			case changes:
				joined, joining, seated[p] = append(joined, p), append(joining, Member{Player: p}), true
				members, inputs = append(members, p), append(inputs, 0, 7)
			case seated[p]:
				members, inputs = append(members, p), append(inputs, int64(p), -int64(p))
			}
		}
		turn.Next()
		turn.LeaveAll(left)
		turn.JoinAll(joining, []int64{0, 7})
		is := func(m Member, p Player) bool { return m.Player == p }
		if !slices.EqualFunc(turn.Members, members, is) || !slices.Equal(turn.Inputs, inputs) ||
			!slices.EqualFunc(turn.Left, left, is) || !slices.Equal(turn.Joined, joined) {
			t.Fatalf("after %v left and %v joined, want %v with %v, got %+v", left, joined, members, inputs, turn)
		}
		for i, p := range members {
			copy(turn.Input(i), []int64{int64(p), -int64(p)})
		}
	}
}
