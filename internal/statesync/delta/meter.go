package delta

import (
	"iter"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/history"
)

// A Meter counts the bits that each field's values take. What it does not count
// is spent on headers, IDs, masks and codes. The zero value is ready for a Receiver.
type Meter struct {
	store  *history.Store
	bits   [][]uint64 // by lane, then field, then section
	events [schema.MaxMessageTypes]uint64
}

// A Reading is the bits that one field has taken in one lane.
type Reading struct {
	Table, Field string // Table is empty for the world's own fields, or "(inputs)" or "(events)"
	Audience     history.Audience
	Bits         uint64
}

func (m *Meter) bind(s *history.Store) {
	if m != nil && m.store == nil {
		m.store = s
		for _, l := range s.Lanes {
			m.bits = append(m.bits, make([]uint64, len(l.Form.Fields)+l.Form.Sections()))
		}
	}
}

func (m *Meter) count(lane, field, n int) {
	if m != nil {
		m.bits[lane][field] += uint64(n)
	}
}

// Event counts the bits of an event, given as Plan.Encode gives it. m may be nil.
func (m *Meter) Event(data []byte, bits int) {
	if m != nil {
		m.events[data[0]] += uint64(bits)
	}
}

// Readings yields the fields that have taken any bits.
func (m *Meter) Readings() iter.Seq[Reading] {
	return func(yield func(Reading) bool) {
		for i, n := range m.events {
			if n > 0 && m.store != nil && !yield(Reading{"(events)", m.store.Plan.Messages[i].Name, history.Everyone, n}) {
				return
			}
		}
		for k, fields := range m.bits {
			l := m.store.Lanes[k]
			for i, n := range fields {
				r := Reading{Table: "(inputs)", Audience: l.Audience, Bits: n}
				if l.Table >= 0 {
					r.Table = m.store.Plan.Tables[l.Table].Name
				}
				if i < len(l.Form.Fields) {
					r.Field = l.Form.Fields[i].Path
				} else {
					q, _ := l.Form.Section(i - len(l.Form.Fields))
					r.Field = q.Path
				}
				if n > 0 && !yield(r) {
					return
				}
			}
		}
	}
}
