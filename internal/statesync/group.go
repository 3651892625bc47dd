package statesync

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/statesync/delta"
	"github.com/entrain/entrain/internal/view/history"
)

// A group is the exact images of the rows that one client predicts, at one tick,
// in the order of a snapshot.
type group struct {
	keys    []delta.Key
	words   []int64
	tails   []byte
	scratch []byte
}

func (g *group) reset() { g.keys, g.words, g.tails = g.keys[:0], g.words[:0], g.tails[:0] }

func (g *group) add(lane int, id core.ID, v history.Version) {
	g.keys = append(g.keys, delta.Key{Lane: lane, ID: id})
	g.words, g.tails = append(g.words, v.Words...), append(g.tails, v.Tail...)
}

func (g *group) hash() uint16 {
	b := g.scratch[:0]
	for _, k := range g.keys {
		b = binary.LittleEndian.AppendUint64(b, uint64(k.ID))
	}
	for _, w := range g.words {
		b = binary.LittleEndian.AppendUint64(b, uint64(w))
	}
	b = append(b, g.tails...)
	g.scratch = b
	return uint16(xxh3.Hash(b))
}

// matches reports whether two groups have the same rows and, unless it has to be
// exact, no number that differs by half a step.
func (g *group) matches(o *group, lanes []*history.Lane, exact bool) bool {
	if !slices.Equal(g.keys, o.keys) || !bytes.Equal(g.tails, o.tails) {
		return false
	}
	if exact {
		return slices.Equal(g.words, o.words)
	}
	at := 0
	for _, k := range g.keys {
		meta := at + lanes[k.Lane].Width() - 1
		if g.words[meta] != o.words[meta] || !lanes[k.Lane].Form.Near(g.words[at:], o.words[at:]) {
			return false
		}
		at = meta + 1
	}
	return true
}
