package core

import (
	"math/bits"
	"slices"
	"sync/atomic"
)

// A Bitset is a set of positions in a table. A second level marks the words that are not
// zero, so a pass over it costs what it holds. The zero value has room for nothing.
type Bitset struct {
	words, summary []uint32
	moved          []int // scratch
}

const wordBits = 32

// Grow makes room for the positions below n.
func (s *Bitset) Grow(n int) {
	if words := n/wordBits + 1; words > len(s.words) {
		s.words = append(s.words, make([]uint32, words-len(s.words))...)
		s.summary = append(s.summary, make([]uint32, words/wordBits+1-len(s.summary))...)
	}
}

// Add adds a position that there is room for. Several goroutines may add at once.
func (s *Bitset) Add(i int) {
	word, bit := uint(i)/wordBits, uint32(1)<<(uint(i)%wordBits)
	if atomic.LoadUint32(&s.words[word])&bit == 0 && atomic.OrUint32(&s.words[word], bit) == 0 {
		atomic.OrUint32(&s.summary[word/wordBits], 1<<(word%wordBits))
	}
}

// Remove removes a position that there is room for.
func (s *Bitset) Remove(i int) {
	word := uint(i) / wordBits
	s.words[word] &^= 1 << (uint(i) % wordBits)
	if s.words[word] == 0 {
		s.summary[word/wordBits] &^= 1 << (word % wordBits)
	}
}

// Next returns the first position at or after from, or -1.
func (s *Bitset) Next(from int) int {
	word := from / wordBits
	if word >= len(s.words) {
		return -1
	}
	if rest := s.words[word] >> (uint(from) % wordBits); rest != 0 {
		return from + bits.TrailingZeros32(rest)
	}
	group := word / wordBits
	later := s.summary[group] &^ (2<<(uint(word)%wordBits) - 1)
	if later == 0 {
		n := slices.IndexFunc(s.summary[group+1:], func(w uint32) bool { return w != 0 })
		if n < 0 {
			return -1
		}
		group += 1 + n
		later = s.summary[group]
	}
	word = group*wordBits + bits.TrailingZeros32(later)
	return word*wordBits + bits.TrailingZeros32(s.words[word])
}

// From yields the positions at or after from, in order. The loop may remove them.
func (s *Bitset) From(from int) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for i := s.Next(from); i >= 0 && yield(i); {
			i = s.Next(i + 1)
		}
	}
}

// DeleteAt follows the function of that name: it drops some positions, and moves the later ones down.
func (s *Bitset) DeleteAt(at []int) {
	if len(at) == 0 {
		return
	}
	n := 0
	for i := range s.From(at[0]) {
		s.Remove(i)
		for n < len(at) && at[n] < i {
			n++
		}
		if n == len(at) || at[n] != i {
			s.put(i - n)
		}
	}
}

// InsertAt undoes DeleteAt, and adds the positions. There must be room.
func (s *Bitset) InsertAt(at []int) {
	if len(at) == 0 {
		return
	}
	s.moved = append(s.moved[:0], at...)
	n := 0
	for i := range s.From(at[0]) {
		s.Remove(i)
		for n < len(at) && at[n] <= i+n {
			n++
		}
		s.moved = append(s.moved, i+n)
	}
	for _, i := range s.moved {
		s.put(i)
	}
}

// put is Add for one goroutine.
func (s *Bitset) put(i int) {
	word := uint(i) / wordBits
	s.words[word] |= 1 << (uint(i) % wordBits)
	s.summary[word/wordBits] |= 1 << (word % wordBits)
}
