package schema

import (
	"math/rand/v2"
	"testing"

	"github.com/entrain/entrain/fixed"
)

type drawn struct {
	Numbers numbers
	Near    float32   `net:"step=0.01,min=-3.004,max=7.996"`
	Far     float32   `net:"step=0.1"`
	Fine    float64   `net:"step=0.003,min=0"`
	Coarse  float64   `net:"step=2"`
	Angle   float32   `net:"step=0.5,wrap=360"`
	Fixed   fixed.Num `net:"step=0.25"`
	Health  int16     `net:"smooth,min=0,max=99"`
	Level   uint8     `net:"min=2,max=9"`
	Secret  int32     `net:"server"`
	Name    string    `net:"max=3"`
	Marks   []int16   `net:"max=3"`
}

func TestPortableDrawingInPlaceGivesWhatUnpackAndBlendDo(t *testing.T) {
	l, d := layoutOf[drawn](t), rand.New(rand.NewPCG(1, 2))
	f := l.Form(Server, false)
	shown, want, other := l.New(), l.New(), l.New()
	var scratch []byte
	a, b, tail := make([]int64, len(f.Fields)), make([]int64, len(f.Fields)), []byte(nil)
	for range 20_000 {
		if d.IntN(4) == 0 {
			l.Randomize(other, d)
			tail = f.Pack(a, tail[:0], other)
		}
		for range d.IntN(4) { // any word, or one near zero or a bound
			i := d.IntN(len(a))
			near := []int64{0, f.Fields[i].qlo, f.Fields[i].qhi, safeSteps, a[i]}[d.IntN(5)]
			a[i], b[i] = near+d.Int64N(9)-4, near+int64(d.Uint64())>>d.IntN(64)>>(32*d.IntN(3))
		}
		before, fraction, changed := l.New(), []float64{0, 0.3, 1, d.Float64()}[d.IntN(4)], false
		l.Assign(before, shown)
		f.Unpack(want, a, tail)
		if d.IntN(3) == 0 {
			changed = f.Redraw(shown, a, tail, &scratch)
		} else {
			f.Unpack(other, b, tail)
			l.Blend(want, want, other, fraction)
			changed = f.Reblend(shown, a, tail, &scratch, a, b, fraction)
		}
		if !l.Equal(shown, want) || changed == l.Equal(before, want) {
			t.Fatalf("from %+v it drew %+v, changed: %v; want %+v", At[drawn](before), At[drawn](shown), changed, At[drawn](want))
		}
	}
}
