package main

import (
	"maps"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/sim"
)

// A controller is one frame of a Melee player's input.
type controller struct {
	StickX, StickY, CX, CY int8
	Trigger                uint8
	Buttons                uint16
}

// A tally is a world that depends on every input so far, so that a wrong one is a desync.
type tally struct {
	Sum   uint64
	Units sim.Table[walker]
}

func tallyGame(units int) sim.Game[tally, controller] {
	return sim.Game[tally, controller]{
		Name: "tally",
		Init: func(w *tally, _ *sim.Tick[tally, controller]) {
			for range units {
				w.Units.Add(walker{})
			}
		},
		Step: func(w *tally, t *sim.Tick[tally, controller]) {
			for _, in := range t.Inputs() {
				for _, v := range [...]int{int(in.StickX), int(in.StickY), int(in.CX), int(in.CY), int(in.Trigger), int(in.Buttons)} {
					w.Sum = w.Sum*31 + uint64(v)
				}
			}
			for id, u := range w.Units.All() {
				u.X, u.Y = u.X+int32((w.Sum+uint64(id))%3), u.Y+1
			}
		},
	}
}

func rollbackWorkloads() []workload {
	return []workload{
		{"rollback/no-delay", func(t *trial) { depths(t, rough, 0, 7.5, 9) }},
		{"rollback/two-ticks", func(t *trial) { depths(t, rough, 2*frameTime, 5.5, 7) }},
		{"rollback/host", func(t *trial) { depths(t, netsim.Link{}, 0, 7.5, 9) }},
		{"rollback/copy", stateCopy},
		{"rollback/lockstep", lockstepTraffic},
	}
}

// bouts returns the inputs of the two players of each recorded match.
func (t *trial) bouts() (bouts [][2][]controller) {
	files, _ := filepath.Glob(filepath.Join(t.data, "inputs", "melee_*.csv.gz")) // the pattern's only fault would be the folder's name
	if t.data == "" {
		t.skip("it needs inputs/melee_*.csv.gz: name the folder of recordings with -data")
	}
	if len(files) == 0 {
		t.Fatalf("there is no inputs/melee_*.csv.gz in %s", t.data)
	}
	for _, file := range files {
		byPort := map[int32][]controller{}
		for _, r := range t.table("inputs/"+filepath.Base(file), "port", "stick_x", "stick_y", "c_x", "c_y", "trigger", "buttons") {
			byPort[r[0]] = append(byPort[r[0]], controller{int8(r[1]), int8(r[2]), int8(r[3]), int8(r[4]), uint8(r[5]), uint16(r[6])})
		}
		ports := slices.Sorted(maps.Keys(byPort))
		if len(ports) != 2 {
			t.Fatalf("%s has %d players, not two", file, len(ports))
		}
		bouts = append(bouts, [2][]controller{byPort[ports[0]], byPort[ports[1]]})
	}
	return bouts
}

// A fighter is what one player of a bout went through.
type fighter struct {
	depths  []float64 // of each rollback, in ticks
	changes int       // of its own input
	upload  float64   // bytes a second
}

// fight plays a bout under Rollback, a recorded frame to a drawn one. Its number
// decides what is lost. Frames slip past ticks by a millisecond a second, as those of a
// 59.94 Hz screen do, so that a depth does not hang on where between ticks they fall.
func fight(t *trial, number int, inputs [2][]controller, links [2]netsim.Link, delay time.Duration) (fighters [2]fighter) {
	seed := t.seed*64 + uint64(number)
	m := gametest.NewMatch(t, tallyGame(0), entrain.ServerConfig{Mode: entrain.Rollback, Seed: seed, InputDelay: delay})
	peers := [2]*gametest.Peer[tally, controller]{m.Join(links[0], entrain.ClientConfig{}), m.Join(links[1], entrain.ClientConfig{})}
	m.Run(3*time.Second, nil)
	first := [2]entrain.ClientStats{peers[0].Stats(), peers[1].Stats()}
	frame, frames, last := 0, min(len(inputs[0]), len(inputs[1])), first
	began, play := m.Now(), func() {
		for i, p := range peers {
			f, stats, in := &fighters[i], p.Stats(), inputs[i][min(frame, frames-1)]
			p.SetInput(in)
			if frame > 0 && frame < frames && in != inputs[i][frame-1] {
				f.changes++
			}
			if stats.Rollbacks > last[i].Rollbacks {
				f.depths = append(f.depths, float64(stats.Replayed-last[i].Replayed))
			}
			last[i] = stats
		}
		frame++
	}
	for frame < frames {
		m.Run(time.Second+time.Millisecond, play)
		m.SetFrameRate(60)
	}
	for i, p := range peers {
		inSync(t, p)
		fighters[i].upload = float64(last[i].BytesOut-first[i].BytesOut) / m.Now().Sub(began).Seconds()
	}
	return fighters
}

func inSync(t *trial, p *gametest.Peer[tally, controller]) {
	t.check(p.Err())
	if p.Status() != entrain.Playing || p.Stats().Desyncs > 0 {
		t.Fatalf("a client is %v, after %d desyncs %s", p.Status(), p.Stats().Desyncs, p.Stats().Desync)
	}
}

// depths plays every bout between a player on some link and one on the rough link, and
// records the worst of any player.
func depths(t *trial, link netsim.Link, delay time.Duration, meanMark, highMark float64) {
	var deepest, high, gap, perChange float64
	for number, bout := range t.bouts() {
		fighters := fight(t, number, bout, [2]netsim.Link{link, rough}, delay)
		var means [2]mean
		for i, f := range fighters {
			for _, d := range f.depths {
				means[i].add(d)
			}
			if len(f.depths) == 0 {
				t.Fatalf("a player never rolled back")
			}
			deepest, high = max(deepest, means[i].value()), max(high, quantile(f.depths, 0.99))
			perChange = max(perChange, means[i].n/float64(fighters[1-i].changes))
		}
		gap = max(gap, math.Abs(means[0].value()-means[1].value()))
	}
	t.note("mean depth", deepest, "ticks").atMost(meanMark)
	t.note("99th percentile", high, "ticks").atMost(highMark)
	t.note("gap between the players' means", gap, "ticks").atMost(1)
	t.note("rollbacks for each remote change", perChange, "").atMost(1)
}

// meleeUpload measures under Rollback, where inputs carry no view times or hashes.
func meleeUpload(t *trial) {
	var upload mean
	for number, bout := range t.bouts() {
		for _, f := range fight(t, number, bout, [2]netsim.Link{clean, clean}, 0) {
			upload.add(f.upload)
		}
	}
	t.note("a player's input, whole packets", upload.value(), "B/s").atMost(1050)
}

// stateCopy times the one operation with which Rollback saves a state and restores one, after a
// tick that has touched every row.
func stateCopy(t *trial) {
	const rows, repeats = 1000, 2000
	plan, err := schema.Compile(scene[cube]{}.game())
	t.check(err)
	from, to := plan.NewWorld(), plan.NewWorld()
	from.Begin(0)
	for i := range int32(rows) {
		schema.As[stage[cube]](from).Rows.Add(cube{X: i})
	}
	t.check(from.Settle(0))
	timed := func(f func()) float64 {
		start := microseconds()
		for range repeats {
			f()
		}
		return microseconds() - start
	}
	var ratios []float64
	a, b := make([]cube, rows), make([]cube, rows)
	for range 3 * t.passes() {
		ratios = append(ratios, timed(func() { from.Tables[1].NoteAll(); to.Set(from) })/timed(func() { copy(a, b) }))
	}
	if !slices.Equal(schema.As[stage[cube]](from).entries(), schema.As[stage[cube]](to).entries()) {
		t.Fatalf("the copy differs")
	}
	t.note("saving or restoring 1,000 rows of 32 B", quantile(ratios, 0.5), "copies").atMost(3)
}

func lockstepTraffic(t *trial) {
	traffic := func(units int) float64 {
		const seconds = 5
		m := gametest.NewMatch(t, tallyGame(units), entrain.ServerConfig{Mode: entrain.Lockstep, Seed: t.seed})
		p, in := m.Join(clean, entrain.ClientConfig{}), controller{}
		play := func() { in.StickX++; p.SetInput(in) }
		m.Run(4*time.Second, play)
		before := p.Stats()
		m.Run(seconds*time.Second, play)
		inSync(t, p)
		return float64(p.Stats().BytesIn+p.Stats().BytesOut-before.BytesIn-before.BytesOut) / seconds
	}
	few, many := traffic(100), traffic(10_000)
	t.note("100 units, both ways", few, "B/s")
	t.note("10,000 units", many, "B/s").atMost(math.Ceil(few * 1.02))
}
