package delta

import (
	"bytes"
	"testing"
)

// playSteadily returns all that a receiver is given, and how many entries were steady.
func playSteadily(t *testing.T, seed uint64, leadless bool) (heard []byte, steady int) {
	f := newFeed(t, seed)
	f.leadless, f.heard = leadless, func(kind byte, data []byte) { heard = append(append(heard, kind), data...) }
	for d, spell := f.d, 0; spell < 10; spell++ {
		f.motes, f.lasting, f.whole = []int{40, 700}[d.IntN(2)], []int{0, 30, 600, 1000}[d.IntN(4)], d.IntN(6) > 0
		f.budget, f.skip = []int{3000, 1 << 20, 1 << 20}[d.IntN(3)], []int{0, 0, 20}[d.IntN(3)]
		f.loss, f.spread = []float64{0, 0, 0.2, 1}[d.IntN(4)], []int{0, 3}[d.IntN(2)]
		f.sender.AssumeDelivered(d.IntN(4) == 0)
		for range d.IntN(80) {
			f.run(1)
			for _, slots := range f.sender.steady {
				steady += len(slots)
			}
		}
	}
	return heard, steady
}

func TestSteadyEntriesChangeNothingThatIsSent(t *testing.T) {
	total := 0
	for seed := range uint64(12) {
		want, _ := playSteadily(t, seed, true)
		got, steady := playSteadily(t, seed, false)
		total += steady
		if !bytes.Equal(got, want) {
			t.Errorf("seed %d: %d bytes were sent, and %d others without steady entries", seed, len(got), len(want))
		}
	}
	if total < 50_000 {
		t.Errorf("only %d entries were steady", total)
	}
}
