package shellsort

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 400 {
		items := make([]int, n)
		for i := range items {
			items[i] = random.IntN(n) - n/2
		}
		want := slices.Sorted(slices.Values(items))
		Sort(items)
		if !slices.Equal(items, want) {
			t.Fatalf("%d items came out as %v", n, items)
		}
	}
}
