package delta

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/schema"
)

func TestAQueueCostsOnlyItsNewElementsHoweverFarItMoved(t *testing.T) {
	lanes := newStore(t).Lanes
	form := lanes[len(lanes)-1].Form // of a crate
	d, all := rand.New(rand.NewPCG(1, 2)), make([]uint16, 900)
	for i := range all {
		all[i] = uint16(d.Uint32())
	}
	pack := func(from int) []byte {
		return form.Pack(make([]int64, len(form.Fields)), nil, schema.RefOf(&crate{Load: all[from:][:500]}))
	}
	base := pack(200)
	for _, by := range []int{1, -1, 3, -3, 20, -20, maxShift, -maxShift} {
		var w bits.Writer
		tail := pack(200 + by)
		writeTail(&w, form, base, tail)
		if size, most := len(w.Bytes()), 2*max(by, -by)+12; size > most {
			t.Errorf("moved by %d: %d bytes, want at most %d", by, size, most)
		}
		r := bits.NewReader(w.Bytes())
		var got []byte
		for i, rest := 0, base; i < form.Sections(); i++ {
			got, rest = readSection(&r, got, rest, form, i)
		}
		if r.Failed() || !bytes.Equal(got, tail) {
			t.Errorf("moved by %d: it does not read back", by)
		}
	}
}
