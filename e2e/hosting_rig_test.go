//go:build e2e && unix

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/test/hosttest"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
)

// hostingPatience is how long to wait for what a quiet machine does in seconds.
const hostingPatience = 90 * time.Second

// A hosting is server processes of the counting game, and their players. The
// players act only while the test waits in until.
type hosting struct {
	*testing.T
	sh      shell
	program string
	guests  []*guest
}

func newHosting(t *testing.T) *hosting {
	return &hosting{T: t, sh: checkoutShell(t), program: buildProgram(t, "./e2e/testdata/hosted")}
}

// A hostNode is one server process.
type hostNode struct {
	*job
	h           *hosting
	page, admin string
}

func (h *hosting) node(flags ...string) *hostNode {
	h.Helper()
	return h.nodeBy(h.program, append([]string{"-addr", "127.0.0.1:0"}, flags...)...)
}

// nodeBy runs a command that becomes a node.
func (h *hosting) nodeBy(name string, args ...string) *hostNode {
	h.Helper()
	n := &hostNode{h: h, job: h.sh.start(name, args...)}
	n.page = strings.TrimPrefix(n.await(`Listening on \S+/`, 1), "Listening on ")
	n.admin = strings.TrimPrefix(n.await(`admin=\S+/`, 1), "admin=")
	return n
}

// cluster returns three nodes that know each other.
func (h *hosting) cluster(nats string) []*hostNode {
	h.Helper()
	nodes := []*hostNode{h.node("-nats", nats), h.node("-nats", nats), h.node("-nats", nats)}
	for _, n := range nodes {
		h.until("the nodes are ready", func() bool { return n.ready() && n.status().Nodes == 3 })
	}
	return nodes
}

func (n *hostNode) get(path string) (status int, body string) {
	n.h.Helper()
	reply, err := http.Get(n.admin + path)
	if err != nil {
		n.h.Fatal(err)
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(text)
}

func (n *hostNode) addr() string { return strings.Trim(strings.TrimPrefix(n.page, "http:"), "/") }

func (n *hostNode) metrics() string {
	_, text := n.get("metrics")
	return text
}

func (n *hostNode) ready() bool {
	status, _ := n.get("readyz")
	return status == http.StatusOK
}

type hostStatus struct {
	Nodes     int
	Silent    map[string]time.Duration
	Connected bool
	Rooms     []struct {
		Name  string
		Stats struct {
			Ticks, LateTicks uint64
			Players          []playerStatus
		}
	}
}

type playerStatus struct {
	Player    sim.Player
	Transport string // empty while it is away
	Identity  playerIdentity
}

type playerIdentity struct{ Account, Name string }

func (n *hostNode) status() (s hostStatus) {
	n.h.Helper()
	_, body := n.get("status.json")
	if err := json.Unmarshal([]byte(body), &s); err != nil {
		n.h.Fatal(err)
	}
	return s
}

func (n *hostNode) signal(s syscall.Signal) {
	n.h.Helper()
	if err := n.cmd.Process.Signal(s); err != nil {
		n.h.Fatal(err)
	}
}

// exited waits for the process to end by itself, and returns its status.
func (n *hostNode) exited() int {
	n.h.Helper()
	n.h.until("the node exits", func() bool {
		select {
		case <-n.done:
			return true
		default:
			return false
		}
	})
	return n.cmd.ProcessState.ExitCode()
}

// holders maps each open room to its node, and fails if a name has two rooms.
func (h *hosting) holders(nodes []*hostNode) map[string]*hostNode {
	h.Helper()
	held := map[string]*hostNode{}
	for _, n := range nodes {
		for _, r := range n.status().Rooms {
			if held[r.Name] != nil {
				h.Fatalf("%q is open on two nodes", r.Name)
			}
			held[r.Name] = n
		}
	}
	return held
}

// A guest is a client that walks.
type guest struct {
	*entrain.Client[hosttest.World, hosttest.Input]
	h           *hosting
	room        string
	err         error
	played      bool
	interrupted bool // it has played, and then not
}

func (h *hosting) dial(d transport.Dialer, c entrain.ClientConfig) *guest {
	h.Helper()
	client, err := entrain.NewClient(hosttest.Game(nil), d, c)
	if err != nil {
		h.Fatal(err)
	}
	h.Cleanup(func() { _ = client.Close() })
	client.SetInput(hosttest.Input{DX: 1})
	g := &guest{Client: client, h: h}
	h.guests = append(h.guests, g)
	return g
}

func (n *hostNode) join(room string) *guest {
	n.h.Helper()
	g := n.h.dial(auto.Dialer(n.page+"?room="+room), entrain.ClientConfig{})
	g.room = room
	return g
}

func (g *guest) order(a hosttest.Action) {
	g.h.Helper()
	if err := g.Send(hosttest.Order{Do: a}); err != nil {
		g.h.Fatal(err)
	}
}

// until runs every guest, a frame at a time, until ok.
func (h *hosting) until(what string, ok func() bool) {
	h.Helper()
	for deadline := time.Now().Add(hostingPatience); !ok(); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.Fatal("timed out waiting until " + what)
		}
		for _, g := range h.guests {
			if g.err == nil {
				g.err = g.Update(time.Now())
			}
			playing := g.Status() == entrain.Playing
			g.played, g.interrupted = g.played || playing, g.interrupted || g.played && !playing
		}
	}
}

func (h *hosting) runFor(d time.Duration) {
	end := time.Now().Add(d)
	h.until("time has passed", func() bool { return time.Now().After(end) })
}

func (h *hosting) untilPlaying(guests ...*guest) {
	h.Helper()
	for _, g := range guests {
		h.until("a guest of "+g.room+" plays", func() bool {
			if g.err != nil {
				h.Fatalf("a guest of %q: %v", g.room, g.err)
			}
			return g.Status() == entrain.Playing && g.View().Match != 0
		})
	}
}

// reason waits for the guest's last error, and returns what it says to a player.
func (g *guest) reason() string {
	g.h.Helper()
	g.h.until("a guest of "+g.room+" is told", func() bool { return g.err != nil })
	return entrain.Reason(g.err)
}

// keepsTime returns a check that the rooms now on some nodes have kept up with the
// clock since. A match drops ticks only if its process is held up for over a
// quarter of a second, which a crowded machine may do now and then.
func (h *hosting) keepsTime(nodes []*hostNode) (check func()) {
	type mark struct {
		ticks, late uint64
		at          time.Time
	}
	read := func() map[string]mark {
		marks := map[string]mark{}
		for _, n := range nodes {
			for _, r := range n.status().Rooms {
				marks[r.Name] = mark{r.Stats.Ticks, r.Stats.LateTicks, time.Now()}
			}
		}
		return marks
	}
	before := read()
	return func() {
		h.Helper()
		after, worst, late := read(), 0, uint64(0)
		for name, was := range before {
			is, open := after[name]
			if !open {
				h.Fatalf("room %q has closed", name)
			}
			due := int(is.at.Sub(was.at).Seconds() * hosttest.TickRate)
			worst, late = max(worst, due-int(is.ticks-was.ticks)), late+is.late-was.late
		}
		h.Logf("of %d rooms, the worst is %d ticks behind the clock; %d ticks were late", len(before), worst, late)
		if worst > hosttest.TickRate {
			h.Errorf("a room is %d ticks behind", worst)
		}
	}
}
