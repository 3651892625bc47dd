//go:build e2e && linux

package e2e

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A desktop is an X server of the size of the field of dots, and a shell whose programs appear on it.
type desktop struct{ shell }

func newDesktop(sh shell) desktop {
	sh = sh.in(sh.t.TempDir())
	x := sh.start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "600x600x24", "-fbdir", sh.dir)
	noBus := "unix:path=" + filepath.Join(sh.dir, "none")
	return desktop{sh.with("DISPLAY=:"+strings.TrimSpace(x.await(`(?m)^\d+\n`, 1)), "DBUS_SESSION_BUS_ADDRESS="+noBus, "DBUS_SYSTEM_BUS_ADDRESS="+noBus,
		"SDL_VIDEODRIVER=x11", "SDL_RENDER_DRIVER=software", "SDL_FRAMEBUFFER_ACCELERATION=0")}
}

// colourAt reads a pixel of the screen, which Xvfb keeps as an XWD file.
func (d desktop) colourAt(x, y int) uint32 {
	const headerSize, bytesPerLine, colours, colourSize = 0, 12, 19, 12
	file := []byte(d.read("Xvfb_screen0"))
	header := func(field int) int { return int(binary.BigEndian.Uint32(file[4*field:])) }
	return binary.LittleEndian.Uint32(file[header(headerSize)+header(colours)*colourSize+y*header(bytesPerLine)+4*x:]) & 0xffffff
}

func (d desktop) awaitColour(x, y int, want uint32) {
	d.t.Helper()
	for frames, deadline := time.Tick(20*time.Millisecond), time.After(time.Minute); d.colourAt(x, y) != want; {
		select {
		case <-frames:
		case <-deadline:
			d.t.Fatalf("the colour at (%d, %d) is %06x, want %06x", x, y, d.colourAt(x, y), want)
		}
	}
}

func TestE2EBindDotsInSDL(t *testing.T) {
	const night, gold, sky = 0x161d30, 0xffd700, 0x87ceeb
	s := newStudio(t)
	if err := os.CopyFS(filepath.Join(s.dir, "dots"), os.DirFS(filepath.Join(checkoutShell(t).dir, "examples/dots"))); err != nil {
		t.Fatal(err)
	}
	s.edit("dots/server/main.go", release.Path+"/examples/dots", "example.com/studio/dots")
	s.run("go", "build", "-o", "bin/server", "./dots/server")
	example := s.in(filepath.Join(s.dir, "dots/sdl"))
	for _, recipe := range regexp.MustCompile(`(?m)^ \*\t(.*)`).FindAllStringSubmatch(example.read("main.c"), -1) {
		example.run("sh", "-c", `entrain() { "$0" "$@"; }; `+recipe[1], s.entrain)
	}

	server, left, right := s.serve("-drain", "1ms"), newDesktop(s.shell), newDesktop(s.shell)
	runner := left.start(filepath.Join(example.dir, "dots"), server.url())
	left.awaitColour(300, 300, gold)
	watcher := right.start(filepath.Join(example.dir, "dots"), server.url())
	left.run("xdotool", "keydown", "Right", "keydown", "Up")
	left.awaitColour(590, 10, gold)
	left.awaitColour(300, 300, sky)
	right.awaitColour(590, 10, sky)
	right.awaitColour(300, 300, gold)

	left.run("xdotool", "key", "Escape")
	right.awaitColour(590, 10, night)
	server.interrupt()
	watcher.await("shutting down", 1)
	<-runner.done
	<-watcher.done
	if got := [2]int{runner.cmd.ProcessState.ExitCode(), watcher.cmd.ProcessState.ExitCode()}; got != [2]int{0, 1} {
		t.Errorf("the exit statuses are %v, want 0 for leaving and 1 for a server that stopped", got)
	}
}
