package schema

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/fixed"
)

// trip returns a function that sends a number through a field of type T with a tag,
// and returns the word that travels and the number that arrives.
func trip[T any](t *testing.T, tag string) (s *Scalar, send func(float64) (int64, float64)) {
	l, err := tagged[T](RowRole, tag)
	if err != nil {
		t.Fatal(err)
	}
	s, f, r := l.Scalars[0], l.Form(0, false), l.New()
	return s, func(v float64) (int64, float64) {
		s.Store(r, s.Raw(v))
		var word [1]int64
		f.Pack(word[:], nil, r)
		if _, ok := f.Read(f.Append(nil, r), r); !ok {
			t.Fatalf("%s: %v cannot be read back", tag, v)
		}
		read := s.Load(r)
		f.Unpack(r, word[:], nil)
		if s.Load(r) != read {
			t.Fatalf("%s: %v is read as %s and unpacked as %s", tag, v, s.Format(read), s.Format(s.Load(r)))
		}
		return word[0], s.Float(read)
	}
}

func checkStep[T any](t *testing.T, step, lo, hi, precision float64) {
	t.Helper()
	tag := fmt.Sprintf("step=%v,min=%v,max=%v", step, lo, hi)
	s, send := trip[T](t, tag)
	for _, v := range []float64{lo, 0, hi} {
		if _, got := send(v); got != s.Float(s.clamp(s.Raw(v))) {
			t.Errorf("%s: %v arrives as %v", tag, v, got)
		}
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		v := s.Float(s.clamp(s.Raw(lo + (hi-lo)*rng.Float64())))
		_, got := send(v)
		if _, again := send(got); math.Abs(got-v) > step/2+precision*max(1, math.Abs(v)) || again != got {
			t.Fatalf("%s: %v arrives as %v, and that as %v", tag, v, got, again)
		}
	}
}

func TestZeroAndBothEndsSurviveStepAndTheErrorIsHalfOfOne(t *testing.T) {
	for _, c := range [][3]float64{{0.01, -1, 1}, {0.3, -1, 1}, {0.01, -0.004, 0.016}, {0.07, 0.1, 999.9}, {0.001, -math.Pi, math.Pi}, {7, -100, -3}, {5, -1, 1}} {
		checkStep[float32](t, c[0], c[1], c[2], 1e-7)
		checkStep[float64](t, c[0], c[1], c[2], 1e-15)
		checkStep[fixed.Num](t, c[0], c[1], c[2], 1e-9)
	}
	checkStep[int8](t, 10, -128, 127, 0)
	checkStep[uint8](t, 7, 3, 255, 0)
	checkStep[int](t, 3, -1000, 1000, 0)
	checkStep[uint64](t, 1000, 0, 1e15, 0)
}

func TestPortableWildNumbersPassThroughStepAlike(t *testing.T) {
	var got []byte
	for _, field := range []func(*testing.T, string) (*Scalar, func(float64) (int64, float64)){
		trip[float32], trip[float64], trip[fixed.Num], trip[int32], trip[int64], trip[uint8], trip[uint64],
	} {
		for _, tag := range []string{"step=3", "step=3,min=-100,max=100", "step=0.01", "step=0.01,min=-0.7,max=1e9"} {
			if s, _ := field(t, ""); strings.Contains(tag, ".") && !s.Kind.float() && s.Kind != Fixed {
				continue
			}
			_, send := field(t, tag)
			for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e30, -1e30, 1e308, 3e9, -3e9, 1e-320, 0.005, -0.005, 4.5, 0.07, 1234.565} {
				word, arrived := send(v)
				if math.IsNaN(arrived) || math.IsInf(arrived, 0) || math.IsNaN(v) && arrived != 0 || v*arrived < 0 {
					t.Errorf("%s: %v arrives as %v", tag, v, arrived)
				}
				got = fmt.Appendln(got, word, arrived)
			}
		}
	}
	if sum := xxh3.Hash(got); sum != 0xed97d84004b45e37 {
		t.Errorf("the hash is %#x", sum)
	}
}

func TestPortableIntIsCodedAs64Bits(t *testing.T) {
	type row struct {
		List []int `net:"max=1,step=2"`
	}
	l := layoutOf[row](t)
	if got := l.Form(0, false).Append(nil, RefOf(&row{[]int{4}})); string(got) != "\x01\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00" {
		t.Errorf("got % x", got)
	}
	var n int
	layoutOf[int](t).Scalars[0].Store(RefOf(&n), math.MaxInt64)
	if n != math.MaxInt {
		t.Errorf("the greatest int64 became %d", n)
	}
}

func TestNearForgivesUnderHalfAStep(t *testing.T) {
	type row struct {
		Angle float64 `net:"step=1,wrap=360"`
		Exact float64
	}
	f := layoutOf[row](t).Form(0, true)
	for other, want := range map[row]bool{{0.1, 0}: true, {0.5, 0}: true, {359.9, 0}: true, {0.7, 0}: false, {0.1, 1e-300}: false} {
		var a, b [2]int64
		f.Pack(a[:], nil, RefOf(&row{0.1, 0}))
		f.Pack(b[:], nil, RefOf(&other))
		if f.Near(a[:], b[:]) != want {
			t.Errorf("%v: want %v", other, want)
		}
	}
}

func TestInputsAreBoundedRelaxedAndCensored(t *testing.T) {
	type input struct {
		Gear uint8   `net:"min=1,max=5"`
		Aim  float32 `net:"step=0.5,max=90,hold"`
		Fire bool    `net:"press"`
		Bid  int16   `net:"server"`
	}
	in := mustCompile(t, gameOf[none, input]()).Input
	for want, change := range map[[4]int64]func([]int64){
		{5, 180, 7, 32767}:   func(w []int64) { in.Clamp(w) },
		{1, 999, 0, 0}:       in.Relax,
		{9, 999, 0, 1 << 20}: in.Release,
		{9, 999, 7, 0}:       in.Censor,
		{1, 0, 1, -4}:        func(w []int64) { in.Pack(w, RefOf(&input{0, float32(math.NaN()), true, -4})) },
	} {
		words := []int64{9, 999, 7, 1 << 20}
		change(words)
		if !slices.Equal(words, want[:]) {
			t.Errorf("got %v, want %v", words, want)
		}
	}
}

type (
	build struct {
		At    fixed.Vec2 `net:"step=1,min=0"`
		Units []float32  `net:"max=2000"`
	}
	blast build
)

func messagePlan(t testing.TB) *Plan {
	g := gameOf[none, none]()
	g.Commands, g.AdminCommands, g.Events = []any{build{}}, []any{shout{}}, []any{blast{}, phrases{}}
	return mustCompile(t, g)
}

type phrases struct {
	Words [][]string `net:"max=3"`
}

func TestMessagesTravelExactlyOrSayWhyNot(t *testing.T) {
	p, nan := messagePlan(t), []float32{float32(math.NaN())}
	sent := build{fixed.Vec2{X: fixed.Half}, []float32{0, 0.1}}
	data, err := p.Encode(sent, Command)
	if m, _ := p.Decode(data, AdminCommand|Event); err != nil || m != nil || !reflect.DeepEqual(p.Value(data), sent) {
		t.Errorf("got %v, %v", p.Value(data), err)
	}
	data, err = p.Encode(blast{fixed.Vec2{X: -1}, nan}, Event)
	if err != nil || !reflect.DeepEqual(p.Value(data), blast{Units: []float32{0}}) || nan[0] == 0 {
		t.Errorf("an event became %v, and its slice %v; %v", p.Value(data), nan, err)
	}
	if _, err := p.Encode(build{Units: nan}, Command); !errors.Is(err, ErrBounds) || !strings.Contains(err.Error(), "Units[0] is NaN") {
		t.Errorf("NaN in a command: %v", err)
	}
	refuse := func(value any) error { _, err := p.Encode(value, Command); return err }
	expectRefusals(t, map[string]error{
		"schema.shout is not in the game's Commands": refuse(shout{}),
		"*schema.build is not in":                    refuse(&build{}),
		"<nil> is not in":                            refuse(nil),
		"the limit is 4096":                          refuse(build{Units: slices.Repeat([]float32{0.1}, 1100)}),
	})
}

func FuzzDecode(f *testing.F) {
	p := messagePlan(f)
	for _, value := range []any{shout{}, blast{Units: []float32{1}}, phrases{[][]string{{"a", ""}, nil}}} {
		data, _ := p.Encode(value, AdminCommand|Event)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, r := p.Decode(data, Command|AdminCommand|Event); m != nil && m.Sanitize(r) {
			t.Errorf("it decoded a %s that is out of bounds", m.Name)
		}
	})
}

func TestASmallEventTakesThreeAllocationsEachWay(t *testing.T) {
	type fell struct {
		X, Y int64
		Kind uint8
	}
	g := gameOf[none, none]()
	g.Events = []any{fell{}}
	p, event := mustCompile(t, g), any(fell{1 << 40, -1, 3})
	var data []byte
	encode := testing.AllocsPerRun(10, func() { data, _ = p.Encode(event, Event) })
	decode := testing.AllocsPerRun(10, func() { event = p.Value(data) })
	if encode > 3 || decode > 3 || event != (fell{1 << 40, -1, 3}) {
		t.Errorf("%v allocations to encode and %v to decode %v", encode, decode, event)
	}
}
