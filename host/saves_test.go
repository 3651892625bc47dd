package host

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/test/hosttest"
)

func TestAPersistentRoomIsSavedByADrainAndComesBackWithItsSeats(t *testing.T) {
	c := Config{DataDir: t.TempDir(), Persist: []string{"World*", "~*"}, Kinds: []string{"a", "b"}, Bots: 2}
	hosting(t, c, func(t *testing.T, r *rig) {
		p, coded, passing := r.play("room=world/../1&kind=b&private&map=x"), r.play("new"), r.play("room=other")
		p.order(hosttest.Score)
		r.pass(time.Second)
		stopped := r.stopping()
		r.pass(2 * time.Second)
		p.mustHear(entrain.ErrShutdown, "will be here when it is back")
		_ = passing.mustPlay().Close()
		r.pass(2 * time.Second)
		if over, err := stopped(); !over || err != nil {
			t.Fatalf("over %v, with %v", over, err)
		}

		var again Room
		c.Configure = func(_ context.Context, r *Room) error { again = *r; return nil }
		r = r.restart(c)
		back := r.play("room=world/../1", with(entrain.ClientConfig{Resume: p.Resume()}))
		if w := back.View(); w.Match != p.View().Match || w.Score != 1 || w.Players.Len() != 3 || back.Player() != p.Player() {
			t.Errorf("came back as %v to %+v", back.Player(), w)
		}
		if again.Kind != "b" || !again.Private || again.Options.Get("map") != "x" {
			t.Errorf("reopened as %+v", again)
		}
		if r.play("room="+coded.room).View().Match != coded.View().Match || r.play("room=other").View().Match == passing.View().Match {
			t.Error("the wrong rooms were kept")
		}
	})
}

func TestASaveOutlastsEmptinessAPanicAndCloseButNotTheEnd(t *testing.T) {
	var current *server
	c := Config{DataDir: t.TempDir(), Hooks: hooks{Opened: func(_ context.Context, _ Room, s *server) error { current = s; return nil }}}
	hosting(t, c, func(t *testing.T, r *rig) {
		p := r.play("")
		match := p.View().Match
		for i, interrupt := range []func(){
			func() { _ = p.Close() },
			func() { r.pass(11 * time.Second); p.order(hosttest.Panic) },
			func() { _ = current.Close() },
		} {
			p.order(hosttest.Score)
			r.pass(time.Second)
			interrupt()
			r.pass(12 * time.Second)
			if names := r.roomNames(); len(names) > 0 {
				t.Fatalf("%d: still open", i)
			}
			p = r.play("")
			if p.View().Match != match || int(p.View().Score) != i+1 {
				t.Fatalf("%d: came back to %+v", i, p.View())
			}
			r.pass(31 * time.Second) // saved seats are given up
		}
		p.order(hosttest.End)
		r.pass(3 * time.Second)
		if left, _ := r.Saved(); len(left) > 0 || r.play("").View().Match == match {
			t.Error("an ended match was kept")
		}
	})
}

func TestOnlyAMatchThatBeganLeavesARecording(t *testing.T) {
	data := t.TempDir()
	opened := func(_ context.Context, r Room, _ *server) error {
		if r.Name == "broken" {
			return errors.New("no database")
		}
		return nil
	}
	hosting(t, Config{DataDir: data, Record: true, Hooks: hooks{Opened: opened}}, func(t *testing.T, r *rig) {
		r.try("room=broken").mustHear(entrain.ErrRefused, "could not be opened")
		r.play("room=../final").order(hosttest.End)
		r.pass(3 * time.Second)
		files, _ := filepath.Glob(filepath.Join(data, "replays", "*"))
		if len(files) != 1 || !strings.HasPrefix(filepath.Base(files[0]), "room-%2E%2E%2Ffinal.") {
			t.Fatalf("recorded %q", files)
		}
		if info, err := os.Stat(files[0]); err != nil || info.Size() == 0 {
			t.Errorf("the recording is empty: %v", err)
		}
	})
}

func TestADamagedSaveIsRefusedAndLeftAlone(t *testing.T) {
	for _, damaged := range []string{"", "{}\nnot a match"} {
		hosting(t, Config{DataDir: t.TempDir()}, func(t *testing.T, r *rig) {
			_ = os.Mkdir(filepath.Dir(r.store.describe("main")), 0o700)
			if err := os.WriteFile(r.store.describe("main"), []byte(damaged), 0o600); err != nil {
				t.Fatal(err)
			}
			r.try("").mustHear(entrain.ErrRefused, "could not be opened")
			if after, _ := os.ReadFile(r.store.describe("main")); string(after) != damaged || !strings.Contains(r.logged.String(), "room-main.save") {
				t.Errorf("the file holds %q", after)
			}
		})
	}
}

func TestADrainThatCannotSaveSaysSo(t *testing.T) {
	data := t.TempDir()
	hosting(t, Config{DataDir: data}, func(t *testing.T, r *rig) {
		r.play("")
		if err := os.RemoveAll(filepath.Join(data, "partial")); err != nil {
			t.Fatal(err)
		}
		stopped := r.stopping()
		r.pass(24 * time.Second)
		if over, _ := stopped(); over {
			t.Error("the drain gave the room up before its time")
		}
		r.pass(3 * time.Second)
		if over, err := stopped(); !over || err == nil || !strings.Contains(err.Error(), `saving room "main"`) {
			t.Errorf("over %v, with %v", over, err)
		}
	})
}
