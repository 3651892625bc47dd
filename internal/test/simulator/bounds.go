package simulator

import (
	"reflect"
	"strings"
)

// Bounds that the games here stay well within, unless something grows without end.
const (
	maxBacklog = 3 << 20
	maxMemory  = 8 << 20 // beyond what is in proportion to the state
)

// checkBounds checks the queues between the server and each client.
func (r *run) checkBounds() {
	for p := range r.match.Peers() {
		if p.Backlog() > maxBacklog {
			r.failf("the server has %d bytes queued for player %d", p.Backlog(), p.Player)
		}
	}
	for _, a := range r.actors {
		if l := a.client.Link; l != nil && l.Backlog() > 128<<10 {
			a.failf("has %d bytes queued", l.Backlog())
		}
	}
}

// checkMemory checks all that the server and each client can reach.
func (r *run) checkMemory() {
	limit := maxMemory + 500*len(r.match.World.AppendState(nil))
	if n := footprint(r.match); n > limit {
		r.failf("the server holds %d bytes", n)
	}
	for _, a := range r.actors {
		if a.viewer != nil && footprint(a.client, a.viewer.Viewer) > limit {
			a.failf("holds %d bytes", footprint(a.client, a.viewer.Viewer))
		}
	}
}

// footprint returns about how many bytes the roots hold, without what is the simulator's.
func footprint(roots ...any) int {
	w := walker{seen: map[uintptr]bool{}}
	for _, root := range roots {
		w.walk(reflect.ValueOf(root))
	}
	return w.bytes
}

type walker struct {
	seen  map[uintptr]bool
	bytes int
}

// first reports whether what v points to is new, and counts n elements of it if so.
func (w *walker) first(v reflect.Value, n int) bool {
	if v.IsNil() || w.seen[v.Pointer()] {
		return false
	}
	w.seen[v.Pointer()], w.bytes = true, w.bytes+n*int(v.Type().Elem().Size())
	return true
}

func (w *walker) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		w.walk(v.Elem())
	case reflect.Pointer:
		path := v.Type().Elem().PkgPath()
		if !strings.HasSuffix(path, "/simulator") && path != "bytes" && path != "reflect" && w.first(v, 1) {
			w.walk(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			w.walk(v.Field(i))
		}
	case reflect.Map:
		for i, first := v.MapRange(), w.first(v, 2*v.Len()); first && i.Next(); {
			w.walk(i.Value())
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Array || w.first(v, v.Cap()) {
			for i := 0; v.Type().Elem().Kind() > reflect.Complex128 && i < v.Len(); i++ {
				w.walk(v.Index(i))
			}
		}
	}
}
