package schema

import (
	"math"
	"reflect"
	"testing"

	"github.com/entrain/entrain/fixed"
)

func blended[Row any](t *testing.T, a, b Row, f float64) Row {
	l := layoutOf[Row](t)
	var dst Row
	l.Assign(RefOf(&dst), RefOf(&a))
	l.Blend(RefOf(&dst), RefOf(&dst), RefOf(&b), f)
	return dst
}

func TestFloatsBlendAndIntegersJumpUnlessTagged(t *testing.T) {
	type row struct {
		F      float32
		N      fixed.Num
		I      int
		Smooth uint8     `net:"smooth"`
		Snap   float64   `net:"snap"`
		Capped float64   `net:"max=9"`
		Same   []float64 `net:"max=2"`
		Grown  []float64 `net:"max=2"`
		Shrunk []float64 `net:"max=2"`
	}
	a := row{Smooth: 100, Same: []float64{0}, Grown: []float64{0}, Shrunk: []float64{0, 0}}
	b := row{8, 8 * fixed.One, 8, 20, 8, 8, []float64{8}, []float64{8, 8}, []float64{8}}
	for f, want := range map[float64]row{
		0.25: {2, 2 * fixed.One, 0, 80, 0, 2, []float64{2}, []float64{2}, []float64{0, 0}},
		1.5:  {12, 12 * fixed.One, 0, 0, 0, 9, []float64{12}, []float64{12}, []float64{0, 0}},
	} {
		if got := blended(t, a, b, f); !reflect.DeepEqual(got, want) {
			t.Errorf("at %v: got %v", f, got)
		}
	}
}

type angles struct {
	Degrees float32   `net:"wrap=360"`
	Signed  fixed.Num `net:"wrap=360"`
	Byte    uint8     `net:"wrap=256"`
}

func TestAnglesGoTheShortWayInBlendsAndCorrections(t *testing.T) {
	l := layoutOf[angles](t)
	a, b := angles{359, 179 * fixed.One, 255}, angles{1, -179 * fixed.One, 1}
	var o Offset
	l.Absorb(&o, RefOf(&a), RefOf(&b))
	for f := 0.0; f <= 1; f += 0.125 {
		shifted := b
		l.Shift(RefOf(&shifted), &o, 1-f)
		for _, got := range []angles{blended(t, a, b, f), shifted} {
			if got.Degrees < 0 || got.Degrees >= 360 || math.Abs(math.Remainder(float64(got.Degrees)-(359+2*f), 360)) > 1e-4 ||
				math.Abs(math.Remainder(got.Signed.Float()-(179+2*f), 360)) > 1e-6 || got.Byte+1 > 2 {
				t.Errorf("at %v: %v", f, got)
			}
		}
	}
}

// Each shape's Lerp gives from + 100f·to in every number, which no plain blend does.
type (
	lerp1      float32
	lerp2      struct{ X, Y fixed.Num }
	lerp3      [3]float64
	lerpQuat   struct{ X, Y, Z, W float32 }
	lerpArray1 [1]float32
	lerpMixed  struct {
		A int8
		B float64
	}
	lerpEmbedded struct {
		lerp1
		Plain float32
	}
)

func odd[N ~int8 | ~int64 | ~float32 | ~float64](from, to N, f float64) N { return from + N(100*f)*to }

func (a lerp1) Lerp(b lerp1, f float64) lerp1                { return odd(a, b, f) }
func (a lerpArray1) Lerp(b lerpArray1, f float64) lerpArray1 { return lerpArray1{odd(a[0], b[0], f)} }
func (a lerp2) Lerp(b lerp2, f float64) lerp2                { return lerp2{odd(a.X, b.X, f), odd(a.Y, b.Y, f)} }

func (a *lerp3) Lerp(b lerp3, f float64) lerp3 {
	for i := range a {
		a[i] = odd(a[i], b[i], f)
	}
	return *a
}

func (a lerpQuat) Lerp(b lerpQuat, f float64) lerpQuat {
	return lerpQuat{odd(a.X, b.X, f), odd(a.Y, b.Y, f), odd(a.Z, b.Z, f), odd(a.W, b.W, f)}
}

func (a lerpMixed) Lerp(b lerpMixed, f float64) lerpMixed {
	return lerpMixed{odd(a.A, b.A, f), odd(a.B, b.B, f)}
}

type shapes struct {
	A lerp1
	B lerp2
	C lerp3
	D lerpQuat
	E [1]lerpArray1
	F lerpEmbedded
}

// Lerp methods are called through each processor's own calling convention.
func TestPortableLerpMethodsOfEveryShapeAreCalled(t *testing.T) {
	a := shapes{1, lerp2{1, 2}, lerp3{1, 2, 3}, lerpQuat{1, 2, 3, 4}, [1]lerpArray1{{1}}, lerpEmbedded{1, 1}}
	b := shapes{2, lerp2{2, 1}, lerp3{3, 2, 1}, lerpQuat{4, 3, 2, 1}, [1]lerpArray1{{2}}, lerpEmbedded{2, 2}}
	want := shapes{101, lerp2{101, 52}, lerp3{151, 102, 53}, lerpQuat{201, 152, 103, 54}, [1]lerpArray1{{101}}, lerpEmbedded{101, 1.5}}
	l, from, got := layoutOf[shapes](t), a, shapes{}
	if n := testing.AllocsPerRun(5, func() { l.Blend(RefOf(&got), RefOf(&from), RefOf(&b), 0.5) }); got != want || from != a || n != 0 {
		t.Errorf("got %v from %v, with %v allocations", got, from, n)
	}
	if got := blended(t, a, a, 0.5); got != a {
		t.Errorf("at rest: %v", got)
	}
	if got := blended(t, lerpMixed{1, 1}, lerpMixed{1, 2}, 7); got != (lerpMixed{101, 201}) {
		t.Errorf("beyond the end: %v", got)
	}
}

type nlerp struct{ X, Y float64 }

func (a nlerp) Lerp(b nlerp, f float64) nlerp { return nlerp{a.X + (b.X-a.X)*f, a.Y + (b.Y-a.Y)*f} }

func TestACorrectionDuringAnotherMakesNoJump(t *testing.T) {
	type row struct {
		X   float64
		Dir nlerp
	}
	l := layoutOf[row](t)
	var o Offset
	first, second, third := row{}, row{8, nlerp{8, 0}}, row{20, nlerp{0, 20}}
	if l.Absorb(&o, RefOf(&first), RefOf(&first)) || !l.Absorb(&o, RefOf(&first), RefOf(&second)) {
		t.Fatal("Absorb does not tell whether there is an offset")
	}
	l.Shift(RefOf(&second), &o, 0.5)
	l.Absorb(&o, RefOf(&second), RefOf(&third))
	for weight, want := range map[float64]row{1: {4, nlerp{4, 0}}, 0.5: {12, nlerp{2, 10}}, 0: third} {
		got := third
		l.Shift(RefOf(&got), &o, weight)
		if got != want {
			t.Errorf("at weight %v: %v", weight, got)
		}
	}
}
