// Package stored is the encoding that saves and replays share: varints, a
// [Shape] that describes a type by its fields' names, and values of that shape.
//
// Files outlive releases, so it shares no code with the wire, and nothing in it
// depends on how package schema flattens a type. It is specified in docs/formats.md.
package stored

import (
	"encoding/binary"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/wire"
)

// A Reader reads bytes from anywhere. Once it has failed it gives zeros.
type Reader struct {
	rest   []byte
	failed bool
}

// NewReader returns a Reader of b.
func NewReader(b []byte) *Reader { return &Reader{rest: b} }

// Fail marks the bytes as malformed.
func (r *Reader) Fail() { r.rest, r.failed = nil, true }

// Failed reports whether the bytes were malformed or too few.
func (r *Reader) Failed() bool { return r.failed }

// Done reports whether all the bytes have been read, without failure.
func (r *Reader) Done() bool { return !r.failed && len(r.rest) == 0 }

// Left returns the number of bytes that remain.
func (r *Reader) Left() int { return len(r.rest) }

// Uint reads a varint.
func (r *Reader) Uint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

// Int reads a zigzag varint.
func (r *Reader) Int() int64 {
	u := r.Uint()
	return int64(u>>1) ^ -int64(u&1)
}

// UpTo reads a varint that may be at most limit.
func (r *Reader) UpTo(limit uint64) uint64 {
	v := r.Uint()
	if v > limit {
		r.Fail()
		return 0
	}
	return v
}

// Count reads the length of a list whose items take at least a byte each.
func (r *Reader) Count(limit int) int { return int(r.UpTo(uint64(min(limit, len(r.rest))))) }

// Bytes reads n bytes, without copying them.
func (r *Reader) Bytes(n int) []byte {
	if n > len(r.rest) {
		r.Fail()
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Blob reads a length and a copy of so many bytes, which is nil if there are none.
func (r *Reader) Blob(limit int) []byte { return append([]byte(nil), r.Bytes(r.Count(limit))...) }

// Text reads a blob as a string.
func (r *Reader) Text() string { return string(r.Bytes(r.Count(len(r.rest)))) }

// Player reads a player, or 0 for the server.
func (r *Reader) Player() core.Player { return core.Player(r.UpTo(1<<32 - 1)) }

// Identity undoes AppendIdentity. Those of a first format have no team.
func (r *Reader) Identity(hasTeam bool) core.Identity {
	id := core.Identity{
		Account: string(r.Blob(wire.MaxIdentity)), Name: string(r.Blob(wire.MaxIdentity)), Data: r.Blob(wire.MaxIdentity),
	}
	if hasTeam {
		id.Team = int(r.UpTo(core.MaxSeats))
	}
	return id
}

// AppendUint appends a number that is not negative as a varint.
func AppendUint[N ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](b []byte, n N) []byte {
	return binary.AppendUvarint(b, uint64(n))
}

// AppendBool appends 0 or 1.
func AppendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

// AppendBlob appends a length and the bytes.
func AppendBlob[B string | []byte](b []byte, blob B) []byte {
	return append(AppendUint(b, len(blob)), blob...)
}

// AppendIdentity appends id as three blobs and the team.
func AppendIdentity(b []byte, id core.Identity) []byte {
	return AppendUint(AppendBlob(AppendBlob(AppendBlob(b, id.Account), id.Name), id.Data), id.Team)
}
