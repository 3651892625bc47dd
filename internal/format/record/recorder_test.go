package record

import (
	"errors"
	"io"
	"testing"

	"github.com/entrain/entrain/internal/core"
)

// A fullDisk fails once it has had so many writes.
type fullDisk struct{ left int }

func (d *fullDisk) Write(b []byte) (int, error) {
	d.left--
	if d.left < 0 {
		return 0, io.ErrShortWrite
	}
	return len(b), nil
}

func TestAFailedWriteEndsTheRecording(t *testing.T) {
	w, disk, turn := compile(t, game()).NewWorld(), &fullDisk{3}, &core.Turn{}
	r := NewRecorder(disk, Header{}, w, turn)
	for range 10 {
		turn.Next()
		r.Tick(w, turn, Step{})
	}
	if err := r.Close(); !errors.Is(err, io.ErrShortWrite) || disk.left != -1 {
		t.Errorf("got %v after %d failed writes", err, -disk.left)
	}
}

func TestRecordingATickAllocatesNothing(t *testing.T) {
	p := open(t, record(t, session{ticks: 50}).file, game())
	must(t, p.Seek(50))
	turn := &p.turns.turn
	r := NewRecorder(io.Discard, Header{}, p.World, turn)
	if n := testing.AllocsPerRun(100, func() {
		turn.Next()
		turn.Inputs[0]++
		r.Tick(p.World, turn, Step{})
	}); n != 0 {
		t.Errorf("%v allocations in a tick", n)
	}
}
