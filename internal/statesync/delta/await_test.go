package delta

import "testing"

// An oversize row brings a row's value, but only a piece says that the row is there.
func TestProgressIsWholeOnlyWhenTheClientKnowsOfEveryRow(t *testing.T) {
	for cut := range 20 {
		f := newFeed(t, 1)
		f.restCrates(5)
		f.run(cut)
		f.loss = 1 // of pieces and their acknowledgements; the stream goes on
		f.run(20)
		for k := range f.sent[f.snapshot] {
			if r := f.client.Lanes[k.Lane].Find(k.ID); f.sender.Progress() == 1 && (r == nil || r.Present == 0 || r.Empty()) {
				t.Fatalf("with pieces lost after snapshot %d, progress is whole without row %v", cut, k)
			}
		}
		f.loss = 0
		f.run(30)
		if f.sender.Progress() != 1 {
			t.Fatalf("with pieces lost after snapshot %d, progress stays at %v", cut, f.sender.Progress())
		}
	}
}
