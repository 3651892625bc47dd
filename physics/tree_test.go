package physics

import "testing"

func TestATreeOfALongChainIsShallow(t *testing.T) {
	r := newRig(t)
	r.ok(r.AddGround(Chain(level(0.25, 512)...)...))
	if height := r.loaded().tree.root.height; height > 2*12 {
		t.Errorf("a tree of 4,096 leaves is %d high", height)
	}
}
