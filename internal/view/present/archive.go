package present

import (
	"cmp"
	"math"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

const (
	// MaxArchiveBytes bounds the versions that an Archive keeps of rows that have changed since.
	MaxArchiveBytes = 64 << 20
	// versionBytes is what a version takes beside its fields.
	versionBytes = 32
)

// An Archive keeps the worlds of the last so many ticks, to draw any moment of them. It stores a
// row only in the ticks that change it.
type Archive struct {
	span        uint64
	first, last uint64 // the ticks that can be drawn
	trimmed     uint64 // first, when versions were last let go
	replaced    int    // the bytes of versions that are not their row's newest
	tables      []tracks
	spare       []*track
	stale, born core.RowSet // scratch

	canvas *Canvas
	worlds [2]*schema.World // that ticks are read into, odd and even
	ids    []core.ID
	live   []*track
}

// tracks are those of one table.
type tracks struct {
	core.Column[*track]
	cursor core.Cursor
	busy   []core.ID // the tracks that have more than one version
}

// A track is the versions of one row, oldest first.
type track struct {
	versions []version
	data     []byte
}

// A version holds from its tick until the next one's. Its fields end at end in the track's data.
type version struct {
	tick uint64
	end  int
	meta core.Meta
	gone bool
}

// NewArchive returns an empty archive for so many ticks, which draws on a canvas of its own.
func NewArchive(canvas *Canvas, span uint64) *Archive {
	return &Archive{span: span, canvas: canvas, tables: make([]tracks, len(canvas.Tables)), worlds: [2]*schema.World{NewCanvas(canvas.World).World, NewCanvas(canvas.World).World}}
}

// Last returns the newest tick that has been added, or 0.
func (a *Archive) Last() uint64 { return a.last }

// Add keeps w as the world of a tick, unless that is not after Last. Ticks that are skipped
// keep the world before them.
func (a *Archive) Add(w *schema.World, tick uint64) {
	if tick <= a.last {
		return
	}
	if a.last == 0 {
		a.first, a.trimmed = tick, tick
	}
	for k := range w.Tables {
		a.addTable(k, &w.Tables[k], tick)
	}
	a.first, a.last = max(a.first, tick-min(tick, a.span)), tick
	if a.first-a.trimmed > a.span/8 {
		a.trim()
	}
	for a.replaced > MaxArchiveBytes && a.first < a.last {
		a.first += (a.last - a.first + 7) / 8
		a.trim()
	}
}

func (a *Archive) addTable(k int, t *schema.Rows, tick uint64) {
	old, stale := &a.tables[k], &a.stale
	stale.Reset()
	old.cursor.Advance(stale, t.Index)
	stale.Sort()
	for n := range stale.In(old.IDs) {
		if t.Find(old.IDs[n]) < 0 {
			a.push(old, n, version{tick: tick, gone: true})
		}
	}
	a.born.Reset()
	for i := range stale.In(t.IDs) {
		if _, known := core.Seek(old.IDs, 0, t.IDs[i]); !known {
			a.born.Add(t.IDs[i])
		}
	}
	old.Align(&a.born, t.IDs)
	n := 0
	for i := range stale.In(t.IDs) {
		n, _ = core.Seek(old.IDs, n, t.IDs[i])
		if old.Values[n] == nil {
			old.Values[n] = a.newTrack()
		}
		tr := old.Values[n]
		tr.data = t.All.Append(tr.data, t.Row(i))
		a.push(old, n, version{tick: tick, meta: t.Metas[i]})
	}
}

func (a *Archive) newTrack() *track {
	if len(a.spare) == 0 {
		return new(track)
	}
	tr := a.spare[len(a.spare)-1]
	a.spare, tr.versions, tr.data = a.spare[:len(a.spare)-1], tr.versions[:0], tr.data[:0]
	return tr
}

// push ends a version whose fields have been appended, or takes those back if nothing has changed.
func (a *Archive) push(t *tracks, place int, v version) {
	tr := t.Values[place]
	v.end = len(tr.data)
	if n := len(tr.versions); n > 0 {
		was := tr.versions[n-1]
		if was.gone == v.gone && was.meta == v.meta && slices.Equal(tr.fields(n-1), tr.data[was.end:]) {
			tr.data = tr.data[:was.end]
			return
		}
		a.replaced += len(tr.fields(n-1)) + versionBytes
	}
	tr.versions = append(tr.versions, v)
	if len(tr.versions) == 2 {
		t.busy = append(t.busy, t.IDs[place])
	}
}

func (tr *track) fields(i int) []byte {
	if i == 0 {
		return tr.data[:tr.versions[0].end]
	}
	return tr.data[tr.versions[i-1].end:tr.versions[i].end]
}

// at returns the index of the version that holds at a tick, or -1 before the first.
func (tr *track) at(tick uint64) int {
	after, _ := slices.BinarySearchFunc(tr.versions, tick+1, func(v version, tick uint64) int { return cmp.Compare(v.tick, tick) })
	return after - 1
}

// trim lets go of the versions that had ended by the first tick.
func (a *Archive) trim() {
	a.trimmed = a.first
	for k := range a.tables {
		t := &a.tables[k]
		a.stale.Reset()
		t.busy = slices.DeleteFunc(t.busy, func(id core.ID) bool {
			place, _ := core.Seek(t.IDs, 0, id)
			tr := t.Values[place]
			a.replaced -= tr.trim(a.first)
			if len(tr.versions) == 1 && tr.versions[0].gone {
				a.stale.Add(id)
				a.spare = append(a.spare, tr)
			}
			return len(tr.versions) == 1
		})
		a.stale.Sort()
		t.Align(&a.stale, nil)
	}
}

// trim lets go of the versions that had ended by a tick, and returns their bytes.
func (tr *track) trim(tick uint64) int {
	n := tr.at(tick)
	if n <= 0 {
		return 0
	}
	cut := tr.versions[n-1].end
	tr.data, tr.versions = slices.Delete(tr.data, 0, cut), slices.Delete(tr.versions, 0, n)
	for i := range tr.versions {
		tr.versions[i].end -= cut
	}
	return cut + n*versionBytes
}

// Draw returns the world at a time in ticks, or nil if that is not within those that are kept.
// It is valid until the next call.
func (a *Archive) Draw(at float64) *schema.World {
	if a.last == 0 || !(at >= float64(a.first) && at <= float64(a.last)) {
		return nil
	}
	tick := uint64(math.Ceil(at))
	a.canvas.Draw(Tween{From: a.read(max(tick-1, a.first)), To: a.read(tick), F: 1 - (float64(tick) - at)})
	return a.canvas.World
}

// read returns the world of a tick. It decodes only the rows that differ from the last that it read there.
func (a *Archive) read(tick uint64) *schema.World {
	w := a.worlds[tick%2]
	for k := range a.tables {
		a.ids, a.live = a.ids[:0], a.live[:0]
		for place, tr := range a.tables[k].Values {
			if n := tr.at(tick); n >= 0 && !tr.versions[n].gone {
				a.ids, a.live = append(a.ids, a.tables[k].IDs[place]), append(a.live, tr)
			}
		}
		t := &w.Tables[k]
		t.NoteAll()
		t.Store.Align(&everyRow, a.ids)
		for i, tr := range a.live {
			if n := tr.at(tick); t.Marks[i].Source != tr.versions[n].tick {
				t.All.Read(tr.fields(n), t.Row(i)) // as Append wrote it
				t.Metas[i], t.Marks[i].Source = tr.versions[n].meta, tr.versions[n].tick
			}
		}
	}
	return w
}
