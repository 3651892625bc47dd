package huffman

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/bits"
)

func TestAnyCountsGiveACodeForEverySymbolThatSurvivesItsTable(t *testing.T) {
	d := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		counts, spread := make([]uint32, 1+d.IntN(300)), 1+d.IntN(32)
		for range d.IntN(2 * len(counts)) {
			counts[d.IntN(len(counts))] = d.Uint32() >> (31 - d.IntN(spread))
		}
		var w bits.Writer
		c := Fit(counts)
		c.WriteTable(&w)
		for s := range counts {
			c.Write(&w, s)
		}
		r := bits.NewReader(w.Bytes())
		read := ReadTable(&r, len(counts))
		for s := range counts {
			if got := read.Read(&r); got != s || r.Failed() {
				t.Fatalf("symbol %d came back as %d under the counts %v", s, got, counts)
			}
		}
	}
}

func TestACodeIsWithinABitASymbolOfTheEntropy(t *testing.T) {
	d := rand.New(rand.NewPCG(1, 0))
	for _, mean := range []float64{0.1, 1, 5, 20} {
		const n = 10_000
		counts := make([]uint32, 65)
		for range n {
			counts[min(int(d.ExpFloat64()*mean), 64)]++
		}
		if cost, entropy := float64(Fit(counts).Cost(counts)), Entropy(counts); cost < entropy || cost > entropy+n {
			t.Errorf("around %v, the cost is %.0f bits and the entropy %.0f", mean, cost, entropy)
		}
	}
}

func FuzzReadTable(f *testing.F) {
	var w bits.Writer
	Fit([]uint32{9, 0, 4, 2, 2}).WriteTable(&w)
	f.Add(append(w.Bytes(), 0x5A, 0xFF), uint8(4))
	f.Fuzz(func(t *testing.T, data []byte, last uint8) {
		r := bits.NewReader(data)
		for c := ReadTable(&r, int(last)+1); !r.Failed(); {
			if at, s := r.Pos(), c.Read(&r); s < 0 || s > int(last) || r.Pos() == at {
				t.Fatalf("read the symbol %d, of 0 to %d, in %d bits", s, last, r.Pos()-at)
			}
		}
	})
}
