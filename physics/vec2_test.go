package physics

import "testing"

func TestLimitOnlyShortens(t *testing.T) {
	for length, want := range map[float64]Vec2{10: {3, 4}, 2.5: {1.5, 2}, 0: {}, -1: {}, -10: {}} {
		if got := V(3, 4).Limit(length); got != want {
			t.Errorf("limited to %v it is %v, not %v", length, got, want)
		}
	}
}
