//go:build e2e

package lan_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/test/netns"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/lan"
	"github.com/entrain/entrain/transport/transporttest"
)

func host(t *testing.T, game, name string) transport.Listener {
	t.Helper()
	l, err := lan.Host(game, lan.Config{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func find(t *testing.T, game string) (matches []lan.Match, names string) {
	t.Helper()
	matches, err := lan.Find(t.Context(), game, lan.Config{})
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range matches {
		names += m.Name + ";"
	}
	return matches, names
}

func TestE2EFindListsTheOpenMatchesOfOneGame(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	first := host(t, "dots", "first")
	host(t, "arena", "other")
	host(t, "dots", "second")
	if _, names := find(t, "dots"); names != "first;second;" {
		t.Errorf("found %q", names)
	}
	_ = first.Close()
	netns.Run(t, "ip", "link", "delete", "eth0")
	if _, names := find(t, "dots"); names != "second;" {
		t.Errorf("with no network and one match closed, found %q", names)
	}
}

func TestE2EConformance(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	transporttest.Run(t, func(t *testing.T) transporttest.Pair {
		l := host(t, "dots", "")
		_, d, err := lan.HostOrJoin(t.Context(), "dots", lan.Config{})
		if d == nil {
			t.Fatalf("did not join: %v", err)
		}
		return transporttest.Pair{Listener: l, Dialer: d}
	})
}

// launch starts copies at one moment. It dials for those that join, and returns
// the listeners of those that host.
func launch(t *testing.T, game string, copies int) (hosts []transport.Listener) {
	var mu sync.Mutex
	var wg sync.WaitGroup
	for range copies {
		wg.Go(func() {
			l, d, err := lan.HostOrJoin(t.Context(), game, lan.Config{})
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err != nil:
				t.Error(err)
			case l != nil:
				hosts = append(hosts, l)
				t.Cleanup(func() { _ = l.Close() })
			default:
				c := d.Dial(nil)
				t.Cleanup(func() { _ = c.Close() })
			}
		})
	}
	wg.Wait()
	return hosts
}

func accept(t *testing.T, l transport.Listener, count int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for i := range count {
		if _, err := l.Accept(ctx); err != nil {
			t.Fatalf("%d of %d players came: %v", i, count, err)
		}
	}
}

func TestE2EMoreCopiesThanSlotsLaunchedAtOnceEndInOneMatch(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	hosts := launch(t, "dots", 12)
	if len(hosts) != 1 || launch(t, "dots", 1) != nil {
		t.Fatalf("%d of the first copies host, or a late one does", len(hosts))
	}
	accept(t, hosts[0], 12)
}

func TestE2EAFullMachineAndACancelledSearchAreReported(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, _, err := lan.HostOrJoin(ctx, "dots", lan.Config{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v from a cancelled search", err)
	}
	for range 8 { // its slot is free again
		host(t, "arena", "")
	}
	if _, _, err := lan.HostOrJoin(t.Context(), "dots", lan.Config{}); err == nil || !strings.Contains(err.Error(), "28770 to 28777") {
		t.Errorf("got %v on a full machine", err)
	}
}

type (
	world struct{ Players int }
	input struct{ Key bool }
)

var game = sim.Game[world, input]{Name: "count", Step: func(w *world, t *sim.Tick[world, input]) {
	for range t.Joined() {
		w.Players++
	}
}}

// play is one copy of a game. It returns when it sees so many players.
func play(t *testing.T, c lan.Config, ticket string, players int) error {
	l, d, err := lan.HostOrJoin(t.Context(), game.Name, c)
	if err != nil {
		return err
	}
	if l != nil {
		server, err := entrain.NewServer(game, entrain.ServerConfig{})
		if err != nil {
			return err
		}
		go func() { _ = server.Serve(t.Context(), l) }()
		d = server.Local()
	}
	client, err := entrain.NewClient(game, d, entrain.ClientConfig{Ticket: ticket})
	if err != nil {
		return err
	}
	t.Cleanup(func() { _ = client.Close() })
	for deadline := time.Now().Add(30 * time.Second); err == nil && client.View().Players < players; time.Sleep(time.Second / 60) {
		err = client.Update(time.Now())
		if time.Now().After(deadline) {
			return fmt.Errorf("%d of %d players are in view", client.View().Players, players)
		}
	}
	return err
}

func TestE2ECopiesPlayTogetherAndKeepTheirTicketsUnlessTold(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	results := make(chan error)
	for range 2 {
		go func() { results <- play(t, lan.Config{}, "", 2) }()
	}
	if err := errors.Join(<-results, <-results); err != nil {
		t.Fatal(err)
	}
	if err := play(t, lan.Config{}, "secret", 3); err == nil || !strings.Contains(err.Error(), "InsecureSendTicket") {
		t.Errorf("with a ticket: %v", err)
	}
	if err := play(t, lan.Config{InsecureSendTicket: true}, "secret", 3); err != nil {
		t.Errorf("with a ticket and leave to send it: %v", err)
	}
}

const neighbourVar = "ENTRAIN_LAN_NEIGHBOUR"

func TestE2ETwoMachinesLaunchedAtOnceEndInOneMatch(t *testing.T) {
	if os.Getenv(neighbourVar) != "" {
		beNeighbour(t)
		return
	}
	if !netns.Enter(t) {
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), neighbourVar+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	tell, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tell.Close(); _ = cmd.Wait() }()
	reports := bufio.NewScanner(output)
	netns.Run(t, "ip", "link", "set", "wire0", "netns", fmt.Sprint(cmd.Process.Pid))
	fmt.Fprintln(tell, "plugged")
	reports.Scan()
	for round := range 4 {
		game := fmt.Sprint("game", round)
		fmt.Fprintln(tell, game)
		time.Sleep(time.Duration(round%2) * 50 * time.Millisecond) // so that either may be first
		hosts := playOnce(t, game)
		reports.Scan()
		if reports.Text() != fmt.Sprint(1-hosts) {
			t.Fatalf("%d host here, and the neighbour says %q", hosts, reports.Text())
		}
	}
}

// playOnce launches one copy, waits for the other if it hosts, and counts hosts.
func playOnce(t *testing.T, game string) int {
	hosts := launch(t, game, 1)
	for _, l := range hosts {
		accept(t, l, 1)
	}
	return len(hosts)
}

// beNeighbour is the machine at the other end of the wire.
func beNeighbour(t *testing.T) {
	orders := bufio.NewScanner(os.Stdin)
	orders.Scan()
	netns.Run(t, "ip", "link", "set", "lo", "up")
	netns.Run(t, "ip", "address", "add", "10.77.0.2/24", "dev", "wire0")
	netns.Run(t, "ip", "link", "set", "wire0", "up")
	fmt.Println("ready")
	for orders.Scan() {
		fmt.Println(playOnce(t, orders.Text()))
	}
}
