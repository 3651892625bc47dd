// Package antireplay tells new sequence numbers from repeated ones.
package antireplay

// windowSize is how many of the latest sequence numbers a window remembers.
const windowSize = 1024

// A Window remembers which of the latest numbers it has seen. The zero value has
// seen none.
type Window struct {
	end  uint64                  // one past the highest number seen
	seen [windowSize / 64]uint64 // a ring of bits for the numbers just below end
}

// Fresh reports whether n is certain not to have been marked.
func (w *Window) Fresh(n uint64) bool {
	if n >= w.end {
		return true
	}
	word, bit := w.place(n)
	return w.end-n <= windowSize && *word&bit == 0
}

// Mark records a fresh n, and reports whether it is the highest so far.
func (w *Window) Mark(n uint64) (highest bool) {
	highest = n >= w.end
	if highest {
		w.forget(w.end, min(n-w.end, windowSize))
		w.end = n + 1
	}
	word, bit := w.place(n)
	*word |= bit
	return highest
}

// forget clears count bits a word at a time, so that a peer that skips numbers costs little.
func (w *Window) forget(from, count uint64) {
	for count > 0 {
		word, bit := w.place(from)
		run := min(count, 64-from%64)
		*word &^= bit<<run - bit
		from, count = from+run, count-run
	}
}

func (w *Window) place(n uint64) (word *uint64, bit uint64) {
	return &w.seen[n%windowSize/64], 1 << (n % 64)
}
