package delta

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/statesync/huffman"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/sim"
)

// noMeter keeps a reader off its fast path.
type noMeter struct{}

func (noMeter) Field(*history.Lane, int, int) {}

// widths has a table for each way in which a row can meet or miss a fast path.
type widths struct {
	One    sim.Table[struct{ A int64 }]
	Five   sim.Table[struct{ A [5]int64 }]
	Eight  sim.Table[struct{ A [8]int64 }]
	Nine   sim.Table[struct{ A [9]int64 }]
	Twenty sim.Table[struct{ A, B [10]int64 }]
	Named  sim.Table[struct {
		A    [2]int64
		Name string `net:"max=4"`
	}]
}

func widthsStore(t *testing.T) *history.Store {
	plan, err := schema.Compile(sim.Game[widths, struct{}]{Name: "widths", Step: func(*widths, *sim.Tick[widths, struct{}]) {}})
	if err != nil {
		t.Fatal(err)
	}
	return history.NewStore(plan, pace.Cadence{Rate: 50, SendRate: 20}, false)
}

func randomCode(d *rand.Rand, symbols int) *huffman.Code {
	counts := make([]uint32, symbols)
	for i := range counts {
		counts[i] = d.Uint32N(1 << d.IntN(12))
	}
	return huffman.Fit(counts)
}

// randomModel gives every field and context a code of its own, so that using the wrong one shows.
func randomModel(d *rand.Rand, l *history.Lane) *laneModel {
	m := stockLane(l)
	m.setOps(randomCode(d, opCount))
	for g := range m.masks {
		m.masks[g] = randomCode(d, opRun)
	}
	for i := range m.fields {
		m.gains[i] = d.Int64N(maxGain + 1)
		for context := range m.fields[i].classes {
			m.fields[i].classes[context] = randomCode(d, classes)
		}
	}
	return m
}

// fill gives a lane rows that have changed at random up to a snapshot.
func fill(d *rand.Rand, s *history.Store, l *history.Lane, snapshots uint64) {
	versions := make([]history.Version, 100)
	for i := range versions {
		versions[i].Words = make([]int64, l.Width())
		versions[i].Tail = bytes.Repeat([]byte{0, 0, 0, 0}, l.Form.Sections())
		l.Merge([]*history.Row{s.NewRow(l, core.ID(i+1), 1)})
	}
	for snapshot := uint64(1); snapshot <= snapshots; snapshot++ {
		l.Open(snapshot, 0)
		for i, r := range l.Rows {
			v, size := &versions[i], []int{0, 3, 3, 8, 26, 63}[i%6]
			for k := 0; size > 0 && k < l.Width()-1; k++ {
				if d.IntN(1+i%5) == 0 {
					v.Words[k] += int64(d.Uint64()) >> (63 - d.IntN(size+1))
				}
			}
			switch d.IntN(60) {
			case 0:
				v.Words[l.Width()-1] = int64(d.IntN(3))
			case 1:
				v.Tail = bytes.Repeat([]byte{1, 0, 0, 0, byte('a' + d.IntN(3))}, l.Form.Sections())
			}
			r.Record(snapshot, *v)
		}
	}
}

func TestFastPathsAgreeWithTheReferenceCoder(t *testing.T) {
	const snapshot = 14
	var runs, shorts, longs int
	for seed := range uint64(12) {
		d, store := rand.New(rand.NewPCG(seed, 0)), widthsStore(t)
		for _, l := range store.Lanes[store.Group:] {
			fill(d, store, l, snapshot)
			m, last := randomModel(d, l), uint8(1+d.IntN(5))
			a := ages{last, last + uint8(1+d.IntN(6))}
			cache := &codeCache{
				key: codeKey{ages: a}, snapshot: snapshot, ratio: ratioOf(store.Cadence, snapshot, a), codes: make([]shortCode, len(store.Slots)),
			}
			var short shortCoder
			var wide wideCoder
			wide.aim(m, store.Cadence, snapshot, a)
			narrow := len(m.masks) == 0
			if narrow {
				short.code(cache, l, m, l.Rows)
			}
			for _, row := range l.Rows {
				var b basis
				new(ratioCache).basis(&b, store.Cadence, row, snapshot, a)
				v := row.Version(snapshot)
				op, want := referenceCode(l, m, v, &b)
				checkWide(t, &wide, l, row, op, &want)
				var got bits.Writer
				switch c := cache.codes[row.Slot]; {
				case c == long || !narrow:
					longs++
					if l.Plain() && op <= opRun && want.Len() <= maxShortBits {
						t.Fatalf("seed %d: the fast path leaves out a row of %d bits", seed, want.Len())
					}
					got = want
				case c == 0:
					runs++
				default:
					shorts++
					got.Write(c.bits(), c.length())
				}
				if got.Len() != want.Len() || !bytes.Equal(got.Bytes(), want.Bytes()) {
					t.Fatalf("seed %d: the fast path wrote %x, and the reference %x", seed, got.Bytes(), want.Bytes())
				}
				checkReaders(t, l, m, &b, &want, v)
				checkGuess(t, &short.extrapolator, row, m, &b)
			}
		}
	}
	if min(runs, shorts, longs) < 500 {
		t.Errorf("there were only %d runs, %d short codes and %d long ones", runs, shorts, longs)
	}
}

func checkWide(t *testing.T, c *wideCoder, l *history.Lane, row *history.Row, wantOp int, want *bits.Writer) {
	t.Helper()
	var rest, got bits.Writer
	op := c.code(&rest, l, row)
	if op != opRun {
		c.model.ops.Write(&got, op)
	}
	got.Append(&rest)
	if op != wantOp || op != opExtra && (got.Len() != want.Len() || !bytes.Equal(got.Bytes(), want.Bytes())) {
		t.Fatalf("the wide path wrote %d and %x, and the reference %d and %x", op, got.Bytes(), wantOp, want.Bytes())
	}
}

// referenceCode returns a row's operation and all its bits, which are none for opRun.
func referenceCode(l *history.Lane, m *laneModel, v history.Version, b *basis) (op int, w bits.Writer) {
	var c rowCoder
	op = c.opFor(m, v, b)
	if op != opRun {
		m.ops.Write(&w, op)
		c.write(&w, l, m, op, v, b)
	}
	return op, w
}

func checkReaders(t *testing.T, l *history.Lane, m *laneModel, b *basis, w *bits.Writer, want history.Version) {
	t.Helper()
	for _, c := range []rowReader{{meter: noMeter{}}, {}} {
		r, op := bits.NewReader(w.Bytes()), opRun
		if w.Len() > 0 {
			op = m.ops.Read(&r)
		}
		c.start(l)
		c.read(&r, m, op, b)
		if r.Pos() != w.Len() || !slices.Equal(c.Words, want.Words) || !bytes.Equal(c.Tail, want.Tail) {
			t.Fatalf("fast: %v: read %v in %d bits, want %v in %d", c.meter == nil, c.Version, r.Pos(), want, w.Len())
		}
	}
}

func checkGuess(t *testing.T, x *extrapolator, row *history.Row, m *laneModel, b *basis) {
	t.Helper()
	if !x.quick {
		return
	}
	var words history.Narrow
	x.guess(&words, x.lane.Narrow(row.RecentPlace(x.last)), x.lane.Narrow(row.RecentPlace(x.before)))
	for i, gain := range m.gains {
		if words[i] != b.guess(i, gain) {
			t.Fatalf("the fast guess for field %d is %d, want %d", i, words[i], b.guess(i, gain))
		}
	}
}

// The bits are worked out from the description in row.go.
func TestTheReferenceCoderWritesTheFormat(t *testing.T) {
	store := widthsStore(t)
	l := store.Lanes[slices.IndexFunc(store.Lanes, func(l *history.Lane) bool { return l.Width() == 10 })]
	m := randomModel(rand.New(rand.NewPCG(1, 0)), l)
	m.gains = []int64{4, 2, 0, 4, 4, 4, 4, 4, 4}
	b := basis{before: make([]int64, 10), last: []int64{10, 10, 10, 0, 0, 0, 0, 0, 0, 0}, ratio: ratioOne}
	// The guesses are 20, 15, 10 and zeros.
	op, got := referenceCode(l, m, history.Version{Words: []int64{20, 10, 16, 0, 0, 0, 0, 0, 1, 0}}, &b)

	var want bits.Writer
	m.ops.Write(&want, 0b110)
	m.fields[1].classes[0].Write(&want, 3)
	want.Write(0b011, 3) // -5: twice 5, plus 1 for the sign, is 0b1011
	m.fields[2].classes[3].Write(&want, 3)
	want.Write(0b100, 3) // 6: twice that is 0b1100
	m.masks[0].Write(&want, 0b1)
	m.fields[8].classes[3].Write(&want, 1)
	want.Write(0, 1) // 1: only a sign
	if op != 0b110 || got.Len() != want.Len() || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("got operation %b and %x, want %x", op, got.Bytes(), want.Bytes())
	}
}
