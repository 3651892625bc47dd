package scenarios

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/bits"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/sim"
)

// A card game with every kind of secret.
type (
	table struct {
		Stock []uint8           `net:"max=52,server"`
		Burnt sim.Table[card]   `net:"server"`
		Notes sim.Table[string] `net:"owner,max=40"`
		Cards sim.Table[card]
		Seats sim.Table[seat]
	}
	card struct {
		Face   uint8
		Played bool
	}
	seat struct {
		Held  int
		Purse int64  `net:"owner"`
		Tell  string `net:"server,max=40"`
	}
	draw  struct{}
	play  struct{ Card sim.ID }
	drawn struct {
		To   sim.Player
		Face uint8
	}
)

func (c card) VisibleTo(*table, sim.Player) bool      { return c.Played }
func (d drawn) VisibleTo(_ *table, p sim.Player) bool { return p == d.To }

// cards returns the game. Player 2's secrets, and the stock under the first card,
// depend on twist.
func cards(twist uint8) sim.Game[table, struct{}] {
	type tick = sim.Tick[table, struct{}]
	return sim.Game[table, struct{}]{
		Name: "cards", Commands: []any{draw{}, play{}}, Events: []any{drawn{}},
		Init: func(w *table, _ *tick) {
			w.Stock = []uint8{7, 8, twist, twist / 2, twist / 3}
			w.Burnt.Add(card{twist, true})
		},
		Step: func(w *table, t *tick) {
			for p := range t.Joined() {
				mine := int64(twist) * int64(p-1)
				w.Seats.AddFor(p, seat{Purse: 100 + mine<<20, Tell: strings.Repeat("!", int(twist%32))})
				w.Notes.AddFor(p, string(t.Identity(p).Data))
			}
			for p, c := range t.Commands() {
				for _, s := range w.Seats.Owned(p) {
					if c, ok := c.(play); ok && w.Cards.Owner(c.Card) == p {
						w.Cards.Get(c.Card).Played, s.Held = true, s.Held-1
					} else if len(w.Stock) > 0 {
						w.Cards.AddFor(p, card{Face: w.Stock[0]})
						t.Announce(p, drawn{p, w.Stock[0]})
						t.Emit(p, drawn{p, w.Stock[0]})
						w.Stock, s.Held = w.Stock[1:], s.Held+1
					}
				}
			}
			for _, s := range w.Seats.Owned(2) {
				s.Purse += int64(twist) * int64(t.Number()%7)
			}
		},
	}
}

type cardPlayer = gametest.Peer[table, struct{}]

// deal plays a hand, in which player 1 and a spectator join, drop and resume. It
// returns all that those two are sent.
func deal(t *testing.T, mode entrain.Mode, twist uint8, seed uint64) (wire [][]byte, one, two, watcher *cardPlayer) {
	cryptotest.SetGlobalRandom(t, 1)
	m := gametest.NewMatch(t, cards(twist), entrain.ServerConfig{Mode: mode, Seed: seed})
	one, two = m.Join(clean, player), m.Join(clean, entrain.ClientConfig{Data: bytes.Repeat([]byte{twist}, int(twist%32))})
	watcher = m.Join(clean, viewer)
	for _, p := range []*cardPlayer{one, watcher} {
		attach(p, tap{down: func(packet []byte) { wire = append(wire, slices.Clone(packet)) }})
	}
	act := func(p *cardPlayer, command any) {
		if err := p.Send(command); err != nil {
			t.Fatal(err)
		}
		m.Run(2*second, nil)
	}
	for _, p := range []*cardPlayer{one, two, two, two} {
		act(p, draw{})
	}
	one.Disconnect()
	watcher.Disconnect()
	for id := range two.View().Cards.Owned(two.Player()) {
		act(two, play{id})
		break
	}
	m.Run(30*second, nil)
	return wire, one, two, watcher
}

func TestACardGameShowsEachPlayerOnlyItsOwnHand(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		_, one, two, watcher := deal(t, mode, 200, 1)
		for p, want := range map[*cardPlayer][]card{
			one: {{7, false}, {8, true}}, two: {{8, true}, {200, false}, {100, false}}, watcher: {{8, true}},
		} {
			w := p.View()
			var got []card
			for _, c := range w.Cards.All() {
				got = append(got, *c)
			}
			if !slices.Equal(got, want) || len(w.Stock)+w.Burnt.Len() > 0 || w.Notes.Len() != min(int(p.Player()), 1) {
				t.Errorf("player %d sees cards %v in %+v, want %v", p.Player(), got, w, want)
			}
			for id, s := range w.Seats.All() {
				equal(t, "whether the purse is known", s.Purse != 0, w.Seats.Owner(id) == p.Player())
				equal(t, "the tell", s.Tell, "")
			}
			equal(t, "the size of another's hand", first(w.Seats.Owned(2)).Held, 2)
		}
	})
}

// If two matches differ only in secrets, and a client is sent the very same bytes in
// both, no way of decoding them can find a secret.
func TestWhatAClientIsSentDoesNotDependOnSecrets(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		a, _, _, _ := deal(t, mode, 200, 1)
		b, _, _, _ := deal(t, mode, 9, 1)
		within(t, "packets", len(a), 1000, 2000)
		if !slices.EqualFunc(a, b, bytes.Equal) {
			t.Error("the packets differ")
		}
	})
}

func TestTheSeedAndOthersKeysNeverReachTheWire(t *testing.T) {
	const seed = 0x1122334455667788
	onWire := func(wire [][]byte, secret []byte) bool {
		return slices.ContainsFunc(wire, func(packet []byte) bool {
			for shift := range uint(8) {
				r := bits.NewReader(packet)
				r.Skip(shift)
				if bytes.Contains(r.Raw(nil, len(packet)-1), secret) {
					return true
				}
			}
			return false
		})
	}
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		wire, _, _, _ := deal(t, mode, 1, seed)
		own, others := core.KeyOf(seed).For(1), core.KeyOf(seed).For(2)
		equal(t, "whether its own key is found", onWire(wire, own[:]), true)
		equal(t, "whether another's is", onWire(wire, others[:8]), false)
		equal(t, "whether the seed is", onWire(wire, binary.LittleEndian.AppendUint64(nil, seed)), false)
	})
}

func TestAPartialStepDrawsDecoysFromAllButItsOwnStream(t *testing.T) {
	draws := map[bool]map[uint64][3]uint64{false: {}, true: {}}
	g := walkers
	g.Step = func(w *world, t *tick) {
		draws[t.Partial()][t.Number()] = [3]uint64{t.Rand().Uint64(), t.RandFor(2).Uint64(), t.RandFor(1).Uint64()}
		walk(w, t)
	}
	startGame(t, g, entrain.ServerConfig{}, clean)
	for tick := uint64(100); tick < 150; tick++ {
		if real, guess := draws[false][tick], draws[true][tick]; real[0] == guess[0] || real[1] == guess[1] || real[2] != guess[2] {
			t.Fatalf("at tick %d the server drew %x and the client %x", tick, real, guess)
		}
	}
}

func TestInputSyncRefusesHiddenStateUnlessToldOtherwise(t *testing.T) {
	eachInputMode(t, func(t *testing.T, mode entrain.Mode) {
		_, err := entrain.NewServer(cards(1), entrain.ServerConfig{Mode: mode})
		if err == nil || !strings.Contains(err.Error(), "Stock is hidden") || !strings.Contains(err.Error(), "InsecureRevealState") {
			t.Errorf("the error is %v", err)
		}
		_, p := startGame(t, cards(1), entrain.ServerConfig{Mode: mode, InsecureRevealState: true}, clean)
		equal(t, "cards in the stock", len(p[0].View().Stock), 5)
	})
}
