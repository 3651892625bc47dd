package history

import (
	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// The hash of a client's group is the sum of its rows' hashes. Only the lanes of the group have any.

// HashOf returns the hash of a row with a version.
func (l *Lane) HashOf(id core.ID, v Version) uint64 {
	sum := schema.Mix(schema.Mix(xxh3.Hash(v.Tail), uint64(l.Table)<<8|uint64(l.Audience)), uint64(id))
	for _, word := range v.Words {
		sum = schema.Mix(sum, uint64(word))
	}
	return schema.Mix(sum, 0)
}

// Hash returns the row's hash in a snapshot.
func (r *Row) Hash(snapshot uint64) uint64 {
	if r.asleep {
		return r.hash
	}
	return r.lane.HashOf(r.ID, r.Version(snapshot))
}

// Hash returns the sum for the rows of a snapshot that covers the lane, and is not before its floor.
func (l *Lane) Hash(snapshot uint64) uint64 {
	sum := l.sleepHash
	for r := range l.Awake {
		if r.Has(snapshot) {
			sum += r.Hash(snapshot)
		}
	}
	return sum
}
