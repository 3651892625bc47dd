package replay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/replay"
)

// BenchmarkArena plays back two minutes of eight clients who fight at 100 ms.
func BenchmarkArena(b *testing.B) {
	var file bytes.Buffer
	m := gametest.NewMatch(b, arena.Game, entrain.ServerConfig{Record: &file})
	var peers []*gametest.Peer[arena.World, arena.Input]
	for range 8 {
		peers = append(peers, m.Join(netsim.Link{RTT: 100 * time.Millisecond}, entrain.ClientConfig{}))
	}
	m.Run(2*time.Minute, func() {
		for _, p := range peers {
			p.SetInput(arena.Bot(p.View(), p.Player()))
		}
	})
	must(b, m.Server().Close())
	r, err := replay.Open(arena.Game, bytes.NewReader(file.Bytes()))
	must(b, err)
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			must(b, r.Verify())
		}
		b.ReportMetric(float64(file.Len())/120, "file-B/s")
	})
	b.Run("seek", func(b *testing.B) {
		for tick, last := uint64(0), r.Info().Last; b.Loop(); tick += 2741 {
			must(b, r.Seek(tick%last))
		}
	})
}
