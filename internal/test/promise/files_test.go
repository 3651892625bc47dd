package promise

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/replay"
	"github.com/entrain/entrain/sim"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// playOut has players on a good, a poor and a bad link play at random, and closes the match.
func playOut[W any](t *testing.T, m *gametest.Match[W, order]) {
	var peers []*gametest.Peer[W, order]
	for i, link := range []netsim.Link{
		{RTT: 30 * time.Millisecond},
		{RTT: 120 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1},
		{RTT: 200 * time.Millisecond, Loss: 0.25},
	} {
		peers = append(peers, m.JoinTeam(1+i%2, link, entrain.ClientConfig{Ticket: fmt.Sprint("player ", i)}))
	}
	rng, inputs := rand.New(rand.NewPCG(1, 1)), make([]order, len(peers))
	m.Run(8*time.Second, func() {
		for i, p := range peers {
			in := &inputs[i]
			if rng.IntN(25) == 0 {
				in.DX, in.DY = int8(rng.IntN(3)-1), int8(rng.IntN(3)-1)
			}
			in.Fire = rng.IntN(15) == 0
			p.SetInput(*in)
		}
	})
	must(t, m.Server().Close())
}

// replayed returns the last state of a replay, once the rules have repeated all of it.
func replayed[W any](t *testing.T, g sim.Game[W, order], file []byte) *W {
	t.Helper()
	r, err := replay.Open(g, bytes.NewReader(file))
	must(t, err)
	must(t, r.Verify())
	if info := r.Info(); info.Last < 360 || len(info.Players) < 3 {
		t.Fatalf("the replay has %d ticks and %d players", info.Last, len(info.Players))
	}
	must(t, r.Seek(r.Info().Last))
	return r.World()
}

// Seen is drawn anew as a replay plays, so each format keeps the drawing that it was recorded with.
func TestReplaysOfEachFormatSeeWhatTheirPlayersSaw(t *testing.T) {
	for name, mode := range map[string]entrain.Mode{"predicted": entrain.Predicted, "delayed": entrain.Delayed} {
		t.Run(name, func(t *testing.T) {
			replayed(t, skirmishGame, read(t, "testdata/skirmish1-"+name+".replay"))
			replayed(t, skirmishGame, Golden(t, "testdata/skirmish2-"+name+".replay", func() []byte {
				var file bytes.Buffer
				playOut(t, gametest.NewMatch(t, skirmishGame, entrain.ServerConfig{Mode: mode, Record: &file}))
				return file.Bytes()
			}))
		})
	}
}

func TestASaveOfTheFirstReleaseHoldsTheLastStateOfItsReplay(t *testing.T) {
	want := replayed(t, skirmishGame, read(t, "testdata/skirmish1-predicted.replay"))
	s, err := entrain.NewServer(skirmishGame, entrain.ServerConfig{Restore: bytes.NewReader(read(t, "testdata/skirmish1.save"))})
	must(t, err)
	s.Read(func(w *skirmish, _ uint64) {
		if w.sum() != want.sum() || w.Soldiers.Len() != 4 {
			t.Errorf("its %d soldiers and the rest sum to %x, not %x", w.Soldiers.Len(), w.sum(), want.sum())
		}
	})
}

func TestAReplayWithRidersLevelsAndProfilesPlays(t *testing.T) {
	w := replayed(t, voyageGame, Golden(t, "testdata/voyage2.replay", func() []byte {
		var file bytes.Buffer
		h := gametest.NewHost(t, voyageGame, func(string) entrain.ServerConfig { return entrain.ServerConfig{Record: &file} })
		h.SetProfile("player 1", logbook{7})
		playOut(t, h.Room("sea"))
		return file.Bytes()
	}))
	if w.Speed != 5.0/16 || w.Sailors.Len() != 3 {
		t.Errorf("it ends with the speed %v and %d sailors", w.Speed, w.Sailors.Len())
	}
}
