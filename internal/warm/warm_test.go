package warm

import (
	"testing"
	"unsafe"
)

func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

func TestASetNamesEachLineOfASpanOnceAndNothingOutside(t *testing.T) {
	memory := make([]byte, 3*maxSpan)
	for from := range 2 * lineBytes {
		for _, size := range []int{1, 2, lineBytes - 1, lineBytes, lineBytes + 1, 1000, maxSpan, 2 * maxSpan} {
			var s Set
			s.Add(Slice(memory[from : from+size]))
			first, last := address(&memory[from]), address(&memory[from+min(size, maxSpan)-1])
			if want := int(last/lineBytes-first/lineBytes) + 1; len(s.lines) != want {
				t.Fatalf("%d bytes from %d: %d lines, want %d", size, from, len(s.lines), want)
			}
			for i, line := range s.lines {
				if at := address(line); at < first || at > last || at/lineBytes != first/lineBytes+uintptr(i) {
					t.Fatalf("%d bytes from %d: load %d is at %d", size, from, i, at-first)
				}
			}
		}
	}
}

func TestSpans(t *testing.T) {
	var v struct {
		a int64
		b [3]int32
		c byte
		d int64
	}
	for name, c := range map[string]struct {
		got         Span
		start, size uintptr
	}{
		"a value":    {Value(&v.b), address(&v.b), 12},
		"fields":     {Fields(&v.b, &v.c), address(&v.b), 13},
		"a slice":    {Slice(v.b[1:]), address(&v.b[1]), 8},
		"a pointer":  {Behind(&v.d), address(&v.d), 8},
		"no pointer": {Behind(v.a), 0, 0},
	} {
		if uintptr(c.got.start) != c.start || c.got.size != c.size {
			t.Errorf("%s: %d bytes at %p, want %d at %#x", name, c.got.size, c.got.start, c.size, c.start)
		}
	}
}

func TestNothingIsLoadedOfWhatIsNilEmptyOrBackward(t *testing.T) {
	var v struct{ a, b, c int64 }
	var s Set
	s.Add(Value((*int)(nil)), Slice([]int(nil)), Slice(make([]int, 0, 4)), Slice(make([]struct{}, 4)), Behind(error(nil)), Fields(&v.c, &v.a))
	if len(s.lines) != 0 {
		t.Errorf("%d lines", len(s.lines))
	}
}

func TestASetIsBounded(t *testing.T) {
	var s Set
	for memory := make([]byte, maxSpan); len(s.lines) < maxLines; {
		s.Add(Slice(memory))
	}
	before := len(s.lines)
	if s.Add(Value(new(int))); len(s.lines) != before {
		t.Errorf("a set of %d lines took more", before)
	}
}

func TestNowReadsEachLineOfASpanAndNothingOutside(t *testing.T) {
	memory := make([]byte, 4*lineBytes)
	for from := range lineBytes {
		for size := range 2*lineBytes + 2 {
			read := map[uintptr]bool{}
			for i := range memory {
				memory[i] = 1
				if Now(Slice(memory[from:from+size]), Value((*int)(nil))) != 0 {
					if read[address(&memory[i])/lineBytes] = true; i < from || i >= from+size {
						t.Fatalf("%d bytes from %d: byte %d was read", size, from, i)
					}
				}
				memory[i] = 0
			}
			var s Set
			if s.Add(Slice(memory[from : from+size])); len(read) != len(s.lines) {
				t.Fatalf("%d bytes from %d: %d lines were read, want %d", size, from, len(read), len(s.lines))
			}
		}
	}
}

// The race detector must let this pass.
func TestLoadingMemoryThatIsBeingWritten(t *testing.T) {
	memory, done := make([]byte, 1000), make(chan struct{})
	var s Set
	s.Add(Slice(memory))
	go func() {
		defer close(done)
		clear(memory)
	}()
	Now(Slice(memory), s.List())
	s.Flush()
	if <-done; len(s.lines) != 0 || s.lines[:1][0] != nil {
		t.Error("a set that was flushed still holds memory")
	}
}
