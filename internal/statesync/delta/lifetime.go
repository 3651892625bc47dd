package delta

import (
	"iter"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/view/history"
)

// A row that moves between two snapshots may also come or go between them. Notes beside the
// pieces tell of that, in the first history.Repeats snapshots after it:
//
//	note      lane (Uint), ID, and 1 bit that is set for a birth
//	birth     for each field that blends, its first word less its word in this snapshot (Wide, zigzag)
//	removal   how many ticks before this snapshot's it was (Uint)
//
// They are not acknowledged. A client without one draws the row still until its first
// snapshot, or moving on until its last.

// Notes yields the notes for the rows that have been selected, in the lanes from the given one on.
// Each is valid until the next. A birth is left out if hidden, which may be nil, says so.
func (s *Sender) Notes(e *Encoder, firstLane int, hidden func(lane int, id core.ID) bool) iter.Seq[*bits.Writer] {
	return func(yield func(*bits.Writer) bool) {
		for _, k := range s.lapsed {
			if k.Lane >= firstLane && s.writeRemoval(&e.note, k) && !yield(&e.note) {
				return
			}
		}
		for lane := firstLane; lane < len(s.lanes); lane++ {
			entries := s.lanes[lane]
			for i := len(entries) - 1; s.store.Lanes[lane].Interpolated && i >= 0 && entries[i].id.Birth() > s.toldTick; i-- {
				x := &entries[i]
				if x.state != unwanted && (hidden == nil || !hidden(lane, x.id)) && s.writeBirth(&e.note, lane, s.store.Slots[x.slot]) && !yield(&e.note) {
					return
				}
			}
		}
	}
}

func (s *Sender) beginNote(w *bits.Writer, k Key, birth bool) {
	w.Reset()
	w.Uint(uint64(k.Lane))
	writeID(w, k.ID, 0, s.store.Cadence.Tick(s.snapshot))
	w.Flag(birth)
}

// writeRemoval writes a note, and reports whether there is need for it.
func (s *Sender) writeRemoval(w *bits.Writer, k Key) bool {
	now, tick := s.store.Cadence.Tick(s.snapshot), s.store.Lanes[k.Lane].Removal(k.ID, s.snapshot)
	if tick <= s.toldTick || tick >= now {
		return false
	}
	s.beginNote(w, k, false)
	w.Uint(now - tick)
	return true
}

// writeBirth is writeRemoval for a row that is new.
func (s *Sender) writeBirth(w *bits.Writer, lane int, row *history.Row) (moved bool) {
	l := s.store.Lanes[lane]
	first, now := history.Version{Words: s.store.Birth(l, row.ID, s.snapshot)}, row.Version(s.snapshot)
	if first.Words == nil || first.Meta().Warps != now.Meta().Warps {
		return false
	}
	s.beginNote(w, Key{lane, row.ID}, true)
	for i, f := range l.Form.Fields {
		if f.Moves() {
			w.Wide(bits.Zigzag(first.Words[i] - now.Words[i]))
			moved = moved || first.Words[i] != now.Words[i]
		}
	}
	return moved && w.Len() <= maxRowBits
}

// maxPendingWords bounds the births that wait for their rows.
const maxPendingWords = 1 << 20

// births are the notes of one snapshot that wait for the pieces with their rows.
type births struct {
	snapshot uint64
	keys     []Key
	words    []int64 // for each, what to add to its row's
}

// ReadNote takes in a note of a snapshot.
func (d *Receiver) ReadNote(r *bits.Reader, snapshot uint64) {
	now := d.store.Cadence.Tick(snapshot)
	k := Key{r.Count(len(d.store.Lanes) - 1), readID(r, 0, now)}
	if r.Failed() || !d.store.Lanes[k.Lane].Interpolated || k.ID.Birth() > now {
		r.Fail()
		return
	}
	l, b := d.store.Lanes[k.Lane], &d.births
	if !r.Flag() {
		if age := r.Uint(); age < now && !r.Failed() && l.Find(k.ID) != nil {
			d.store.NoteRemoval(l, k.ID, now-age)
		}
		return
	}
	if snapshot > b.snapshot {
		b.snapshot, b.keys, b.words = snapshot, b.keys[:0], b.words[:0]
	}
	start := len(b.words)
	for _, f := range l.Form.Fields {
		var change int64
		if f.Moves() {
			change = bits.Unzigzag(r.Wide())
		}
		b.words = append(b.words, change)
	}
	b.keys, b.words = append(b.keys, k), append(b.words, 0) // the meta is the row's
	if r.Failed() || snapshot < b.snapshot || len(b.words) > maxPendingWords {
		b.keys, b.words = b.keys[:len(b.keys)-1], b.words[:start]
	}
}

// settleBirths hands the store the births whose rows have come.
func (d *Receiver) settleBirths() {
	b := &d.births
	keys, words := b.keys, b.words
	b.keys, b.words = b.keys[:0], b.words[:0]
	for _, k := range keys {
		l := d.store.Lanes[k.Lane]
		first := words[:l.Width()]
		words = words[l.Width():]
		row := l.Find(k.ID)
		if row == nil || row.At < b.snapshot || !row.Has(b.snapshot) {
			b.keys, b.words = append(b.keys, k), append(b.words, first...)
			continue
		}
		for i, word := range row.Version(b.snapshot).Words {
			first[i] += word
		}
		d.store.NoteBirth(l, k.ID, first)
	}
}
