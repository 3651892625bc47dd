package packetcipher

// windowSize is how many of the latest sequence numbers a window remembers.
const windowSize = 1024

// A window tells new sequence numbers from repeated ones. The zero value has
// seen none.
type window struct {
	end  uint64                  // one past the highest number seen
	seen [windowSize / 64]uint64 // a ring of bits for the numbers just below end
}

// fresh reports whether n is certain not to have been marked.
func (w *window) fresh(n uint32) bool {
	if uint64(n) >= w.end {
		return true
	}
	word, bit := w.place(uint64(n))
	return w.end-uint64(n) <= windowSize && *word&bit == 0
}

// mark records a fresh n, and reports whether it is the highest so far.
func (w *window) mark(n uint32) (highest bool) {
	highest = uint64(n) >= w.end
	if highest {
		for skipped := range min(uint64(n)-w.end, windowSize) {
			word, bit := w.place(w.end + skipped)
			*word &^= bit
		}
		w.end = uint64(n) + 1
	}
	word, bit := w.place(uint64(n))
	*word |= bit
	return highest
}

func (w *window) place(n uint64) (word *uint64, bit uint64) {
	return &w.seen[n%windowSize/64], 1 << (n % 64)
}
