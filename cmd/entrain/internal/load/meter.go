package load

import (
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/history"
)

// A meter is the session.Meter of one client.
type meter struct {
	plan   *schema.Plan
	fields map[*history.Lane][]uint64 // bits, by field and then by section
	events [schema.MaxMessageTypes]uint64
}

func newMeter(plan *schema.Plan) *meter {
	return &meter{plan: plan, fields: map[*history.Lane][]uint64{}}
}

func (m *meter) Field(l *history.Lane, index, bits int) {
	counts := m.fields[l]
	if counts == nil {
		counts = make([]uint64, len(l.Form.Fields)+l.Form.Sections())
		m.fields[l] = counts
	}
	counts[index] += uint64(bits)
}

func (m *meter) Event(message, bits int) { m.events[message] += uint64(bits) }

// addTo gives a tally the fields that have taken any bits.
func (m *meter) addTo(t *tally) {
	for l, counts := range m.fields {
		table := "(inputs)"
		if l.Table >= 0 {
			table = m.plan.Tables[l.Table].Name
		}
		for i, n := range counts {
			if n > 0 {
				t.spend(field{table, folded(pathOf(l.Form, i)), l.Audience != history.Everyone}, n)
			}
		}
	}
	for i, n := range m.events {
		if n > 0 {
			t.spend(field{table: "(events)", path: m.plan.Messages[i].Name}, n)
		}
	}
}

func pathOf(f *schema.Form, index int) string {
	if index < len(f.Fields) {
		return f.Fields[index].Path
	}
	section, _ := f.Section(index - len(f.Fields))
	return section.Path
}
