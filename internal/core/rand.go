package core

import (
	"encoding/binary"
	"math/rand/v2"
)

// A Key is the secret behind a family of random streams, one for each tick.
type Key [24]byte

// Rand is one tick's stream under a key. ChaCha8 has a fixed specification, so
// its output is the same everywhere, and it gives away nothing of its key.
type Rand struct {
	source rand.ChaCha8
}

// Seed starts r at the beginning of the nth stream under key.
func Seed(r *Rand, key Key, n uint64) {
	var seed [32]byte
	copy(seed[:], key[:])
	binary.LittleEndian.PutUint64(seed[len(key):], n)
	r.source.Seed(seed)
}

// Next returns r's next 64 bits.
func Next(r *Rand) uint64 { return r.source.Uint64() }

// KeyOf returns the key of a match's own streams.
func KeyOf(seed uint64) Key {
	var k Key
	binary.LittleEndian.PutUint64(k[:], seed)
	return k
}

// For derives the key of p's streams, from which k cannot be recovered. It
// draws from a stream that no tick uses.
func (k Key) For(p Player) Key { return k.Derive(p, new(Rand)) }

// Derive is For without an allocation: it works in r, which it leaves of no use.
func (k Key) Derive(p Player, r *Rand) Key {
	Seed(r, k, 1<<63|uint64(p))
	var derived Key
	for i := 0; i < len(derived); i += 8 {
		binary.LittleEndian.PutUint64(derived[i:], Next(r))
	}
	return derived
}
