package roomstore

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func save(t *testing.T, s *Store, room, text string) {
	t.Helper()
	err := s.Save(room, Header{Kind: "k", Options: "a=\n"}, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, s *Store, room string) string {
	t.Helper()
	h, r, err := s.Load(room)
	if err != nil || h != (Header{Kind: "k", Options: "a=\n"}) {
		t.Fatalf("%q: %+v, %v", room, h, err)
	}
	text, _ := io.ReadAll(r)
	return string(text)
}

func TestAnyNameIsOneFileInsideTheFolder(t *testing.T) {
	s := open(t, t.TempDir())
	names := []string{"..", "../../x", `a\b:c`, "con", "%2e", ".", "a.save", "a", "a.partial-1", "~K7QX4M", "*", strings.Repeat("é", 32)}
	for _, name := range names {
		save(t, s, name, "world\nof "+name)
	}
	for _, name := range names {
		if got := load(t, s, name); got != "world\nof "+name || filepath.Dir(s.Path(name)) != s.rooms {
			t.Errorf("%q at %s holds %q", name, s.Path(name), got)
		}
	}
	listed, err := s.Rooms()
	slices.Sort(listed)
	slices.Sort(names)
	if err != nil || !slices.Equal(listed, names) {
		t.Errorf("listed %q, %v", listed, err)
	}
}

func TestAnUnfinishedSaveLeavesTheOldOne(t *testing.T) {
	s := open(t, t.TempDir())
	save(t, s, "w", "old")
	full := errors.New("disk full")
	err := s.Save("w", Header{}, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		if data, _ := os.ReadFile(s.Path("w")); !strings.HasSuffix(string(data), "old") {
			t.Error("the old save changed while the new one was being written")
		}
		return full
	})
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	if err := os.WriteFile(filepath.Join(s.rooms, "room-w.partial-7"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	got := load(t, s, "w")
	if files, _ := os.ReadDir(s.rooms); got != "old" || len(files) != 1 {
		t.Errorf("loaded %q from among %v", got, files)
	}
}

func TestAFolderKeepsItsOwnID(t *testing.T) {
	dir := t.TempDir()
	if id := open(t, dir).ID(); id != open(t, dir).ID() || id == open(t, t.TempDir()).ID() {
		t.Error("IDs do not follow folders")
	}
}

func TestARecordingReachesTheDiskWithinASecondAndOnClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, err := open(t, t.TempDir()).Record("a/b", time.Now())
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(r, "one ")
		time.Sleep(flushEvery)
		synctest.Wait()
		early, _ := os.ReadFile(r.Path())
		_, _ = io.WriteString(r, "two")
		err = r.Close()
		if all, _ := os.ReadFile(r.Path()); err != nil || string(early) != "one " || string(all) != "one two" {
			t.Errorf("%q, then %q, %v", early, all, err)
		}
	})
}

// Every release must find and read a room that was saved like this.
func TestARoomOfTheFirstReleaseLoads(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	file := `{"kind":"duel","options":"map=2","private":true}` + "\nENTRSAVE\n"
	if err := os.WriteFile(filepath.Join(dir, "rooms", "room-a_1-%2F%C3%A9.save"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	h, r, err := s.Load("a_1-/é")
	if err != nil {
		t.Fatal(err)
	}
	if match, _ := io.ReadAll(r); h != (Header{Kind: "duel", Options: "map=2", Private: true}) || string(match) != "ENTRSAVE\n" {
		t.Errorf("got %+v and %q", h, match)
	}
}
