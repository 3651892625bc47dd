// Package warm loads memory into the processor's cache ahead of its use.
//
// A server that sleeps between ticks, or has many matches, finds each one's memory
// gone from the cache. Code that follows pointers then waits for one miss after
// another. Loads from a list do not depend on each other, so the processor overlaps
// them, and each costs about a tenth as much. Prefetch instructions do worse, since
// a processor may drop them when it is busy.
//
// Nothing here changes a result: a set that is out of date costs only time.
package warm

import (
	"reflect"
	"unsafe"
)

const (
	lineBytes = 64
	// maxSpan is the most that is loaded of one value. A processor streams a longer one
	// by itself.
	maxSpan = 4096
	// A set takes no more spans once it has maxLines, since they would push out the first.
	maxLines = 1 << 20 / lineBytes
)

// A Set is memory that is about to be used. It keeps that memory from being collected
// until Reset. The zero value is empty.
type Set struct {
	lines []*byte
	sum   byte // so that the compiler keeps the loads
}

// A Span is the memory of one value, or none.
type Span struct {
	start unsafe.Pointer
	size  uintptr
}

// Value returns the span of *p, or none if p is nil.
func Value[T any](p *T) Span { return Span{unsafe.Pointer(p), unsafe.Sizeof(*p)} }

// Fields returns the span of one struct's fields from first to last, or none if they
// are in the other order.
func Fields[F, L any](first *F, last *L) Span {
	from, to := uintptr(unsafe.Pointer(first)), uintptr(unsafe.Pointer(last))+unsafe.Sizeof(*last)
	return Span{unsafe.Pointer(first), to - min(from, to)}
}

// Slice returns the span of v's elements.
func Slice[T any](v []T) Span {
	return Span{unsafe.Pointer(unsafe.SliceData(v)), uintptr(len(v)) * unsafe.Sizeof(v[0])}
}

// Behind returns the span of what an interface points to, or none if it holds no pointer.
func Behind[T any](value T) Span {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer {
		return Span{v.UnsafePointer(), v.Type().Elem().Size()}
	}
	return Span{}
}

// Add adds spans to s.
func (s *Set) Add(spans ...Span) {
	for _, x := range spans {
		if x.start == nil || len(s.lines) >= maxLines {
			continue
		}
		for at := uintptr(0); at < min(x.size, maxSpan); at += lineBytes - (uintptr(x.start)+at)%lineBytes {
			s.lines = append(s.lines, (*byte)(unsafe.Add(x.start, at)))
		}
	}
}

// List returns the span of the set's own list, which Load must read first.
func (s *Set) List() Span { return Slice(s.lines) }

// Reset empties s.
func (s *Set) Reset() {
	clear(s.lines)
	s.lines = s.lines[:0]
}

// Load brings the set into the cache. Other goroutines may be writing to its memory:
// single bytes are read, which cannot tear, and nothing depends on their values.
//
//go:norace
//go:noinline
func (s *Set) Load() {
	var sum byte
	for _, line := range s.lines {
		sum += *line
	}
	s.sum = sum
}

// Flush loads the set and empties it.
func (s *Set) Flush() {
	s.Load()
	s.Reset()
}

// Now loads spans, as Load would. It suits memory that moves too often to be listed. The misses
// of a few calls in a row overlap, if little else is done between them.
//
//go:norace
//go:noinline
func Now(spans ...Span) (sum byte) {
	for _, x := range spans {
		if x.start == nil || x.size == 0 {
			continue
		}
		last := min(x.size, maxSpan) - 1
		for at := uintptr(0); at < last; at += lineBytes {
			sum += *(*byte)(unsafe.Add(x.start, at))
		}
		sum += *(*byte)(unsafe.Add(x.start, last))
	}
	return sum
}
