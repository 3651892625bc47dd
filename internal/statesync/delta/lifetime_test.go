package delta

import (
	"testing"

	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/sim"
)

type (
	sky struct{ Sparks sim.Table[spark] }
	// A spark with a long tail is an oversize row.
	spark struct {
		X    float64 `net:"step=0.5"`
		Heat int8
		Tail []uint64 `net:"max=200"`
	}
)

func newSkyStore(t testing.TB) *history.Store {
	plan, err := schema.Compile(sim.Game[sky, struct{}]{Name: "sky", Step: func(*sky, *sim.Tick[sky, struct{}]) {}})
	if err != nil {
		t.Fatal(err)
	}
	return history.NewStore(plan, pace.Cadence{Rate: 60, SendRate: 20}, false)
}

// sparkLane is the one for Everyone.
const sparkLane = 1

// flight returns the first snapshot, whole, and the notes and the piece of the second. Each tick n
// adds a spark at 10n, and moves the others by 1. Tick 5 removes the spark of tick 1.
func flight(t testing.TB) (whole []byte, notes [][]byte, piece []byte) {
	store := newSkyStore(t)
	w, e, s := store.Plan.NewWorld(), NewEncoder(store), NewSender(NewTrainer(store), inline{})
	for tick := uint64(1); tick <= 6; tick++ {
		sparks := &schema.As[sky](w).Sparks
		w.Begin(tick)
		for id, p := range sparks.All() {
			p.X, p.Heat = p.X+1, p.Heat+1
			if tick == 5 && core.ID(id).Birth() == 1 {
				sparks.Remove(id)
			}
		}
		born := spark{X: 10 * float64(tick)}
		for i := uint64(0); tick == 2 && i < 200; i++ {
			born.Tail = append(born.Tail, i*0x9E3779B97F4A7C15)
		}
		sparks.Add(born)
		if err := w.Settle(tick); err != nil {
			t.Fatal(err)
		}
		store.NoteTick(w, tick)
		if tick%3 != 0 {
			continue
		}
		store.CaptureTable(store.Lanes[sparkLane], w, tick/3, 0)
		var picks []Pick
		for i := range sparks.Len() {
			picks = append(picks, Pick{int32(i), FullWeight})
		}
		s.Begin(tick/3, s.stock)
		s.Select(e, sparkLane, picks, 0)
		if tick == 3 {
			var out bits.Writer
			s.WriteWhole(e, &out)
			whole = out.Bytes()
			continue
		}
		for note := range s.Notes(e, 0, nil) {
			notes = append(notes, append([]byte{}, note.Bytes()...))
		}
		const least = maxRowBits + 2*margin
		pieces, _ := s.Write(e, Limits{least, least, least})
		piece = pieces[0].Bits.Bytes()
	}
	return whole, notes, piece
}

func receiveFlight(store *history.Store, whole []byte, notes [][]byte, piece []byte) (ok bool) {
	d, r := NewReceiver(store, nil), bits.NewReader(whole)
	d.ReadWhole(&r, 1)
	ok = !r.Failed()
	for _, note := range notes {
		r = bits.NewReader(note)
		d.ReadNote(&r, 2)
		ok = ok && !r.Failed()
	}
	r = bits.NewReader(piece)
	return d.Read(&r, 2) && ok
}

func TestNotesTellHowRowsBeganAndWhenTheyWent(t *testing.T) {
	store := newSkyStore(t)
	whole, notes, piece := flight(t)
	if !receiveFlight(store, whole, notes, piece) || len(notes) != 3 {
		t.Fatalf("%d notes were sent, or something could not be read", len(notes))
	}
	l, idOf := store.Lanes[sparkLane], func(tick uint64) core.ID { return core.NewID(tick, 0, 1) }
	if got := l.Removal(idOf(1), 2); got != 5 {
		t.Errorf("the first spark was removed in tick %d", got)
	}
	// Heat does not blend, so it is as in the snapshot.
	for tick, want := range map[uint64][2]int64{4: {80, 2}, 5: {100, 1}} {
		if got := store.Birth(l, idOf(tick), 2); got == nil || [2]int64(got) != want {
			t.Errorf("the spark of tick %d began as %v, want %v", tick, got, want)
		}
	}
	if row := l.Find(idOf(2)); !row.Has(1) || !row.Has(2) || len(row.Version(2).Tail) != 8+8*200 {
		t.Errorf("the oversize spark is %+v", row)
	}
}

func FuzzNotesAndWholeSnapshots(f *testing.F) {
	whole, notes, piece := flight(f)
	for _, note := range notes {
		f.Add(whole, note, piece)
	}
	f.Fuzz(func(t *testing.T, whole, note, piece []byte) {
		store := newSkyStore(t)
		receiveFlight(store, whole, [][]byte{note, note}, piece)
		checkUsable(t, store, 2)
	})
}
