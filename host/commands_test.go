package host

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host/internal/records"
	"github.com/entrain/entrain/internal/test/market"
)

func operate(t *testing.T, c Config, args ...string) (string, error) {
	var out strings.Builder
	err := runCommand(t.Context(), c, nil, args, &out)
	return out.String(), err
}

func writeFile(t *testing.T, path string, data []byte, age time.Duration) {
	t.Helper()
	when := time.Now().Add(-age)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600), os.Chtimes(path, when, when)); err != nil {
		t.Fatal(err)
	}
}

// firstReleaseFolder has what a server of the first release saved: one room, in which a player scored three times.
func firstReleaseFolder(t *testing.T) string {
	save, err := os.ReadFile("internal/records/testdata/format1.save")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "id"), []byte("FIRST\n"), 0)
	writeFile(t, filepath.Join(dir, "rooms", "room-a_1-%2F%C3%A9.save"), save, 0)
	writeFile(t, filepath.Join(dir, "rooms", "room-a.partial-7"), save[:9], 0)
	return dir
}

func TestAFolderOfTheFirstReleaseOpensWholeAsItIsAndOnceCopied(t *testing.T) {
	old, copied := firstReleaseFolder(t), filepath.Join(t.TempDir(), "new")
	if _, err := newNode(t.Context(), Config{DataDir: old, StoreURL: copied}, nil); err == nil || !strings.Contains(err.Error(), "copy STORE") {
		t.Errorf("an empty store beside a folder that has saves: %v", err)
	}
	for range 2 {
		if out, err := operate(t, Config{DataDir: old}, "copy", copied); err != nil || !strings.Contains(out, "Copied 1 ") {
			t.Fatalf("copy gave %q and %v", out, err)
		}
	}
	for _, c := range []Config{{DataDir: old}, {StoreURL: copied}} {
		hosting(t, c, func(t *testing.T, r *rig) {
			p := r.play("room=a_1-/é", with(entrain.ClientConfig{Resume: "59af45e9c54807872196eb7a393498c7"}))
			room := r.status().Rooms[0]
			if w := p.View(); w.Match != 11757138591774019664 || w.Score != 3 || w.Players.Len() != 1 || p.Player() != 1 || !room.Private || room.Stats.Players[0].Identity.Name != "Ada" {
				t.Errorf("player %d came back to %+v in %+v", p.Player(), w, room)
			}
			if c.DataDir != "" && r.store.id != "FIRST" || c.DataDir == "" && r.store.id == "FIRST" {
				t.Errorf("the store's ID is %q", r.store.id)
			}
		})
	}
	if _, err := operate(t, Config{DataDir: old}, "copy", copied); err == nil || !strings.Contains(err.Error(), "nothing was copied") {
		t.Errorf("copying over another save: %v", err)
	}
	if left, _ := filepath.Glob(filepath.Join(old, "rooms", "*")); len(left) != 1 {
		t.Errorf("the folder holds %q", left)
	}
}

func TestASecondServerRefusesAFolderUnlessBothAreInACluster(t *testing.T) {
	for _, c := range []struct{ first, second string }{{"", ""}, {"", "nats://a"}, {"nats://a", ""}, {"nats://a", "nats://a"}} {
		dir := t.TempDir()
		first, err := openStorage(t.Context(), Config{DataDir: dir, NATS: c.first})
		if err != nil {
			t.Fatal(err)
		}
		second, err := openStorage(t.Context(), Config{StoreURL: dir, NATS: c.second})
		if shared := c.first != "" && c.second != ""; shared && (err != nil || second.id != first.id) || !shared && (err == nil || !strings.Contains(err.Error(), "another server is using")) {
			t.Errorf("%+v: %v", c, err)
		}
		_, _ = first.Close(), second.Close()
	}
}

func TestAStoreThatIsMistypedIsRefusedWithoutShowingAPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, url := range []string{
		" ", "nats", "mysql://me:secret@a/b", "postgres:/me:secret@a/b", "postgres://me:secret@a:b/c", "host=a password=secret", "127.0.0.1:4222", "nats://me:secret@[::1",
	} {
		if _, err := openStorage(t.Context(), Config{StoreURL: url}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", url, err)
		}
	}
	if _, err := operate(t, Config{DataDir: "typo"}, "prune", "saves", "-age", "1d"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a command on a folder that is not there: %v", err)
	}
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}

func TestRecordingsArePrunedByAgeAndSize(t *testing.T) {
	const day = 24 * time.Hour
	for args, want := range map[string]string{
		"recordings -age 30d":           "b c live notes",
		"-age 36h recordings":           "c live notes",
		"recordings -size 2.5kB":        "c live notes",
		"recordings -size 1B":           "live notes",
		"recordings -size 1MB -age 99d": "a b c live notes",
		"recordings -age 1h -dry-run":   "a b c live notes",
	} {
		dir := t.TempDir()
		for name, age := range map[string]time.Duration{"a.replay": 40 * day, "b.replay": 2 * day, "c.replay": day, "live.replay": 0, "notes": 99 * day} {
			writeFile(t, filepath.Join(dir, "replays", name), make([]byte, 1000), age)
		}
		out, err := operate(t, Config{DataDir: dir}, append([]string{"prune"}, strings.Fields(args)...)...)
		var left []string
		entries, _ := os.ReadDir(filepath.Join(dir, "replays"))
		for _, e := range entries {
			left = append(left, strings.TrimSuffix(e.Name(), ".replay"))
		}
		if err != nil || strings.Join(left, " ") != want {
			t.Errorf("%s left %q, with %v:\n%s", args, left, err, out)
		}
	}
	for _, args := range []string{"", "saves", "all -age 1d", "saves -age 30", "saves -age -1h", "saves -size 10m", "saves -size 0B", "saves recordings -age 1d"} {
		if _, err := parsePruning(strings.Fields(args)); !errors.Is(err, errUsage) {
			t.Errorf("%q: %v", args, err)
		}
	}
}

func TestPruningASaveHandsItsProfilesBackAndSparesOpenRooms(t *testing.T) {
	clustered(t, worlds, func(c *cluster) {
		m := c.start(market.Game)
		c.signIn("ada", "world-old")
		c.signIn("bob", "world-old").do(market.Pay{Gold: 40})
		m.terminate()
		c.pass(2 * time.Second)
		time.Sleep(time.Hour)
		c.start(market.Game)
		c.signIn("eve", "world-open")
		out, err := c.operate("prune", "saves", "-size", "1B")
		left, _ := savedRooms(c.Context(), &c.store)
		if p, _ := records.ReadProfile(c.Context(), &c.store, "ada"); err != nil || !slices.Equal(left, []string{"world-open"}) || p.Room != "" || c.stored("ada").Gold != 1040 {
			c.Errorf("left %q, with %v:\n%s", left, err, out)
		}
		if _, err := c.operate("copy", c.TempDir()); !errors.Is(err, records.ErrInUse) {
			c.Errorf("copying while a room is open: %v", err)
		}
	})
}
