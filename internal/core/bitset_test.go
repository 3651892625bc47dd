package core

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestABitsetFollowsAListOfBooleans(t *testing.T) {
	d := rand.New(rand.NewPCG(1, 2))
	var set Bitset
	var model []bool
	some := func(n int) (at []int) {
		for range min(n, d.IntN(1<<d.IntN(11))) {
			at = append(at, d.IntN(n))
		}
		slices.Sort(at)
		return slices.Compact(at)
	}
	for range 600 {
		switch at := some(len(model)); d.IntN(5) {
		case 0:
			at = some(len(model) + 1)
			set.Grow(len(model) + len(at) + 3000)
			for len(model)+len(at) < 3000 {
				at = append(at, len(model)+len(at))
			}
			at = slices.Compact(slices.Sorted(slices.Values(at)))
			set.InsertAt(at)
			for _, i := range at {
				model = slices.Insert(model, i, true)
			}
		case 1:
			set.DeleteAt(at)
			for _, i := range slices.Backward(at) {
				model = slices.Delete(model, i, i+1)
			}
		case 2:
			for _, i := range at {
				set.Add(i)
				model[i] = true
			}
		default:
			for i := d.IntN(len(model) + 1); i < len(model) && d.IntN(2000) > 0; i++ {
				set.Remove(i)
				model[i] = false
			}
		}
		from, want := d.IntN(len(model)+1), []int(nil)
		for i := from; i < len(model); i++ {
			if model[i] {
				want = append(want, i)
			}
		}
		if got := slices.Collect(set.From(from)); !slices.Equal(got, want) {
			t.Fatalf("from %d it has %v, want %v", from, got, want)
		}
	}
}

func TestSeekAgreesWithABinarySearch(t *testing.T) {
	d := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		var ids []ID
		for id, gap := ID(1), 1+d.IntN(3); id < 30; id += ID(1 + d.IntN(gap)) {
			ids = append(ids, id+2)
		}
		ids = ids[:d.IntN(len(ids))]
		id := ID(d.IntN(36))
		want, there := slices.BinarySearch(ids, id)
		if got, found := Seek(ids, d.IntN(want+1), id); got != want || found != there {
			t.Fatalf("%d in %v is at %d, %v", id, ids, got, found)
		}
	}
}
