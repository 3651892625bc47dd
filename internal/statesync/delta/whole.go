package delta

import (
	"math"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/wire"
)

// A sender's first snapshot may go whole, inside a reliable message, as two lists with a 1 bit
// before each item and a 0 bit at the end: its oversize rows, as blobs, and its pieces.

// wholePieceBits is the size of those pieces.
const wholePieceBits = 8 << 14

// WriteWhole is Write for such a snapshot, which it takes to have arrived. It reports false if
// it is so large that rows were left out.
func (s *Sender) WriteWhole(e *Encoder, w *bits.Writer) bool {
	stream := s.stream
	s.stream = inline{w}
	pieces, limited := s.Write(e, Limits{First: wholePieceBits, Rest: wholePieceBits, Budget: 1 << 29})
	s.stream = stream
	w.Flag(false)
	for i := range pieces {
		w.Flag(true)
		w.Append(&pieces[i].Bits)
	}
	w.Flag(false)
	s.Ack(s.snapshot, Range{Hi: endKey})
	return !limited
}

// inline is a Stream that puts oversize rows in a list. Their mark is 0, which any stream has delivered.
type inline struct{ w *bits.Writer }

func (in inline) Post(_ wire.Kind, body []byte) uint64 {
	in.w.Flag(true)
	in.w.Blob(body)
	return 0
}

func (inline) Delivered(uint64) bool { return true }

func (inline) Unsent() int { return 0 }

// ReadWhole undoes WriteWhole, or fails r.
func (d *Receiver) ReadWhole(r *bits.Reader, snapshot uint64) {
	for r.Flag() {
		row := bits.NewReader(r.Blob(nil, math.MaxInt32))
		d.ReadOversizeRow(&row)
		if row.Failed() {
			r.Fail()
		}
	}
	for r.Flag() {
		if !d.Read(r, snapshot) {
			r.Fail()
		}
	}
}
