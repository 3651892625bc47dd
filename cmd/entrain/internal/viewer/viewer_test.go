package viewer

import (
	"errors"
	"testing"

	"github.com/entrain/entrain/cmd/entrain/internal/walk"
	"github.com/entrain/entrain/internal/format/record"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/view/present"
)

func TestPlayBlendsAndShowsEachEventOnceEachTimeItPasses(t *testing.T) {
	v, err := Open(walk.Record(t, 0), walk.Plan(t, 1))
	if err != nil {
		t.Fatal(err)
	}
	var events present.EventQueue
	for _, move := range []struct {
		to     float64
		events int
	}{{1, 0}, {1.25, 1}, {1.5, 0}, {2, 0}, {10.5, 9}, {10.5, 0}, {5, 0}, {7, 2}, {100, 93}} {
		w, err := v.Show(move.to, &events)
		if err != nil {
			t.Fatal(err)
		}
		if x := schema.As[walk.World](w).X; x != move.to-1 || len(events.Shown()) != move.events {
			t.Errorf("at %v: X is %v, with %d events; want %v and %d", move.to, x, len(events.Shown()), move.to-1, move.events)
		}
	}
}

func TestChangedRulesAreReportedAndStillDrawn(t *testing.T) {
	v, err := Open(walk.Record(t, 0), walk.Plan(t, 2))
	if err != nil {
		t.Fatal(err)
	}
	if w, err := v.Show(11, new(present.EventQueue)); !errors.Is(err, record.ErrMismatch) || schema.As[walk.World](w).X != 20 {
		t.Errorf("got %v", err)
	}
}
