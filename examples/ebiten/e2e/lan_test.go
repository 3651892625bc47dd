//go:build e2e && linux

// Package e2e runs the built example. It is apart from package main, which cannot
// even start without a display.
package e2e

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/test/netns"
)

// A process is a running program and its output.
type process struct {
	*exec.Cmd
	lines *bufio.Scanner
}

func launch(t *testing.T, name string, args ...string) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	cmd := exec.CommandContext(ctx, name, args...)
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // it was killed, unless the test had already waited
	})
	return &process{cmd, bufio.NewScanner(io.TeeReader(out, t.Output()))}
}

// await reads up to a line that matches pattern, and returns its first group.
func (p *process) await(t *testing.T, pattern string) string {
	t.Helper()
	for re := regexp.MustCompile(pattern); p.lines.Scan(); {
		if m := re.FindStringSubmatch(p.lines.Text()); m != nil {
			return m[1]
		}
	}
	t.Fatalf("%s ended without printing %q", p.Path, pattern)
	return ""
}

func TestE2ETwoCopiesLaunchedTogetherPlayOneMatch(t *testing.T) {
	if _, err := exec.LookPath("Xvfb"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	// This runs first outside the namespace, where it can still download the modules.
	game := filepath.Join(t.TempDir(), "arena")
	if out, err := exec.Command("go", "build", "-o", game, "..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if !netns.Enter(t) {
		return
	}
	// That leaves the display an abstract socket alone, which is private to this network.
	display := launch(t, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nolisten", "unix", "-screen", "0", "1280x800x24")
	t.Setenv("DISPLAY", ":"+display.await(t, `^(\d+)$`))

	copies := []*process{launch(t, game, "-bots", "1"), launch(t, game, "-bots", "1")}
	byRole := map[string]*process{}
	for _, c := range copies {
		byRole[c.await(t, `^(hosting|joined), predicted, 3 playing$`)] = c
	}
	host, guest := byRole["hosting"], byRole["joined"]
	if host == nil || guest == nil {
		t.Fatal("want one copy to host and the other to join")
	}

	if err := host.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	guest.await(t, `^match over: (.*(closed|shut).*)`)
	if err := host.Wait(); err != nil {
		t.Errorf("the host did not exit cleanly: %v", err)
	}
}
