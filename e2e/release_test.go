//go:build e2e && unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/entrain/entrain/internal/test/browsertest"
)

// The listings in api check each name and format alone. This checks a whole game, and the files that its server wrote.
func TestE2EAGameOfTheFirstReleaseGoesOn(t *testing.T) {
	here, entrain := checkoutShell(t), buildCommand(t)
	old := here.in(filepath.Join(here.dir, "e2e", "testdata", "release1"))
	game := shell{t: t, dir: t.TempDir()}.with("GOWORK=off")
	for _, file := range txtar.Parse([]byte(old.read("game.txtar"))).Files {
		game.write(file.Name, string(file.Data))
	}
	game.write("go.mod", here.read("go.mod"))
	game.write("go.sum", here.read("go.sum"))
	game.run("go", "mod", "edit", "-module=example.com/tag", "-require="+release.String(), "-replace="+release.Path+"="+here.dir)
	game.expect(game.run("go", "test", "-vet=off", "."), "ok  \texample.com/tag")
	game.expect(game.run(entrain, "replay", "verify", ".", filepath.Join(old.dir, "match.replay")), "repeat all 973 ticks")

	game.write("data/rooms/room-main.save", old.read("room-main.save"))
	dev := game.start(entrain, "dev", "--port", "0", "--", "-data", "data", "-record")
	tab := browsertest.Start(t).Open(dev.url())
	tab.WaitUntil(runnerX(ownRunner))
	tab.Close()
	dev.interrupt()

	// The new recording starts from the save, which was made at the old one's last tick.
	recordings, err := os.ReadDir(filepath.Join(game.dir, "data", "replays"))
	if err != nil || len(recordings) != 1 {
		t.Fatalf("the recordings are %v: %v", recordings, err)
	}
	restored, _ := game.exits(0, entrain, "replay", "dump", ".", filepath.Join("data", "replays", recordings[0].Name()), "--tick", "973")
	if want := game.read("last.json"); restored != want {
		t.Errorf("the save opens as\n%s\nwant\n%s", restored, want)
	}
}
