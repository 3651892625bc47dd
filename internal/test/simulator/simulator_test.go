package simulator

import "testing"

const quickSeeds = 120

func TestAFixedSetOfSeedsKeepsEveryPromiseUnderEveryKindOfFault(t *testing.T) {
	var total Counts
	for seed := uint64(1); seed <= quickSeeds; seed++ {
		r := Run(seed, Options{})
		total.Add(&r.Counts)
		if r.Err != nil {
			t.Errorf("seed %d (%s, %s) failed %v\n\t%s", seed, r.Game, r.Mode, r.Err, Command(seed, ""))
		}
	}
	for k, n := range total {
		if n == 0 {
			t.Errorf("there were no %v", Kind(k))
		}
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	digests := map[uint64]bool{}
	for seed := uint64(1); seed <= 12; seed++ {
		first, again := Run(seed, Options{}), Run(seed, Options{})
		if first.Digest != again.Digest || first.Counts != again.Counts || digests[first.Digest] {
			t.Errorf("seed %d gave the digests %x and %x, which must be its own and the same", seed, first.Digest, again.Digest)
		}
		digests[first.Digest] = true
	}
}
