package bits

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// writeAny writes something at random, and returns a check that reads it back.
func writeAny(w *Writer, rng *rand.Rand) func(*Reader) bool {
	v, n := rng.Uint64()>>rng.UintN(65), rng.UintN(65)
	switch rng.IntN(7) {
	case 0:
		w.Low(v, n)
		return func(r *Reader) bool { return r.Low(n) == v&(1<<n-1) }
	case 1:
		w.Uint(v)
		return func(r *Reader) bool { return r.Uint() == v }
	case 2:
		w.Wide(v)
		return func(r *Reader) bool { return r.Wide() == v }
	case 3:
		w.Int(-int64(v))
		return func(r *Reader) bool { return r.Int() == -int64(v) }
	case 4:
		blob := bytes.Repeat([]byte{byte(v), 0xFF, 1}, int(n/4))
		w.Blob(blob)
		return func(r *Reader) bool { return bytes.Equal(r.Blob(nil, len(blob)), blob) }
	case 5:
		var inner Writer
		check := writeAny(&inner, rng)
		w.Append(&inner)
		return check
	}
	w.Flag(v%2 == 0)
	return func(r *Reader) bool { return r.Flag() == (v%2 == 0) }
}

func TestWhatIsWrittenAndNotTakenBackIsRead(t *testing.T) {
	var w Writer
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 3000 {
		w.Reset()
		var checks []func(*Reader) bool
		for range rng.IntN(20) {
			mark := w.Len()
			if check := writeAny(&w, rng); rng.IntN(5) == 0 {
				w.Truncate(mark)
			} else {
				checks = append(checks, check)
			}
		}
		r := NewReader(slices.Clone(w.Bytes()))
		for i, check := range checks {
			if !check(&r) || r.Failed() {
				t.Fatalf("round %d: item %d differs", round, i)
			}
		}
		if r.Pos() != w.Len() || r.Left() > 7 || r.Peek() != 0 {
			t.Fatalf("round %d: read %d of %d bits, and then %b", round, r.Pos(), w.Len(), r.Peek())
		}
	}
}

func TestBadStreamsFailAndStayFailed(t *testing.T) {
	var huge Writer
	huge.Wide(math.MaxInt32)
	for name, c := range map[string]struct {
		data []byte
		read func(*Reader)
	}{
		"past the end":    {[]byte{1}, func(r *Reader) { r.Read(9) }},
		"endless length":  {make([]byte, 100), func(r *Reader) { r.Uint() }},
		"above its limit": {[]byte{0b100}, func(r *Reader) { r.Count(1) }},
		"negative limit":  {[]byte{1}, func(r *Reader) { r.Count(-1) }},
		"huge blob":       {huge.Bytes(), func(r *Reader) { r.Blob(nil, math.MaxInt32) }},
	} {
		r := NewReader(c.data)
		c.read(&r)
		if !r.Failed() || r.Flag() || r.Wide() != 0 || len(r.Raw(nil, 1)) != 0 || !r.Failed() || r.Left() != 0 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestUnwrapFindsTheNearestNumber(t *testing.T) {
	for _, near := range []uint64{0, 5, 1<<16 - 1, 1<<32 - 1, 1 << 32} {
		for _, d := range []int64{-32768, -6, -1, 0, 1, 32767} {
			want := int64(near) + d
			if want < 0 {
				want += 1 << 16
			}
			if got := Unwrap(uint64(want)&0xFFFF, 16, near); got != uint64(want) {
				t.Errorf("near %d: got %d, want %d", near, got, want)
			}
		}
	}
}

func FuzzDropZeros(f *testing.F) {
	for _, seed := range []string{"", "\x00\x00\x00\x00\x00\x00\x00\x00\x01", "\x03\x05ab", "\xff\xff\xff\xff\x07"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		packed := DropZeros(nil, data)
		if got, ok := RestoreZeros(nil, packed, len(data)); !ok || !bytes.Equal(got, data) {
			t.Errorf("came back as %q", got)
		}
		if _, ok := RestoreZeros(nil, packed[:len(packed)-1], len(data)); ok {
			t.Error("took a cut copy")
		}
		if got, _ := RestoreZeros(nil, data, math.MaxInt32); len(got) > 8*len(data) {
			t.Errorf("grew to %d bytes", len(got))
		}
	})
}

func TestSpliceCopiesAnyBitsToAnyPlace(t *testing.T) {
	src := make([]byte, 40)
	_, _ = rand.NewChaCha8([32]byte{}).Read(src)
	for before := range uint(9) {
		for from := range 17 {
			for n := range 8*len(src) - from + 1 {
				var got, want Writer
				got.Write(1<<before-1, before)
				want.Write(1<<before-1, before)
				got.Splice(src, from, n)
				for i := from; i < from+n; i++ {
					want.Write(uint64(src[i/8]>>(i%8)&1), 1)
				}
				got.Flag(true)
				want.Flag(true)
				if got.Len() != want.Len() || !bytes.Equal(got.Bytes(), want.Bytes()) {
					t.Fatalf("%d bits from %d, after %d: got %x, want %x", n, from, before, got.Bytes(), want.Bytes())
				}
			}
		}
	}
}

func BenchmarkSplice(b *testing.B) {
	var w Writer
	src := make([]byte, 1100)
	for b.Loop() {
		w.Reset()
		w.Write(0, 3)
		w.Raw(src)
	}
}

func TestAReaderOfAnyLengthGivesItsBitsAndThenZeros(t *testing.T) {
	data := []byte("the quick brown fox")
	for size := range len(data) + 1 {
		for pos := range 8*size + 80 {
			var want uint64
			for i := 0; i < MaxRun && pos+i < 8*size; i++ {
				want |= uint64(data[(pos+i)/8]>>((pos+i)%8)&1) << i
			}
			r := NewReader(data[:size])
			r.Skip(uint(pos))
			if r.Read(MaxRun) != want {
				t.Fatalf("%d bytes are misread from bit %d", size, pos)
			}
		}
	}
}
