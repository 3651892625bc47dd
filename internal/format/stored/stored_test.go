package stored

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

type land[Row any] struct {
	note   string `net:"max=20"`
	Chunks sim.Table[Row]
}

// worldOf returns a world with n zero rows.
func worldOf[Row any](t *testing.T, n int) *schema.World {
	plan, err := schema.Compile(sim.Game[land[Row], struct{}]{Name: "land", Step: func(*land[Row], *sim.Tick[land[Row], struct{}]) {}})
	if err != nil {
		t.Fatal(err)
	}
	w := plan.NewWorld()
	for range n {
		schema.As[land[Row]](w).Chunks.Add(*new(Row))
	}
	if err := w.Settle(0); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestRowsAtRestAreTakenFromTheBase(t *testing.T) {
	base, w, got := worldOf[[500]uint8](t, 10), worldOf[[500]uint8](t, 10), worldOf[[500]uint8](t, 3)
	schema.As[land[[500]uint8]](w).Chunks.Get(4)[7] = 1
	schema.As[land[[500]uint8]](w).Chunks.SetOwner(5, 2)
	shape := WorldShape(w.Plan)
	b := shape.AppendWorld(nil, w, base)
	if err := shape.ReadWorld(got, Source{NewReader(b), shape, 0, base}); err != nil || schema.Diff(got, w) != nil || len(b) > 530 {
		t.Errorf("%d bytes gave %v, %v", len(b), err, schema.Diff(got, w))
	}
	if err := shape.ReadWorld(got, Source{NewReader(b), shape, 0, nil}); !errors.Is(err, ErrMalformed) {
		t.Errorf("without the base: %v", err)
	}
}

func TestATinyFileCannotFillMemory(t *testing.T) {
	small, large := worldOf[[1]uint8](t, 100), worldOf[[1 << 19]uint8](t, 0)
	src := Source{Reader: NewReader(WorldShape(small.Plan).AppendWorld(nil, small, nil)), Shape: WorldShape(small.Plan)}
	d := newDecoder(src)
	d.world, d.memory = large, 2<<20
	if err := d.read(WorldShape(large.Plan), large.Tables[0].Row(0)); err == nil || !strings.Contains(err.Error(), "World.Chunks would take memory") {
		t.Error(err)
	}
	if n := len(large.Tables[1].IDs); n != 4 {
		t.Errorf("it made %d rows", n)
	}
}

func TestEndlessShapesAreRefused(t *testing.T) {
	r := NewReader([]byte(strings.Repeat("\x09\x00", 1000) + "\x01\x00"))
	r.Shape()
	if !r.Failed() {
		t.Error("read a slice a thousand deep")
	}
}

func TestJSONHoldsUnexportedFieldsAndAnyText(t *testing.T) {
	w := worldOf[float32](t, 1)
	schema.As[land[float32]](w).note = "a\"\\\n\xffé"
	*schema.As[land[float32]](w).Chunks.Get(1) = 1e30
	got, want := JSON(w), `{"Chunks":[{"id":"1","owner":0,"row":1e+30}],"note":"a\u0022\u005c\u000a`+"\ufffdé\"}"
	if string(got) != want || !json.Valid(got) {
		t.Errorf("got %s", got)
	}
}
