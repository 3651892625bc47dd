package channel

import (
	"slices"

	"github.com/entrain/entrain/internal/core"
)

// A span is the stream's bytes from one offset up to another.
type span struct{ from, to uint64 }

func (s span) size() int { return int(max(s.to, s.from) - s.from) }

// spans is a set of offsets, as spans that are in order and do not touch.
type spans []span

// prefix returns the first offset that is not in the set.
func (ss spans) prefix() uint64 {
	if len(ss) == 0 || ss[0].from > 0 {
		return 0
	}
	return ss[0].to
}

// touching returns the range of the spans that overlap or touch s.
func (ss spans) touching(s span) (i, j int) {
	for i < len(ss) && ss[i].to < s.from {
		i++
	}
	for j = i; j < len(ss) && ss[j].from <= s.to; {
		j++
	}
	return i, j
}

func (ss *spans) add(s span) {
	if s.size() == 0 {
		return
	}
	i, j := ss.touching(s)
	if i < j {
		s = span{min(s.from, (*ss)[i].from), max(s.to, (*ss)[j-1].to)}
	}
	*ss = core.Insert(slices.Delete(*ss, i, j), i, s)
}

func (ss *spans) remove(s span) {
	i, j := ss.touching(s)
	if i == j || s.size() == 0 {
		return
	}
	before, after := span{(*ss)[i].from, s.from}, span{s.to, (*ss)[j-1].to}
	*ss = slices.Delete(*ss, i, j)
	ss.add(before)
	ss.add(after)
}
