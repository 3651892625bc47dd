package scenarios

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/test/nested"
	"github.com/entrain/entrain/internal/test/nested/depot"
	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/replay"
)

// The rules of package nested panic if two copies of the world share a Scratch, so each test here checks that too.

type (
	nestedMatch = gametest.Match[nested.World, nested.Input]
	nestedPeer  = gametest.Peer[nested.World, nested.Input]
)

var nestedLink = netsim.Link{RTT: 150 * ms, Jitter: 10 * ms, Loss: 0.02}

func startNested(t *testing.T, c entrain.ServerConfig) (*nestedMatch, []*nestedPeer) {
	c.InsecureRevealState = true
	return startGame(t, nested.Game, c, nestedLink, nestedLink)
}

// lookAround has the players change their input often, which makes for rollbacks, and use the Scratches of their views.
func lookAround(peers []*nestedPeer) func() {
	frame := 0
	return func() {
		frame++
		for _, p := range peers {
			p.SetInput(nested.Input{Look: frame/7%2 == 0})
			for _, view := range []*nested.World{p.View(), p.ViewAt(p.Tick() - 2)} {
				if view != nil {
					view.Open.Loads()
				}
			}
		}
	}
}

func asJSON(t *testing.T, w *nested.World) string {
	t.Helper()
	text, err := json.Marshal(w)
	wantError(t, err, nil)
	return string(text)
}

func TestATagOnAStructDecidesWhoIsSentItsTables(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startNested(t, entrain.ServerConfig{Mode: mode, Setup: []byte("mill")})
		m.Run(2*second, lookAround(p))
		view := p[0].View()
		var got []string
		for _, d := range view.Depots() {
			got = append(got, fmt.Sprint(d.Crates.Len(), d.Carts.Len(), d.Weight))
		}
		want := "2 1 20, 1 1 20, 1 0 0, 0 0 0, 2 1 20, 2 1 20"
		if mode == entrain.Lockstep || mode == entrain.Rollback {
			want = "2 1 20, 2 1 20, 2 1 20, 2 1 20, 2 1 20, 2 1 20"
		}
		equal(t, "crates, carts and weight of each depot", strings.Join(got, ", "), want)
		equal(t, "what Seen had", first(view.Crates.Owned(p[1].Player())).Seen, 2)
		equal(t, "the static field", view.Town.Name, "mill")
		equal(t, "desyncs", p[0].Stats().Desyncs, 0)
	})
}

func TestNestedTablesAreDrawnAsTheirStructsAreTagged(t *testing.T) {
	m, p := startNested(t, entrain.ServerConfig{Mode: entrain.Predicted})
	m.SetFrameRate(144)
	m.Run(2*second, nil)
	blended := false
	m.Run(second, func() {
		view := p[0].View()
		open := first(view.Open.Carts.All()).X
		trail := func(d *depot.Depot) int { return int(first(d.Crates.Owned(p[1].Player())).Trail[0]) }
		blended = blended || open != float32(math.Round(float64(open)))
		for _, peer := range p {
			within(t, "from a crate to its own depot's cart", float64(first(view.Open.Crates.Owned(peer.Player())).X-open), -0.01, 0.01)
		}
		within(t, "the ticks by which another's crate is ahead under predict", trail(&view.Pitch)-4000-trail(&view.Open), 5, 40)
		equal(t, "the remainder of a place under step=4", trail(&view.Town.Market)%4, 0)
	})
	equal(t, "an untagged float blends", blended, true)
}

func TestNestedTablesPassThroughALevelASaveAndAReplay(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		var recording, saved bytes.Buffer
		m, p := startNested(t, entrain.ServerConfig{Mode: mode, Record: &recording})
		states := map[uint64]string{}
		m.Server().OnTick(func(w *nested.World, tick uint64, _ []entrain.Event) { states[tick] = asJSON(t, w) })
		wantError(t, p[0].Send(nested.Travel{}), nil)
		m.Run(2*second, lookAround(p))
		equal(t, "the level", p[1].View().Town.Name, "harbour")
		wantError(t, m.Server().Save(&saved), nil)
		last := m.Server().Stats().Tick
		wantError(t, m.Server().Close(), nil)

		restored := gametest.NewMatch(t, nested.Game, entrain.ServerConfig{Mode: mode, Restore: &saved, InsecureRevealState: true})
		restored.Server().Read(func(w *nested.World, tick uint64) { equal(t, "the restored world", asJSON(t, w), states[tick]) })
		late := restored.Join(nestedLink, entrain.ClientConfig{})
		restored.Run(second, lookAround([]*nestedPeer{late}))
		equal(t, "crates after the restore", late.View().Town.Market.Crates.Len(), 3)

		r, err := replay.Open(nested.Game, &recording)
		wantError(t, err, nil)
		wantError(t, r.Verify(), nil)
		for _, tick := range []uint64{last, last - 100, last - 20} {
			wantError(t, r.Seek(tick), nil)
			equal(t, "the replayed world", asJSON(t, r.World()), states[tick])
			view, err := r.View(float64(tick) - 0.5)
			wantError(t, err, nil)
			equal(t, "crates in the replay's view", len(view.Open.Loads()[1]), 2)
		}
	})
}

func TestAMatchWithNestedTablesMoves(t *testing.T) {
	eachMode(t, func(t *testing.T, mode entrain.Mode) {
		h := gametest.NewHost(t, nested.Game, func(string) entrain.ServerConfig {
			return entrain.ServerConfig{Mode: mode, InsecureRevealState: true}
		})
		p := []*nestedPeer{h.Room("a").Join(nestedLink, entrain.ClientConfig{Ticket: "ann"})}
		h.Run(second, lookAround(p))
		h.Move("a")
		h.Run(2*second, lookAround(p))
		wantStatus(t, p[0], entrain.Playing)
		equal(t, "crates", p[0].View().Town.Market.Crates.Len(), 1)
	})
}

func TestADesyncNamesTheWholePathOfANestedTable(t *testing.T) {
	eachInputMode(t, func(t *testing.T, mode entrain.Mode) {
		m, p := startNested(t, entrain.ServerConfig{Mode: mode})
		plan, flipAt := inside(p[1]).Plan, m.Server().Stats().Tick+60
		step := plan.Step
		plan.Step = func(w *schema.World, t *core.Tick) {
			step(w, t)
			if core.StepOf(t).Tick == flipAt {
				schema.As[nested.World](w).Town.Market.Carts.Get(1).X = 7
			}
		}
		m.Run(3*second, lookAround(p))
		if report := p[1].Stats().Desync; !regexp.MustCompile(`^tick \d+: Town\.Market\.Carts\[1\]\.X: server \d+, client 7$`).MatchString(report) {
			t.Errorf("the report is %q", report)
		}
		equal(t, "desyncs", p[0].Stats().Desyncs+p[1].Stats().Desyncs, 1)
	})
}

func TestALibraryOfRulesPassesTheDeterminismCheck(t *testing.T) {
	gametest.CheckDeterminism(t, nested.Game, gametest.CheckConfig{Ticks: 200})
}
