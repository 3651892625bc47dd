package rules

import (
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
)

// An Audience says who gets an event.
type Audience struct {
	cause   core.Player
	visible schema.Hook // or nil
	value   any         // a pointer to the event, for that
	dims    int         // of its position, if sight matters
	at      [3]float64
}

// AudienceOf returns an event's audience. The game's Sight counts only if sighted is set.
func AudienceOf(plan *schema.Plan, e Event, sighted bool) Audience {
	m := plan.Messages[e.Data[0]]
	a := Audience{cause: e.Cause, visible: m.VisibleTo}
	if sighted && plan.Sight != nil {
		a.dims = m.Dimensions()
	}
	if !a.Everyone() {
		_, r := plan.Decode(e.Data, schema.Event)
		a.value, a.at = m.Pointer(r), m.Place(r)
	}
	return a
}

// Everyone reports whether no one is left out.
func (a *Audience) Everyone() bool { return a.visible == nil && a.dims == 0 }

// Includes reports whether p, or for 0 a spectator, gets the event in world w.
func (a *Audience) Includes(w *schema.World, p core.Player) bool {
	if a.dims > 0 && (p == 0 || p != a.cause) && !InSight(w, p, a.at, a.dims) {
		return false
	}
	return a.visible == nil || a.visible(a.value, w, p)
}

// InSight reports whether a place, of so many dimensions, is within the game's Sight for p.
func InSight(w *schema.World, p core.Player, at [3]float64, dims int) bool {
	s := w.Plan.Sight(w, p)
	var squared float64
	for i, centre := range [...]float64{s.X, s.Y, s.Z} {
		if d := at[i] - centre; i < dims {
			squared += d * d
		}
	}
	return s.Radius > 0 && squared <= s.Radius*s.Radius
}
