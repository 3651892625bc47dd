package replay_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/format/save"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

// aged returns a save as it would be had the match gone on, unchanged, to a tick.
func aged(t *testing.T, file []byte, tick uint64) []byte {
	plan, err := schema.Compile(game)
	must(t, err)
	m, err := save.Read(bytes.NewReader(file), plan)
	must(t, err)
	m.Tick = tick
	var later bytes.Buffer
	must(t, save.Write(&later, m))
	return later.Bytes()
}

func archerOf(w *world, p sim.Player) (sim.ID, archer) {
	for id, a := range w.Archers.Owned(p) {
		return id, *a
	}
	return 0, archer{}
}

func TestARestoredMatchTakesBackItsPlayersAndRecordsPastTick2To32(t *testing.T) {
	const start = 1<<32 - 200
	inEveryMode(t, func(t *testing.T, mode entrain.Mode) {
		old := record(t, entrain.ServerConfig{Mode: mode, Seed: 9, Setup: []byte("gale")})
		guest, member, absent := old.join(entrain.ClientConfig{}), old.join(entrain.ClientConfig{Ticket: "m"}), old.join(entrain.ClientConfig{})
		still := func(*world, sim.Player) input { return input{} }
		bot, err := old.Server().AddBot(sim.Identity{Name: "bot"}, still)
		must(t, err)
		old.play(4 * time.Second)
		var file bytes.Buffer
		must(t, old.Server().Save(&file))

		r := record(t, entrain.ServerConfig{Mode: mode, Grace: 5 * time.Second, Restore: bytes.NewReader(aged(t, file.Bytes(), start))})
		ids := map[sim.Player]sim.ID{}
		old.Server().Read(func(was *world, _ uint64) {
			r.Server().Read(func(w *world, tick uint64) {
				if tick != start || picture(w, nil) != picture(was, nil) {
					t.Errorf("tick %d is %s, and was %s", tick, picture(w, nil), picture(was, nil))
				}
			})
			for _, p := range []sim.Player{guest.Player(), member.Player(), bot} {
				ids[p], _ = archerOf(was, p)
			}
		})
		if again, err := r.Server().AddBot(sim.Identity{Name: "bot"}, still); err != nil || again != bot {
			t.Errorf("bot %d came back as %d; %v", bot, again, err)
		}
		bySecret, byAccount := r.join(entrain.ClientConfig{Resume: guest.Resume()}), r.join(entrain.ClientConfig{Ticket: "m"})
		r.play(7 * time.Second)
		newcomer := r.join(entrain.ClientConfig{})
		r.play(3 * time.Second)
		if bySecret.Player() != guest.Player() || byAccount.Player() != member.Player() || newcomer.Player() == absent.Player() {
			t.Errorf("the players are now %d, %d and %d", bySecret.Player(), byAccount.Player(), newcomer.Player())
		}
		for _, p := range r.peers {
			if id, a := archerOf(p.View(), p.Player()); p.Status() != entrain.Playing || p.Stats().Desyncs > 0 || id == 0 || a.Score == 0 {
				t.Errorf("player %d is %v with %+v; %+v", p.Player(), p.Status(), a, p.Stats())
			}
		}
		must(t, r.Server().Close())

		p := r.open(t)
		must(t, p.Verify())
		r.expect(t, p)
		for player, want := range ids {
			if id, _ := archerOf(p.World(), player); id != want {
				t.Errorf("player %d's row was %d and is %d", player, want, id)
			}
		}
		if info := p.Info(); info.First != start || info.Last < 1<<32+200 || info.Players[0].Joined != start || p.World().Archers.Len() != 4 {
			t.Errorf("%+v, with %d archers", info, p.World().Archers.Len())
		}
		must(t, p.Seek(1<<32))
		r.expect(t, p)
	})
}

func TestARestoredMatchGoesOnAsTheOriginalDoes(t *testing.T) {
	old := record(t, entrain.ServerConfig{Seed: 9})
	old.Run(time.Second, nil)
	var file bytes.Buffer
	must(t, old.Server().Save(&file))
	restored := record(t, entrain.ServerConfig{Restore: bytes.NewReader(file.Bytes())})
	for _, r := range []*recording{old, restored} {
		for range 3 {
			_, err := r.Server().AddBot(sim.Identity{}, func(*world, sim.Player) input { return input{DX: 1} })
			must(t, err)
		}
		r.Run(time.Second, nil)
	}
	if old.truth[100] != restored.truth[100] || !strings.Contains(old.truth[100], "Score") {
		t.Errorf("the original is %s\nand the restored %s", old.truth[100], restored.truth[100])
	}
	_, err := entrain.NewServer(game, entrain.ServerConfig{Restore: bytes.NewReader(file.Bytes()[:file.Len()-1])})
	if err == nil || !strings.HasPrefix(err.Error(), "entrain: Restore: the file is cut short") {
		t.Errorf("a cut save gave %v", err)
	}
}
