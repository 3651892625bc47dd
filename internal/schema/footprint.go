package schema

import (
	"unsafe"

	"github.com/entrain/entrain/internal/warm"
)

// Footprint adds what a step is likely to use.
func (w *World) Footprint(s *warm.Set) {
	in := w.Plan.Input
	s.Add(warm.Value(w), warm.Slice(w.Tables), warm.Value(in), warm.Value(in.Layout), warm.Slice(in.Scalars))
	for _, scalar := range in.Scalars {
		s.Add(warm.Value(scalar))
	}
	for k := range w.Tables {
		t := &w.Tables[k]
		rows := unsafe.Slice((*byte)(t.Row(0).p), uintptr(len(t.IDs))*t.size)
		s.Add(warm.Value(t.Table), warm.Value(t.Index), warm.Slice(t.IDs), warm.Slice(t.Metas), warm.Slice(rows))
	}
}
