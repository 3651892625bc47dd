package scenarios

import (
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// On the plain, beasts go round in circles, and each player sees a different part.
type (
	plain struct{ Beasts sim.Table[beast] }
	beast struct {
		X, Y   float64 `net:"position,step=0.01"`
		Hiding bool
		Den    int `net:"server"`
	}
	roar struct {
		X, Y float64 `net:"position"`
	}
)

func (b *beast) VisibleTo(_ *plain, p sim.Player) bool { return !b.Hiding || p%2 == 0 }

func sightOf(_ *plain, p sim.Player) sim.Sight {
	return sim.Sight{X: 100 * float64(p), Y: 500, Radius: 40 * float64(p-1)}
}

func herd(n int, sight func(*plain, sim.Player) sim.Sight) sim.Game[plain, input] {
	return sim.Game[plain, input]{
		Name: "plain", Sight: sight, Events: []any{roar{}},
		Init: func(w *plain, t *sim.Tick[plain, input]) {
			for i := range n {
				w.Beasts.Add(beast{Den: t.Rand().IntN(1_000_000), Hiding: i%5 == 0})
			}
		},
		Step: func(w *plain, t *sim.Tick[plain, input]) {
			if t.Partial() {
				return
			}
			for _, b := range w.Beasts.All() {
				sin, cos := math.Sincos(float64(t.Number())/100 + float64(b.Den))
				b.X, b.Y = float64(b.Den%1000)+80*cos, float64(b.Den/1000)+80*sin
			}
			if t.Number()%60 == 0 {
				t.Emit(0, roar{300, 500})
			}
		},
	}
}

func TestEightSightsAreEachExactAndHoldNothingHidden(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		m := gametest.NewMatch(t, herd(300, sightOf), entrain.ServerConfig{Mode: mode})
		past := map[uint64]map[sim.ID]beast{}
		m.Server().OnTick(func(w *plain, tick uint64, _ []entrain.Event) {
			if tick%3 == 0 {
				past[tick] = map[sim.ID]beast{}
				for id, b := range w.Beasts.All() {
					past[tick][id] = *b
				}
			}
		})
		var peers []*gametest.Peer[plain, input]
		checked, lingered, roars := map[[2]uint64]bool{}, 0, map[sim.Player]int{}
		check := func() {
			for _, p := range peers {
				roars[p.Player()] += count(p.Events())
				w, tick := newest(p)
				if key := [2]uint64{uint64(p.Player()), tick}; p.Status() == entrain.Playing && !checked[key] {
					checked[key] = true
					lingered += checkSight(t, w, past[tick], p.Player())
				}
			}
		}
		for range 8 {
			peers = append(peers, m.Join(rough, player))
			m.Run(50*second/60, check)
		}
		m.Run(4*second, check)
		within(t, "views checked", len(checked), 800, 2000)
		within(t, "rows seen in the margin", lingered, 100, 100_000)
		for p := range sim.Player(8) {
			s := sightOf(nil, p+1)
			equal(t, "whether roars were heard", roars[p+1] > 0, s.Radius > 0 && math.Abs(s.X-300) <= s.Radius)
		}
	})
}

// checkSight compares a view with the server's rows, and counts those in the margin.
func checkSight(t *testing.T, w *plain, all map[sim.ID]beast, p sim.Player) (inMargin int) {
	s, found := sightOf(nil, p), 0
	for id, b := range all {
		got, distance := w.Beasts.Get(id), math.Hypot(b.X-s.X, b.Y-s.Y)
		allowed := b.VisibleTo(nil, p) && distance <= 1.1*s.Radius
		switch {
		case got == nil && allowed && distance <= s.Radius:
			t.Fatalf("player %d lacks %+v", p, b)
		case got == nil:
			continue
		case !allowed || got.Den != 0 || math.Abs(got.X-b.X) > 0.00501 || math.Abs(got.Y-b.Y) > 0.00501:
			t.Fatalf("player %d has %+v for %+v", p, *got, b)
		case distance > s.Radius:
			inMargin++
		}
		found++
	}
	equal(t, "rows", w.Beasts.Len(), found)
	return inMargin
}

func TestUnderABudgetNearRowsGoMoreOftenAndNoneStarvesOrJumps(t *testing.T) {
	const bandwidth = 6000
	everything := func(*plain, sim.Player) sim.Sight { return sim.Sight{X: 500, Y: 500, Radius: 850} }
	m, p := startGame(t, herd(500, everything), entrain.ServerConfig{Bandwidth: bandwidth}, clean)
	m.Run(10*second, nil)
	before, updates, known, drawn := p[0].Stats().BytesIn, map[sim.ID]int{}, map[sim.ID]beast{}, map[sim.ID]beast{}
	m.Run(10*second, func() {
		w, _ := newest(p[0])
		for id, b := range w.Beasts.All() {
			if known[id] != *b {
				known[id], updates[id] = *b, updates[id]+1
			}
		}
		for id, b := range p[0].View().Beasts.All() {
			if was, ok := drawn[id]; ok { // it truly moves 0.8 a frame
				within(t, "a frame's move", math.Hypot(b.X-was.X, b.Y-was.Y), 0.3, 2.5)
			}
			drawn[id] = *b
		}
	})
	within(t, "bytes a second", (p[0].Stats().BytesIn-before)/10, bandwidth*8/10, bandwidth*101/100)
	equal(t, "rows", len(updates), 400)
	var sums, counts [2]int
	for id, n := range updates {
		within(t, "a row's updates", n, 10, 201)
		if d := math.Hypot(known[id].X-500, known[id].Y-500); d < 200 || d > 550 {
			sums[int(d/550)], counts[int(d/550)] = sums[int(d/550)]+n, counts[int(d/550)]+1
		}
	}
	if near, far := sums[0]/counts[0], sums[1]/counts[1]; near <= far {
		t.Errorf("near rows had %d updates and far ones %d", near, far)
	}
}

// A flight through a world of 4 KB chunks, which a player can dig into.
type (
	voxels struct {
		Chunks sim.Table[chunk]
		Flyers sim.Table[flyer]
	}
	chunk struct {
		X, Z   int16 `net:"position"`
		Blocks [4096]uint8
	}
	flyer struct {
		X float32 `net:"step=0.01"`
	}
	dig struct {
		Chunk sim.ID
		Block uint16 `net:"max=4095"`
	}
)

// flight returns the game on 16 × 16 chunks of noise: 1 MB that nothing can shrink.
func flight(radius float64, changing bool) sim.Game[voxels, input] {
	type tick = sim.Tick[voxels, input]
	return sim.Game[voxels, input]{
		Name: "flight", Commands: []any{dig{}},
		Sight: func(w *voxels, p sim.Player) sim.Sight {
			return sim.Sight{X: float64(first(w.Flyers.Owned(p)).X), Y: 8, Radius: radius}
		},
		Init: func(w *voxels, t *tick) {
			for i := range 256 {
				c := chunk{X: int16(i % 16), Z: int16(i / 16)}
				for k := range c.Blocks {
					c.Blocks[k] = uint8(t.Rand().Uint64())
				}
				w.Chunks.Add(c)
			}
		},
		Step: func(w *voxels, t *tick) {
			for p := range t.Joined() {
				w.Flyers.AddFor(p, flyer{})
			}
			for p, in := range t.Inputs() {
				for _, f := range w.Flyers.Owned(p) {
					f.X += float32(in.DX) / 30
				}
			}
			for _, c := range t.Commands() {
				if k := w.Chunks.Get(c.(dig).Chunk); k != nil {
					k.Blocks[c.(dig).Block]++
				}
			}
			if k := w.Chunks.Get(sim.ID(1 + t.Rand().IntN(256))); changing && t.Number() < 900 && k != nil {
				k.Blocks[t.Rand().IntN(4096)]++
			}
		},
	}
}

func checkChunks(t *testing.T, m *gametest.Match[voxels, input], p *gametest.Peer[voxels, input], atLeast int) {
	t.Helper()
	within(t, "chunks", p.View().Chunks.Len(), atLeast, 256)
	m.Server().Read(func(w *voxels, _ uint64) {
		for id, c := range p.View().Chunks.All() {
			if *c != *w.Chunks.Get(id) {
				t.Fatalf("chunk %d differs", id)
			}
		}
	})
}

func TestAChanging1MBWorldLoadsWhileOthersPlayOn(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		m := gametest.NewMatch(t, flight(100, true), entrain.ServerConfig{Mode: mode})
		old := m.Join(netsim.Link{RTT: 20 * ms}, player)
		m.Run(4*second, nil)
		wantStatus(t, old, entrain.Playing)
		p := m.Join(netsim.Link{RTT: 100 * ms, Loss: 0.05, Rate: 10_000_000 / 8}, player)
		p.SetInput(input{DX: -1})
		before, steps, last := old.Stats().Snapshots, 0, 0.0
		var took time.Duration
		m.Run(10*second, func() {
			if p.Status() != entrain.Playing {
				took += second / 60
			}
			if progress := p.Progress(); progress != last {
				within(t, "progress", progress, last, 1)
				last, steps = progress, steps+1
			}
			if n := p.View().Chunks.Len(); n > 20 && n < 60 {
				within(t, "the flyer's X while loading", float64(first(p.View().Flyers.Owned(p.Player())).X), -10, -0.01)
			}
		})
		t.Logf("loaded in %v", took)
		wantStatus(t, p, entrain.Playing)
		within(t, "steps of progress", steps, 10, 200)
		equal(t, "the other's snapshots", old.Stats().Snapshots-before, 200)
		m.Run(2*second, nil)
		checkChunks(t, m, p, 256)
	})
}

func TestChunksStreamByNearnessAndAChangedBlockCostsAFewBytes(t *testing.T) {
	m := gametest.NewMatch(t, flight(5, false), entrain.ServerConfig{Bandwidth: 100_000})
	p, farthest := m.Join(clean, player), 0.0
	seen := map[sim.ID]bool{}
	m.Run(4*second, func() {
		for id, c := range p.View().Chunks.All() {
			if d := math.Hypot(float64(c.X), float64(c.Z-8)); !seen[id] {
				within(t, "a new chunk's distance", d, farthest-1.5, 5)
				seen[id], farthest = true, max(farthest, d)
			}
		}
	})
	p.SetInput(input{DX: 1})
	m.Run(4*second, nil)
	p.SetInput(input{})
	m.Run(6*second, nil)
	checkChunks(t, m, p, 75)

	revisions := map[sim.ID]uint64{}
	var target sim.ID
	for id, c := range p.View().Chunks.All() {
		within(t, "a chunk's distance", math.Hypot(float64(c.X)-8, float64(c.Z-8)), 0, 5.6)
		revisions[id], target = p.View().Chunks.Revision(id), id
	}
	bytesInASecond := func() int {
		before := p.Stats().BytesIn
		m.Run(second, nil)
		return int(p.Stats().BytesIn - before)
	}
	idle := bytesInASecond()
	if err := m.Server().Send(dig{target, 1234}); err != nil {
		t.Fatal(err)
	}
	within(t, "bytes for one block, with its repeats until acknowledged", bytesInASecond()-idle, 1, 40)
	checkChunks(t, m, p, 75)
	for id, was := range revisions {
		equal(t, "whether the revision changed", p.View().Chunks.Revision(id) != was, id == target)
	}
}

func TestRowsAtRestCostNeitherBytesNorACopyForEachSnapshot(t *testing.T) {
	type (
		stone  struct{ X, Y, Z int32 }
		quarry struct{ Stones sim.Table[stone] }
	)
	g := sim.Game[quarry, input]{
		Name: "quarry",
		Init: func(w *quarry, _ *sim.Tick[quarry, input]) {
			for i := range int32(100_100) {
				w.Stones.Add(stone{X: i % 100})
			}
		},
		Step: func(w *quarry, _ *sim.Tick[quarry, input]) {
			for id := sim.ID(1); id < 100_000; id += 1000 {
				w.Stones.Get(id).Y++
			}
		},
	}
	m := gametest.NewMatch(t, g, entrain.ServerConfig{Mode: entrain.Delayed})
	m.SetFrameRate(20)
	p := m.Join(netsim.Link{RTT: 20 * ms}, player)
	m.Run(4*second, nil)
	wantStatus(t, p, entrain.Playing)
	equal(t, "rows", p.View().Stones.Len(), 100_100)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	bytes := p.Stats().BytesIn
	m.Run(second, nil)
	within(t, "bytes a snapshot", (p.Stats().BytesIn-bytes)/20, 10, 60)
	p.SetLink(netsim.Link{LossUp: 1}) // so that the server keeps all the history that it can
	m.Run(2*second, nil)
	runtime.ReadMemStats(&after)
	within(t, "bytes allocated in 60 snapshots, against one copy of the rows", after.TotalAlloc-before.TotalAlloc, 0, 100_100*12)
}
