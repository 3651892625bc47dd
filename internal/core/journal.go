package core

import (
	"slices"
	"sync/atomic"
)

// Rules write through plain pointers, so nothing knows what they change. But a table knows
// which pointers it has handed out, and its Journal notes those rows as touched.
//
// Each step that touches a table gives it a new version: a child of the one before, labelled
// with the touched rows. A copy of a table has the version of its original, so the versions
// of a world and all its copies form one tree. Two tables can differ only in the rows along the
// path between their versions. Whatever derives something from a table, such as a copy, a
// hash, a snapshot or a drawing, keeps a Cursor at the version that it last read, and redoes
// those rows alone. Where the path is unknown or long the answer is "all", which is never wrong.

// A version names the contents of a table. The zero value is in no table's tree.
type version struct {
	root    uint64   // numbers its tree
	depth   uint64   // 0 for the root
	journal *Journal // that holds its entry, unless it is the root
	serial  uint64   // of that entry
}

var roots atomic.Uint64

// A Journal records which rows of one table may have changed, by being written, added or removed.
type Journal struct {
	version  version
	rowBytes int

	// What is pending: touched since the version.
	watching bool   // reads count as touches, as they do in a step
	all      uint32 // not 0 if any row may have been
	read     Bitset // by position
	noted    []ID

	entries []entry // the newest that this table made
	first   uint64  // the serial of the oldest
	ids     []ID    // their rows, end to end
	scratch RowSet
}

// An entry is the edge from a version up to its parent.
type entry struct {
	parent version
	end    int // in ids
}

// maxEntries bounds a journal, which keeps at least half as many unless they are long.
const maxEntries = 128

// NewJournal returns a journal for a table whose rows take about so many bytes.
func NewJournal(rowBytes int) *Journal {
	j := &Journal{rowBytes: min(rowBytes, 1<<10)}
	j.restart()
	return j
}

// limit returns how many of a table's n rows are worth listing. Beyond that, a pass over all costs less.
func (j *Journal) limit(n int) int { return 32 + n/8*(24+j.rowBytes)/32 }

// restart gives the table a version that is related to no other.
func (j *Journal) restart() { j.adopt(version{root: roots.Add(1)}) }

func (j *Journal) adopt(v version) {
	for i := range j.read.From(0) {
		j.read.Remove(i)
	}
	j.version, j.all, j.noted = v, 0, j.noted[:0]
}

// watch says whether rows that are read count as touched. Between steps they do not.
func (x *Index) watch(on bool) {
	if j := x.Journal; j != nil {
		j.watching = on
		j.read.Grow(len(x.IDs))
	}
}

// touch notes that a pointer to the ith row has been handed out. Rules may read from
// several goroutines, so this and touchAll are atomic.
func (x *Index) touch(i int) {
	if j := x.Journal; j != nil && j.watching && atomic.LoadUint32(&j.all) == 0 {
		j.read.Add(i)
	}
}

func (x *Index) touchAll() {
	if j := x.Journal; j != nil && j.watching && atomic.LoadUint32(&j.all) == 0 {
		atomic.StoreUint32(&j.all, 1)
	}
}

// Note notes that a row is being written, added or removed.
func (x *Index) Note(id ID) {
	switch j := x.Journal; {
	case j == nil || j.all != 0:
	case len(j.noted) > j.limit(len(x.IDs)):
		j.all = 1
	default:
		j.noted = append(j.noted, id)
	}
}

// NoteAll notes that any row may be.
func (x *Index) NoteAll() { x.Journal.all = 1 }

// Attach gives the table its journal again, if rules have overwritten the table.
func (x *Index) Attach(j *Journal) {
	if x.Journal != j {
		j.restart()
		x.Journal, j.all = j, 1
	}
}

// Stepping reports whether a step has begun and not ended.
func (x *Index) Stepping() bool { return x.Journal.watching }

// pinReads turns the positions that were read into IDs, before rows move.
func (x *Index) pinReads() {
	if j := x.Journal; j != nil {
		for i := range j.read.From(0) {
			x.Note(x.IDs[i])
			j.read.Remove(i)
		}
	}
}

// Pending adds to s the rows that have been touched since the last Commit.
func (x *Index) Pending(s *RowSet) {
	j := x.Journal
	s.All = s.All || j.all != 0
	s.Add(j.noted...)
	for i := j.read.Next(0); i >= 0 && !s.All; i = j.read.Next(i + 1) {
		s.Add(x.IDs[i])
	}
}

// Commit makes the pending touches a version. It returns them, sorted, until its next call.
func (x *Index) Commit() *RowSet {
	j := x.Journal
	touched := &j.scratch
	touched.Reset()
	x.Pending(touched)
	touched.Sort()
	switch {
	case touched.All:
		j.restart()
	case len(touched.IDs) > 0:
		if len(j.entries) == maxEntries || len(j.ids) > 4*j.limit(len(x.IDs)) {
			j.forget((len(j.entries) + 1) / 2)
		}
		j.ids = append(j.ids, touched.IDs...)
		j.entries = append(j.entries, entry{j.version, len(j.ids)})
		j.adopt(version{j.version.root, j.version.depth + 1, j, j.first + uint64(len(j.entries)-1)})
	}
	return touched
}

// forget lets go of the n oldest entries.
func (j *Journal) forget(n int) {
	cut := j.entries[n-1].end
	j.ids, j.entries, j.first = slices.Delete(j.ids, 0, cut), slices.Delete(j.entries, 0, n), j.first+uint64(n)
	for i := range j.entries {
		j.entries[i].end -= cut
	}
}

// Adopt says that the table has been made a copy of src.
func (x *Index) Adopt(src *Index) {
	if j := src.Journal; j.all == 0 && len(j.noted) == 0 && j.read.Next(0) < 0 {
		x.Journal.adopt(j.version)
	} else {
		x.Journal.restart()
	}
}

// Differences adds to s the rows in which the table may differ from another.
func (x *Index) Differences(s *RowSet, other *Index) {
	x.Pending(s)
	other.Pending(s)
	x.since(s, other.Journal.version)
}

// since adds to s the rows along the path from the table's committed version to another.
func (x *Index) since(s *RowSet, b version) {
	a, limit := x.Journal.version, len(s.IDs)+x.Journal.limit(len(x.IDs))
	s.All = s.All || a.root != b.root
	for a != b && !s.All {
		if a.depth < b.depth {
			a, b = b, a
		}
		j := a.journal
		if a.serial < j.first || len(s.IDs) > limit {
			s.All = true
			return
		}
		n, start := a.serial-j.first, 0
		if n > 0 {
			start = j.entries[n-1].end
		}
		s.Add(j.ids[start:j.entries[n].end]...)
		a = j.entries[n].parent
	}
}

// A Cursor remembers what a table held when it was last read. The zero value has read nothing.
type Cursor struct {
	version version
	pending RowSet
}

// Peek adds to s the rows in which a table may differ from that. It may be any copy of the
// one that was read, also in the middle of a step. A table with no journal may differ in all.
func (c *Cursor) Peek(s *RowSet, x *Index) {
	if x.Journal == nil {
		s.All = true
		return
	}
	s.Merge(&c.pending)
	x.Pending(s)
	x.since(s, c.version)
}

// Advance is Peek and then Move.
func (c *Cursor) Advance(s *RowSet, x *Index) {
	c.Peek(s, x)
	c.Move(x)
}

// Move takes a table to have been read.
func (c *Cursor) Move(x *Index) {
	c.version = version{}
	c.pending.Reset()
	if x.Journal != nil {
		c.version = x.Journal.version
		x.Pending(&c.pending)
	}
}
