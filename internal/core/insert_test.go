package core

import (
	"slices"
	"testing"
)

func TestInsertAgreesWithTheLibrary(t *testing.T) {
	for _, s := range [][]int{nil, {1, 2, 3}, append(make([]int, 0, 9), 1, 2, 3)} {
		for i := range len(s) + 1 {
			for _, values := range [][]int{nil, {7}, {4, 5, 6, 7}} {
				own := append(make([]int, 0, cap(s)), s...)
				if got, want := Insert(own, i, values...), slices.Insert(slices.Clone(s), i, values...); !slices.Equal(got, want) {
					t.Errorf("%v at %d of %v gave %v", values, i, s, got)
				}
			}
		}
	}
}
